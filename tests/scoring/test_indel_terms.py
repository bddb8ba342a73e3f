"""An indel's terms, on substitution scores that are made up so that they can be checked by hand."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spectralbio.constants import Combiner
from spectralbio.readers.indels import read_indel
from spectralbio.scoring.calibrated.combiner import Level
from spectralbio.scoring.calibrated.indels import Surroundings
from spectralbio.scoring.calibrated.protocol import substitutions_behind
from spectralbio.variants import RESIDUES, Edit

AS_GIVEN = {Level.SEQUENCE: Combiner(intercept=0, weights={"ll_unmasked": 1})}


def terms_of(indel, sequence, log_odds, others=()):
    needed = substitutions_behind([indel, *others], sequence)
    features = {"ll_unmasked": np.array([log_odds(edit) for edit in needed], float)}
    return Surroundings(sequence, needed, features, AS_GIVEN, None).terms(indel)


def named(name, sequence):
    return read_indel(name).canonical(sequence)


def test_the_side_that_moves_over_more_cheaply_counts():
    # Without L10, the sites from 10 on get the next residue, or those up to 10 the one before.
    indel = named("L10del", RESIDUES)
    assert terms_of(indel, RESIDUES, lambda e: e.start / 10)["shifting"] == pytest.approx(0.75)
    assert terms_of(indel, RESIDUES, lambda e: -e.start / 10)["shifting"] == pytest.approx(-1.25)


def test_a_run_of_one_residue_has_no_complexity_and_moves_for_nothing():
    sequence = "Q" * 30
    terms = terms_of(named("Q12del", sequence), sequence, lambda _: 3)
    assert (terms["complexity"], terms["shifting"]) == (0, -5)
    assert terms["site"] == pytest.approx(3)
    assert terms_of(named("L10del", RESIDUES), RESIDUES, lambda _: 3)["complexity"] == (
        pytest.approx(1)
    )


def test_proline_is_measured_against_the_sites_other_substitutions():
    sequence = RESIDUES.replace("P", "")
    terms = terms_of(named("L10del", sequence), sequence, lambda e: 1 + 1.9 * (e.alternate == "P"))
    assert (terms["site"], terms["proline"]) == pytest.approx((1.1, 1.8))


@given(st.data())
def test_terms_are_finite_anywhere_and_do_not_depend_on_the_other_rows(data):
    sequence = "MK" + data.draw(st.text("AAPQCX", max_size=60))
    start = data.draw(st.integers(2, len(sequence)))
    old = sequence[start - 1 : start - 1 + data.draw(st.integers(1, 20))]
    new = data.draw(st.text("APW", max_size=20).filter(lambda one: len(one) != len(old)))
    indel = Edit(start, old, new).canonical(sequence)
    assume("X" not in indel.reference)
    elsewhere = [Edit(at, own, "W") for at, own in enumerate(sequence, 1) if own != "X"]

    def log_odds(edit):
        return np.sin(edit.start + ord(edit.alternate))

    alone = terms_of(indel, sequence, log_odds)
    assert np.isfinite(list(alone.values())).all()
    assert terms_of(indel, sequence, log_odds, elsewhere) == alone
