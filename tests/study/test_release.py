import json
import shutil
import sys

import numpy as np
import polars as pl
import pytest
from support import PARAMS, ROOT, SEQUENCE, substitutions, succeed

from spectralbio import SpectralBioError, verify
from spectralbio.esm.checkpoints import resolve
from spectralbio.features.model import Model
from spectralbio.features.store import feature_frame, layer_means
from spectralbio.features.windows import Span
from spectralbio.files import read_json
from spectralbio.study.release.build import build_archive, build_bundle
from spectralbio.study.release.contents import Config, changed_parameters, sha256
from spectralbio.study.release.verify import headlines


@pytest.fixture
def build(tiny, tmp_path):
    variants, params = substitutions(SEQUENCE, 30), PARAMS
    windows = [Span(5, 5).window(SEQUENCE, int(v[1:-1]), v[-1]) for v in variants]
    table = layer_means(feature_frame(Model(tiny), windows), "all").with_columns(
        pl.Series("variant", variants),
        gene=pl.lit("DEMO"),
        label=np.arange(30) % 2,
        esm1v="ll_crude",
    )
    config = Config(
        gene="DEMO",
        role="candidate",
        variants=30,
        model=tiny,
        precision="exact",
        window=(5, 5),
        score=params.score,
        statistics=params.statistics.model_copy(update={"repeats": 1, "resamples": 50}),
        has_esm1v=True,
    )

    def build_(name="demo", **columns):
        build_bundle(tmp_path / name, table.with_columns(**columns), SEQUENCE, config, {"a": "b"})
        return tmp_path / name

    return build_


def fix_checksums(bundle):
    manifest, record = (
        json.loads((bundle / f"{n}.json").read_text()) for n in ("manifest", "verification")
    )
    manifest["sha256"] = {name: sha256((bundle / name).read_bytes()) for name in manifest["sha256"]}
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    record["manifest_sha256"] = sha256((bundle / "manifest.json").read_bytes())
    (bundle / "verification.json").write_text(json.dumps(record))


def edit(name, change):
    return lambda bundle: (bundle / name).write_text(change((bundle / name).read_text()))


def edit_table(name, change):
    def changed(text):
        return change(pl.read_csv(text.encode(), separator="\t")).write_csv(separator="\t")

    return edit(name, changed)


def nudge(column):
    first = pl.int_range(pl.len()) == 0
    return edit_table("scores.tsv", lambda t: t.with_columns(pl.col(column) + first * 1e-4))


def drop_a_row(bundle):
    for name in ("scores.tsv", "variants.tsv"):
        edit_table(name, lambda table: table.head(-1))(bundle)


def test_an_intact_bundle_passes_without_torch(build, open_page):
    bundle = build()
    code = (
        "import spectralbio, sys; print(*spectralbio.verify(sys.argv[1]), 'torch' in sys.modules)"
    )
    assert succeed(sys.executable, "-c", code, bundle).endswith(
        "metrics verification record False\n"
    )
    assert verify(bundle, live=4)[-1] == "4 variants rescored from weights"
    assert "15 pathogenic and 15 benign" in open_page(bundle / "index.html").inner_text(".verdict")


@pytest.mark.parametrize(
    ("tamper", "fixed", "check"),
    [
        (lambda bundle: (bundle / "summary.json").unlink(), False, "file set"),
        (lambda bundle: (bundle / "extra").touch(), False, "file set"),
        (nudge("score"), False, "checksums"),
        (edit("index.html", str.upper), False, "checksums"),
        (edit("manifest.json", lambda text: text[:-9]), False, "checksums"),
        (edit("manifest.json", lambda text: text.replace('"b"', '"c"')), False, "verification"),
        (edit("verification.json", lambda t: t.replace("true", "false")), False, "verification"),
        (edit_table("scores.tsv", lambda table: table.drop("sps_log")), True, "schema"),
        (edit_table("scores.tsv", pl.DataFrame.reverse), True, "schema"),
        (drop_a_row, True, "completeness"),
        (edit("sequence.fasta", lambda text: text.replace("\nM", "\nMM")), True, "completeness"),
        (nudge("score"), True, "metrics"),
        (nudge("frob_dist"), True, "metrics"),
        (nudge("sps_log"), True, "metrics"),
        (edit("variants.tsv", lambda text: text.replace("\t0\n", "\t1\n", 1)), True, "metrics"),
        (edit("config.json", lambda text: text.replace("0.55", "0.5")), True, "metrics"),
        (
            edit("expected_metrics.json", lambda t: t.replace('"low": 0.', '"low": 1.')),
            True,
            "metrics",
        ),
        (
            edit("summary.json", lambda text: text.replace("candidate", "canonical")),
            True,
            "metrics",
        ),
    ],
)
def test_tampering_fails(build, tamper, fixed, check):
    bundle = build()
    tamper(bundle)
    if fixed:
        fix_checksums(bundle)
    with pytest.raises(SpectralBioError, match=f"fails the check of its {check}"):
        verify(bundle)


def test_headlines_give_the_metrics_and_the_departures(build):
    bundle = build()
    summary, lines = read_json(bundle / "summary.json"), headlines(bundle)
    assert lines[0] == "DEMO: 15 pathogenic and 15 benign variants."
    assert str(summary["pair_auc_unrounded"]) in lines[1]
    assert f"ESM-1v changes the AUC by {summary['gain_over_esm1v']['value']:+.4f}" in lines[3]
    for change in ("gene: BRCA2 → DEMO", "model: ", "window: [40, 40] → [5, 5]", "repeats: 5 → 1"):
        assert change in lines[-1]
        assert change in (bundle / "index.html").read_text()


def test_the_released_bundle_has_headlines():
    lines = headlines(ROOT / "tests/released/0.1.0/bundle")
    assert "-0.1111 (95% interval -0.2552 to +0.0585)" in lines[2]
    assert not any("ESM-1v" in line for line in lines)


@pytest.mark.parametrize(
    ("role", "gene", "window"), [("canonical", "TP53", (40, 39)), ("candidate", "BRCA2", (40, 40))]
)
def test_a_bundle_departs_from_the_paper_only_where_it_was_changed(role, gene, window):
    config = Config(
        gene=gene,
        role=role,
        variants=1,
        model=resolve("150M").identity,
        precision="exact",
        window=window,
        score=PARAMS.score,
        statistics=PARAMS.statistics,
        has_esm1v=False,
    )
    assert changed_parameters(config) == []
    edited = config.model_copy(update={"score": PARAMS.score.model_copy(update={"alpha": 0.3})})
    assert changed_parameters(edited) == ["score.alpha: 0.55 → 0.3"]


def test_only_the_weights_expose_a_consistent_forgery(build):
    forged = build(frob_dist=pl.col("frob_dist") * 1.05)
    assert "metrics" in verify(forged)
    with pytest.raises(SpectralBioError, match="the weights give another frob_dist"):
        verify(forged, live=2)


def test_the_archive_depends_on_its_contents_alone(build, tmp_path):
    build_archive([build("one/demo")], tmp_path / "one.tar")
    other = build("two/demo")
    (other / "scores.tsv").chmod(0o600)
    build_archive([other], tmp_path / "two.tar")
    assert (tmp_path / "one.tar").read_bytes() == (tmp_path / "two.tar").read_bytes()
    shutil.unpack_archive(tmp_path / "two.tar", tmp_path / "unpacked", filter="data")
    assert "metrics" in verify(tmp_path / "unpacked/demo")
