import pytest
import yaml
from support import PARAMS, ROOT

from spectralbio.errors import SpectralBioError
from spectralbio.files import read_json
from spectralbio.study.params import load_params
from spectralbio.study.release.claims import PaperClaims, build_ledger


def entry(claim, replayed, recomputed, params=None):
    claims = PaperClaims(
        tolerances={"auc": 0.005}, sections={"1": {"c": {"says": "", "metric": "m.x", **claim}}}
    )
    metrics = {"m": {"replayed": {"x": replayed}, "recomputed": {"x": recomputed}}}
    return build_ledger(claims, metrics, params or PARAMS).claims[0]


NUMBER = {"paper": "0.6890", "tolerance": "auc"}


@pytest.mark.parametrize(
    ("claim", "replayed", "recomputed", "status"),
    [
        (NUMBER, 0.68904, 0.693, "reproduced"),
        (NUMBER, None, 0.693, "reproduced"),
        (NUMBER, 0.68904, None, "replayed-only"),
        (NUMBER, 0.6891, 0.6890, "differs"),
        (NUMBER | {"by_chance": True}, 0.6891, 0.6890, "reproduced"),
        (NUMBER | {"esm1v_alone": True}, 0.6890, 0.6890, "replayed-only"),
        (NUMBER, 0.6890, 0.695, "differs"),
        (NUMBER, None, None, "unavailable"),
        ({"paper": "> 0"}, 0.0004, 0.0, "differs"),
        ({"paper": 8}, 8, 9, "differs"),
        ({"paper": True}, True, False, "differs"),
        ({"paper": ["A"]}, ["A", "B"], None, "differs"),
    ],
)
def test_status_is_computed(claim, replayed, recomputed, status):
    assert entry(claim, replayed, recomputed).status == status


def test_the_ledger_says_where_the_replay_has_a_tolerance():
    assert entry(NUMBER | {"by_chance": True}, 0.6891, 0.6890).by_chance
    assert not entry(NUMBER, 0.6890, 0.6890).by_chance


def edited_params(tmp_path, section, **changes):
    params = yaml.safe_load((ROOT / "params.yaml").read_text())
    params[section] |= changes
    (tmp_path / "params.yaml").write_text(yaml.safe_dump(params))
    return load_params(tmp_path / "params.yaml")


def test_a_difference_under_other_parameters_says_so(tmp_path):
    params = edited_params(tmp_path, "score", alpha=0.3)
    assert "score.alpha: 0.55 → 0.3" in entry(NUMBER | {"why": "no"}, 0.5, 0.5, params).reason


@pytest.mark.parametrize(
    ("section", "changes", "cause"),
    [
        ("score", {"alhpa": 0.5}, "score.alhpa: Extra inputs"),
        ("score", {"alpha": 1.5}, "score.alpha"),
        ("score", {"layers": "last"}, "score.layers"),
        ("clinvar", {"months": ["2026-13"]}, "clinvar.months"),
        ("sweep", {"computed": {"150M": [33]}}, "outside models and radii"),
    ],
)
def test_bad_parameters_are_named(tmp_path, section, changes, cause):
    with pytest.raises(SpectralBioError, match=cause):
        edited_params(tmp_path, section, **changes)


def test_the_committed_ledger_explains_whatever_is_not_reproduced():
    from spectralbio.study.release.claims import paper_claims

    stated = {
        id_: c
        for claims in paper_claims(ROOT / "data/claims.yaml").sections.values()
        for id_, c in claims.items()
    }
    ledger = read_json(ROOT / "reports/claims.json")
    assert ledger["paper_parameters"]
    for claim in ledger["claims"]:
        written = stated[claim["id"]]
        assert (claim["status"] == "differs") == bool(written.why), claim["id"]
        assert claim["status"] not in ("replayed-only", "unavailable") or written.missing, claim[
            "id"
        ]
