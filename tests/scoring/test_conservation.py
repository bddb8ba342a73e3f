import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spectralbio.reference.alignment import Alignment, letters_of
from spectralbio.scoring.calibrated.acmg import points_of, with_wording
from spectralbio.scoring.calibrated.chemistry import BLOSUM62
from spectralbio.scoring.calibrated.combiner import Level, levels_of
from spectralbio.scoring.calibrated.conservation import Homologs
from spectralbio.scoring.calibrated.reasons import reasons
from spectralbio.scoring.calibrated.tables import picked
from spectralbio.variants import RESIDUES, parse_substitution


def aligned(**rows):
    return Alignment(tuple(rows), np.array([letters_of(row) for row in rows.values()]))


def test_counts_levels_and_reasons_come_from_the_rows():
    mammals = aligned(panTro4="MRK-A", mm10="MRQ-A", rn6="M-E-A", ornAna1="MHHHH")
    swissprot = aligned(itself="MRKDA", close="MRKD-", middle="MHQD-", far="-GGG-")
    edits = list(map(parse_substitution, ["R2H", "K3Q", "K3W", "D4G", "A5V"]))
    features = picked(Homologs(mammals, swissprot).tables("MRKDA"), edits)
    assert features["primates_depth"].tolist() == [1, 1, 1, 0, 1]
    assert features["middle_mutant"].tolist() == [1, 1, 0, 0, 0]
    assert levels_of(features).tolist() == [*[Level.BOTH] * 3, Level.SWISSPROT, Level.BOTH]
    assert set(levels_of(features, Level.MAMMALS)) == {Level.MAMMALS, Level.SEQUENCE}
    assert reasons(features | {"ll_unmasked": np.array([7, 0.5, 2, -2, 1])}, edits) == [
        "invariant in 2 mammals; H is in 1 of 2 homologs and R in none; ESM2 strongly prefers R",
        "Q is in 1 of 3 mammals; Q is in 1 of 2 homologs and K in none; "
        "ESM2 finds K and Q about as likely",
        "differs in 2 of 3 mammals, never as W; W is in none of 2 homologs and K in none; "
        "ESM2 prefers K",
        "G is in 1 of 2 homologs and D in 1; ESM2 prefers G",
        "invariant in 3 mammals; no homolog covers the site; ESM2 prefers A",
    ]


@given(st.data(), st.text(f"{RESIDUES}UX", min_size=1, max_size=12))
def test_any_alignment_gives_finite_tables(data, sequence):
    row = st.text(f"{RESIDUES}X-", min_size=len(sequence), max_size=len(sequence))
    alignment = aligned(mm10=data.draw(row), other1=data.draw(row))
    for table in Homologs(alignment, alignment).tables(sequence).values():
        assert table.shape in [(len(sequence), 1), (len(sequence), 20)]
        assert np.isfinite(table).all()


def test_blosum62_is_the_published_one():
    from Bio.Align import substitution_matrices

    published = substitution_matrices.load("BLOSUM62")
    assert BLOSUM62.tolist() == [[published[a, b] for b in RESIDUES] for a in RESIDUES]


@pytest.mark.parametrize(("near", "expected"), [(True, [0, 0, 0, 1, 3]), (None, [-3, -1, 0, 1, 3])])
def test_points_skip_a_missing_band_and_are_never_benign_near_a_splice_site(near, expected):
    points = points_of(np.array([0.05, 0.1, 0.5, 0.9, 0.95]), {-3: 0.05, -1: 0.3, 1: 0.8, 3: 0.95})
    table = pl.DataFrame({"acmg_points": points}).with_columns(
        near_splice_site=pl.lit(near, pl.Boolean)
    )
    worded = with_wording(table)
    assert worded["acmg_points"].to_list() == expected
    assert worded["acmg"].str.starts_with("BP4").sum() == (0 if near else 2)
