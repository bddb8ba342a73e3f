"""Stored features joined to their outcomes, in the form that the combiner takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from spectralbio.constants import Combiner
from spectralbio.features.store import read_features
from spectralbio.scoring.calibrated.combiner import Level, combine, levels_of
from spectralbio.scoring.calibrated.tables import Features
from spectralbio.stats.blend import Scores, values
from spectralbio.study.beyond.training.features import homologs_path, language_path
from spectralbio.study.beyond.training.sets import ROWS, TRAIN
from spectralbio.study.workspace import KEY, read_tsv
from spectralbio.variants import Edit, parse_substitution


@dataclass(frozen=True)
class Rows:
    table: pl.DataFrame

    @cached_property
    def features(self) -> Features:
        """NaN where a protein has no homologs of a kind."""
        stored = self.table.select(pl.col(pl.Float32))
        return {name: values(stored, name) for name in stored.columns}

    @cached_property
    def edits(self) -> list[Edit]:
        return list(map(parse_substitution, self.table["variant"]))

    def where(self, *conditions: pl.Expr | pl.Series, **equal: object) -> Rows:
        return Rows(self.table.filter(*conditions, **equal))

    def having(self, level: Level) -> Rows:
        return self.where(pl.Series(levels_of(self.features, level) == level))

    def scores(self, combiners: Mapping[str, Combiner], at_most: Level) -> Scores:
        """As the commands give them, with a reference that holds `at_most`."""
        return combine(self.features, self.edits, levels_of(self.features, at_most), combiners)


def read_rows(model: str, listed: str) -> Rows:
    rows = read_tsv(ROWS).filter((pl.col("set") == TRAIN) == (listed == TRAIN))
    for path in (language_path(model, listed), homologs_path(listed)):
        rows = rows.join(read_features(path), KEY, maintain_order="left_right")
    return Rows(rows)
