import random

import pytest
from support import made_up_protein

from spectralbio.reference import swissprot
from spectralbio.reference.swissprot import SwissProt, build_index
from spectralbio.variants import RESIDUES

QUERY = made_up_protein(400, seed=1)


def mutated(sequence, share, seed):
    rng = random.Random(seed)
    return "".join(rng.choice(RESIDUES) if rng.random() < share else own for own in sequence)


@pytest.fixture
def index(tmp_path, monkeypatch):
    def build(sequences):
        monkeypatch.setattr(swissprot._chunks, "__defaults__", (5000,))  # several chunks
        decoys = [made_up_protein(300, seed) for seed in range(10, 60)]
        build_index([*decoys[:25], *sequences, *decoys[25:]], tmp_path)
        return SwissProt(tmp_path)

    return build


def rows(alignment):
    return [row.tobytes().decode() for row in alignment.rows]


def test_homologs_come_best_first_in_the_querys_coordinates(index):
    gapped = QUERY[:100] + "WWWW" + QUERY[100:250] + QUERY[256:]
    domain, distant = QUERY[150:220], mutated(QUERY, 0.5, 0)
    found = rows(index([domain.lower(), distant, gapped, gapped, QUERY]).alignment(QUERY))
    assert len(found) == 4
    assert found[0] == QUERY
    assert found[1].replace("-", "") == QUERY[:250] + QUERY[256:]
    assert found[2][20:380] == distant[20:380]
    assert found[3] == "-" * 150 + domain + "-" * 180


@pytest.mark.parametrize("query", ["M", "MKTAYIAK", "X" * 50, made_up_protein(300, seed=999)])
def test_a_stranger_has_none(index, query):
    assert index([QUERY]).alignment(query).rows.shape == (0, len(query))


def test_a_result_is_cached_for_its_own_database(index, monkeypatch):
    first = rows((database := index([QUERY])).alignment(QUERY))
    with monkeypatch.context() as patched:
        patched.setattr(SwissProt, "_search", lambda *_: pytest.fail("searched again"))
        assert rows(database.alignment(QUERY)) == first
    assert len(index([QUERY, mutated(QUERY, 0.2, 0)]).alignment(QUERY).rows) == 2
