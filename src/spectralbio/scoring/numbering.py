"""What the wild types of some rows show about the numbering that they share."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby

from spectralbio.variants import Site

_CHANCE = 1 / 15  # that a wild type matches under a wrong numbering
_RISK = 1 / 100  # that a wrong numbering yields a run of matches that is trusted
_SITES_TO_JUDGE = 8
_MANY_WRONG = 0.2
_SHIFT_SAMPLE, _SITES_TO_FIND_A_SHIFT, _SHIFT_SHARE = 200, 5, 0.8


class Fit:
    """An `exact` numbering is a transcript's own, so that a mismatch shows another isoform. Any
    other is allowed its typing errors."""

    def __init__(self, sequence: str, sites: Iterable[Site], *, exact: bool) -> None:
        self._sequence, self._exact = sequence, exact
        self.sites = sorted(sites)
        self.wrong = [site for site in self.sites if not site.fits(sequence)]
        self.wrong_share = len(self.wrong) / max(1, len(self.sites))
        self._can_judge = exact or len(self.sites) >= _SITES_TO_JUDGE

    @property
    def is_mostly_wrong(self) -> bool:
        return self._can_judge and self.wrong_share > 0.5

    @cached_property
    def is_confirmed(self) -> bool:
        """By two sites that match. Met1 is not one, since every protein has it."""
        trusted = set(self.sites) - set(self.wrong) - self.doubtful
        return not self.is_mostly_wrong and sum(site.position > 1 for site in trusted) > 1

    @cached_property
    def doubtful(self) -> set[Site]:
        """The sites that may match by chance, given the company that they keep."""
        if not (self.wrong and self._can_judge):
            return set()
        shifted = (
            self._also_fitting_shifted() if len(self.wrong) >= _SITES_TO_FIND_A_SHIFT else set()
        )
        if self._exact or (self.shift is None and self.wrong_share >= _MANY_WRONG):
            return shifted | self._in_short_runs()
        return shifted

    @cached_property
    def shift(self) -> int | None:
        """What, added to their positions, makes the mismatching sites fit."""
        sample = self.wrong[:: len(self.wrong) // _SHIFT_SAMPLE + 1]
        positions = defaultdict(list)
        for position, residue in enumerate(self._sequence, 1):
            positions[residue].append(position)
        votes = Counter(at - site.position for site in sample for at in positions[site.residue])
        # A few sites fit some distant shift by chance.
        shifts = votes if len(sample) >= _SITES_TO_FIND_A_SHIFT else (-1, 1)
        best = max(sorted(shifts, key=abs), key=votes.__getitem__, default=0)
        return best if votes[best] >= _SHIFT_SHARE * len(sample) > 0 else None

    def explain(self, subject: str, offset: int) -> str | None:
        """A note on a numbering that often does not fit, after `offset` was added to it."""
        if self.wrong_share < _MANY_WRONG or len(self.wrong) < 2:
            return None
        problem = f"{self.wrong_share:.0%} of the wild types of {subject} do not match its sequence"
        if (shift := self.shift) is None:
            return f"{problem}: they are probably numbered on another isoform or another protein"
        cause = {
            1: "an offset of one, as if counted from 0 or without the first Met",
            -1: "an offset of one",
        }.get(shift, "probably another isoform or a fragment")
        if sum(site.fits(self._sequence, shift) for site in self.sites) >= 0.95 * len(self.sites):
            remedy = f"if so, give --offset {offset + shift}"
        else:
            remedy = "the others do not, so two numberings are mixed: score them apart"
        return f"{problem}, but they fit with {shift:+d} added to each position: {cause}; {remedy}"

    def _also_fitting_shifted(self) -> set[Site]:
        if (shift := self.shift) is None:
            return set()
        fits = [site.fits(self._sequence, shift) for site in self.sites]
        first, last = self.sites.index(self.wrong[0]), self.sites.index(self.wrong[-1])
        while first and fits[first - 1]:
            first -= 1
        while last + 1 < len(fits) and fits[last + 1]:
            last += 1
        return {self.sites[i] for i in range(first, last + 1) if fits[i]}

    def _in_short_runs(self) -> set[Site]:
        """Isoforms share whole stretches, so true matches come in long runs."""
        enough = math.log(_RISK / len(self.wrong), _CHANCE)
        runs = [list(run) for _, run in groupby(self.sites, lambda s: s.fits(self._sequence))]
        suspects = runs if self._exact else runs[1:-1]
        return {site for run in suspects if len(run) < enough for site in run}
