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
    sample,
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
_ONE_IS_FIT = ("dmsscorebin",)  # ProteinGym's
# Other tools' predictions, and ClinVar's verdicts on tumours, use the same words as labels.
_NOT_OUTCOMES = re.compile("polyphen|pred|amclass|alphamissense|somatic|oncogenic")
_NUMBER = r"[^A-Za-z]*\d[^A-Za-z]*([eE][-+]?\d+)?"
_FRACTION = r"[-+−]?\d*[.,]\d+"
_MISSING = ("", "-", ".", "na", "n/a", "#n/a", "nan", "nd", "null", "none")


class Outcomes(NamedTuple):
    column: str
    kind: Literal["labels", "measurements"]
    values: pl.Series  # null where a row has none; 1 is pathogenic
    unreadable: Counter[str]
    one_is_fit: bool = False  # the column's 0 and 1 have been swapped


def read_outcomes(
    table: pl.DataFrame,
    choice: str | None,
    ours: Collection[str] = (),
    higher_is: str | None = None,
) -> Outcomes:
    """A table that we scored has the columns `ours`, and is never judged against them."""
    table = _with_clinvar_info(table)
    column = chosen_column(table, choice) if choice else _find_column(_theirs(table, ours))
    found = _read(table, column)
    higher_is = higher_is or ("fit" if plain_name(column) in _ONE_IS_FIT else None)
    if found.kind == "measurements" or higher_is != "fit":
        return found
    if any(map(_is_clinical, cells(table, column).unique())):
        raise SpectralBioError(
            f"{column!r} says in words which variants are pathogenic: leave out --higher-is"
        )
    return found._replace(values=1 - found.values, one_is_fit=True)


def read_labels(table: pl.DataFrame, ours: Collection[str]) -> pl.Series:
    """The labels, whatever measurements stand beside them."""
    table = _theirs(_with_clinvar_info(table), ours)
    found = _read(table, _the_one(_label_columns(table) or [_find_column(table)], table))
    return found.values if found.kind == "labels" else found.values.clear(table.height)


def _with_clinvar_info(table: pl.DataFrame) -> pl.DataFrame:
    if "CHROM" not in table.columns or "INFO" not in table.columns:
        return table
    significance = cells(table, "INFO").str.extract(r"(?:^|;)CLNSIG=([^;]*)")
    return table.with_columns(CLNSIG=significance)


def _theirs(table: pl.DataFrame, ours: Collection[str]) -> pl.DataFrame:
    return (
        table.select(pl.exclude(ours))
        if {"ll_unmasked", "frob_dist"} & set(table.columns)
        else table
    )


def _read(table: pl.DataFrame, column: str) -> Outcomes:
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


def _find_column(table: pl.DataFrame) -> str:
    measured = [c for c in columns_named(table, _MEASUREMENT_NAMES) if _has(table, c, _NUMBER)]
    if found := _label_columns(table) + measured:
        return _the_one(found, table)
    numeric = [
        column
        for column in table.columns
        if plain_name(column) not in POSITION_NAMES
        if _has(table, column, _FRACTION)
        or (column.startswith("column_") and set(sample(table, column)) == {"0", "1"})
    ]
    # A column of labels may be all uncertain, and then the audit says that it has too few.
    titled = [c for c in columns_named(table, _LABEL_NAMES) if _is_classified(sample(table, c))]
    return _the_one(titled[:1] or numeric, table)


def _label_columns(table: pl.DataFrame) -> list[str]:
    """By what they hold, since "class" may as well be missense or nonsense. Columns that say the
    same count once."""
    titled, found = columns_named(table, _LABEL_NAMES), dict[tuple[int | None, ...], str]()
    for column in dict.fromkeys([*titled, *table.columns]):
        values = cells(table, column).unique(maintain_order=True).head(500).to_list()
        if column in titled:
            holds_labels = any(classify(v) in LABELS or re.fullmatch(_NUMBER, v) for v in values)
        else:
            holds_labels = any(map(_is_clinical, values)) and _is_classified(sample(table, column))
        if holds_labels and not _NOT_OUTCOMES.search(plain_name(column)):
            found.setdefault(tuple(LABELS.get(classify(c)) for c in cells(table, column)), column)
    return list(found.values())


def _the_one(found: list[str], table: pl.DataFrame) -> str:
    if len(found) == 1:
        return found[0]
    problem = f"{listed(found)} could each be" if found else f"none of {listed(table.columns)} is"
    raise SpectralBioError(
        f"{problem} the labels or measurements: name the column with --outcome-column"
    )


def _has(table: pl.DataFrame, column: str, pattern: str) -> bool:
    return bool(cells(table, column).str.contains(f"^(?:{pattern})$").any())


def _is_classified(values: list[str]) -> bool:
    return 2 * sum(classify(value) != UNKNOWN for value in values) > len(values)


def _is_clinical(value: str) -> bool:
    is_word = len(value) > 2 and value[0].isalpha()
    return is_word and classify(value) in LABELS and value.lower() not in ("true", "false", "yes")
