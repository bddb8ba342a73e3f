"""The stretch of sequence that the model sees for one substitution."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spectralbio.features.layout import Rows, split_rows


class Window(NamedTuple):
    """Wild-type residues, the 0-based index of the site among them, and its new residue."""

    residues: str
    site: int
    mutant: str

    @property
    def mutated(self) -> str:
        return self.residues[: self.site] + self.mutant + self.residues[self.site + 1 :]

    @property
    def task(self) -> str:
        return "covariance"

    @property
    def inputs(self) -> tuple[str | float, ...]:
        return self

    @property
    def shared_pass(self) -> tuple[str, int]:
        return self.residues, self.site

    def outputs(self, row: Rows) -> dict[str, Rows]:
        return {name: values[0] for name, values in split_rows(row[None]).items()}


@dataclass(frozen=True)
class Span:
    """How many residues a window takes on each side of the site."""

    before: int
    after: int

    def window(self, sequence: str, position: int, mutant: str) -> Window:
        """The window at a 1-based position, cut at the protein's ends."""
        start = max(0, position - 1 - self.before)
        return Window(sequence[start : position + self.after], position - 1 - start, mutant)


def shuffle_context(window: Window, seed: int, position: int) -> Window:
    """Permute the residues around the site. Substitutions at one position share the order."""
    context = [*window.residues[: window.site], *window.residues[window.site + 1 :]]
    order = np.random.default_rng([seed, position]).permutation(len(context))
    shuffled = [context[index] for index in order]
    shuffled.insert(window.site, window.residues[window.site])
    return window._replace(residues="".join(shuffled))


class WindowPair(NamedTuple):
    """A wild-type window and its mutant, which may have another length."""

    wild_type: str
    mutated: str

    @property
    def task(self) -> str:
        return "pairs"

    @property
    def residues(self) -> str:
        return self.wild_type + self.mutated

    @property
    def inputs(self) -> tuple[str | float, ...]:
        return self.task, *self

    @property
    def shared_pass(self) -> None:
        return None

    def outputs(self, row: Rows) -> dict[str, Rows]:
        """The wild type's and the mutant's summed log-probabilities, and each layer's shift."""
        return {"log_probs": row[:2], "frob_dist": row[2:]}
