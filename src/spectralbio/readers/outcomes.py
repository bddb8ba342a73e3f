"""The labels or measurements in a user's table."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Literal, NamedTuple

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.classification import LABELS, UNKNOWN, classify
from spectralbio.readers.columns import (
    POSITION_NAMES,
    cells,
    chosen_column,
    columns_named,
    listed,
    plain_name,
)

_LABEL_NAMES = (
    "label",
    "germlineclassification",
    "clinicalsignificance",
    "clinicalsignificancelastreviewed",
    "classification",
    "clnsig",
    "significance",
    "pathogenicity",
    "pathogenic",
    "ispathogenic",
    "class",
)
_MEASUREMENT_NAMES = (
    "dmsscore",
    "measurement",
    "fitness",
    "activity",
    "functionscore",
    "abundance",
    "score",
    "scoreinput",
)
_FRACTION = re.compile(r"[-+−]?\d*[.,]\d+")
_MISSING = ("", "-", ".", "na", "n/a", "#n/a", "nan", "nd", "null", "none")


class Outcomes(NamedTuple):
    column: str
    kind: Literal["labels", "measurements"]
    values: pl.Series  # null where a row has none; 1 is pathogenic
    unreadable: Counter[str]


def read_outcomes(table: pl.DataFrame, choice: str | None, ours: Collection[str] = ()) -> Outcomes:
    """A table that we scored has the columns `ours`, and is never judged against them."""
    if "CHROM" in table.columns and "INFO" in table.columns:
        table = table.with_columns(CLNSIG=pl.col("INFO").str.extract(r"(?:^|;)CLNSIG=([^;]*)"))
    column = chosen_column(table, choice) if choice else _find_column(table, ours)
    texts = cells(table, column)
    numbers = _numbers(texts, column)
    present = ~texts.str.to_lowercase().is_in(_MISSING)
    if _is_measured(numbers, present):
        if plain_name(column) in _LABEL_NAMES and numbers.drop_nulls().n_unique() <= 5:
            raise SpectralBioError(
                f"{column!r} holds the codes {numbers.drop_nulls().unique().sort().to_list()}: "
                "write 1 for pathogenic and 0 for benign, or ClinVar's words"
            )
        unread = texts.filter(present & numbers.is_null())
        # Leaving out "(1.5)" or "<0.1" would drop one end of the range.
        for text in unread.filter(unread.str.contains(r"^[^#]*\d")):
            raise SpectralBioError(f"{column!r} has {text!r}: write a plain number, or nothing")
        return Outcomes(column, "measurements", numbers, Counter(unread))
    kinds = texts.replace_strict({text: classify(text) for text in texts.unique()})
    labels = kinds.replace_strict(LABELS, default=None, return_dtype=pl.Float64)
    # A spreadsheet may show 0 and 1 as 0.00 and 1,0.
    labels = labels.fill_null(numbers.set(~numbers.is_in([0.0, 1.0]).fill_null(False), None))
    unknown = texts.filter((kinds == UNKNOWN) & labels.is_null())
    return Outcomes(column, "labels", labels, Counter(unknown))


def _numbers(texts: pl.Series, column: str) -> pl.Series:
    texts = texts.str.normalize("NFKC").str.replace_all("[−–]", "-")
    with_comma = texts.filter(texts.str.contains(r"^[-+]?[\d.]+,\d+([eE][-+]?\d+)?$"))
    thousands = with_comma.str.contains(r"^[-+]?[1-9]\d{0,2},\d{3}$")
    if len(with_comma) and (thousands.all() or texts.str.contains(r"\d\.\d").any()):
        raise SpectralBioError(
            f"{column!r} has {with_comma[0]!r}, whose comma may mark decimals or thousands: "
            "write the numbers without separators and with a decimal point"
        )
    plain = texts.str.replace(",", ".").str.strip_suffix("%")
    numbers = plain.str.strip_chars().cast(pl.Float64, strict=False)
    return numbers.set(~numbers.is_finite().fill_null(False), None)


def _is_measured(numbers: pl.Series, present: pl.Series) -> bool:
    return 2 * numbers.count() > present.sum() and not numbers.drop_nulls().is_in([0.0, 1.0]).all()


def _find_column(table: pl.DataFrame, ours: Collection[str]) -> str:
    if {"ll_unmasked", "frob_dist"} & set(table.columns):
        table = table.select(pl.exclude(ours))
    filled = table.select(name for name in table.columns if (cells(table, name) != "").any())
    for column in columns_named(filled, _LABEL_NAMES):
        return column
    words, numeric = [], []
    for column in table.columns:
        values = cells(table, column).unique().head(500).to_list()
        if plain_name(column) in POSITION_NAMES:
            continue
        if any(len(value) > 2 and value[0].isalpha() and _is_clinical(value) for value in values):
            words.append(column)
        elif any(map(_FRACTION.fullmatch, values)) or (
            column.startswith("column_") and set(values) - {""} == {"0", "1"}
        ):
            numeric.append(column)
    found = columns_named(filled, _MEASUREMENT_NAMES) or words or numeric
    if len(found) == 1:
        return found[0]
    problem = f"{listed(found)} could each be" if found else f"none of {listed(table.columns)} is"
    raise SpectralBioError(
        f"{problem} the labels or measurements: name the column with --outcome-column"
    )


def _is_clinical(value: str) -> bool:
    return classify(value) in LABELS and value.lower() not in ("true", "false", "yes")
