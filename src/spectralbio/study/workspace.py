"""Where the pipeline keeps things, relative to the repository, and the cohort's stored form."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl
from pydantic import TypeAdapter

from spectralbio.files import read_json, write_json, write_text
from spectralbio.study.params import Study

PINS = Path("data/pins.tsv")
INPUTS = Path("data/inputs")
SNAPSHOTS = Path("data/snapshots")
CLINVAR = Path("data/clinvar")
COHORTS = Path("data/cohorts")
PAPER_COHORT = COHORTS / "paper"
STUDY_COHORT = COHORTS / "study"
SEQUENCES = COHORTS / "sequences.fasta"
BENCHMARKS = Path("data/benchmarks")
BENCHMARK_SEQUENCES = BENCHMARKS / "sequences.fasta"
FEATURES = Path("data/features")
POOLS = Path("data/screen/pools.tsv")
POOL_LIST = Path("data/screen/substitutions.tsv")
STORE = Path("data/store")
TEMPLATES = Path("templates")
REPORTS = Path("reports")
METRICS = REPORTS / "metrics"
PAPER = "paper"
KEY = ["gene", "variant"]


@dataclass(frozen=True)
class Facts:
    source: str
    ranks: dict[str, int]
    roles: Study
    domains: dict[str, tuple[int, int]]  # of the strata gene
    sequences: dict[str, str]


@dataclass(frozen=True)
class Cohort:
    variants: pl.DataFrame  # gene, variant, wild_type, position, mutant, label, stars, review
    facts: Facts

    def of(self, *genes: str) -> pl.DataFrame:
        return self.variants.filter(pl.col("gene").is_in(genes))

    def write(self, folder: Path) -> None:
        write_tsv(folder / "variants.tsv", self.variants)
        write_json(folder / "facts.json", TypeAdapter(Facts).dump_python(self.facts))


def read_cohort(folder: Path) -> Cohort:
    variants = read_tsv(folder / "variants.tsv").cast({"stars": pl.Int64})
    return Cohort(variants, TypeAdapter(Facts).validate_json((folder / "facts.json").read_bytes()))


def assign_roles(wanted: Study, genes: Sequence[str]) -> Study:
    """A gene that the panel lacks hands its role to the best-ranked gene that it has."""

    def filled(names: Sequence[str], choices: Sequence[str] = genes) -> tuple[str, ...]:
        present = [name for name in names if name in genes]
        return tuple(dict.fromkeys([*present, *choices, *genes]))[: len(names)]

    (anchor,) = filled([wanted.anchor])
    return Study(
        anchor=anchor,
        candidate=filled([wanted.candidate], [gene for gene in genes if gene != anchor])[0],
        strata=filled([wanted.strata])[0],
        augmented=filled(wanted.augmented),
        swept=filled(wanted.swept),
    )


def substitution_list(name: str, folder: Path = COHORTS) -> Path:
    return folder / "lists" / f"{name}.tsv"


def write_substitutions(path: Path, rows: pl.DataFrame) -> None:
    """Sorted, without labels: only a new substitution makes a feature stage rerun."""
    distinct = rows.unique(["gene", "variant"]).sort("gene", "position", "variant")
    write_tsv(path, distinct.select("gene", "variant"))


def write_tsv(path: Path, table: pl.DataFrame) -> None:
    write_text(path, table.write_csv(separator="\t", float_precision=12))


def read_tsv(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, separator="\t", infer_schema_length=None)


def write_metrics(name: str, content: object) -> None:
    write_json(METRICS / f"{name}.json", content)


def read_metrics() -> dict[str, Any]:
    return {path.stem: read_json(path) for path in METRICS.glob("*.json")}


class Group(StrEnum):
    PANEL = "panel"
    ANCHOR = "anchor"
    CHECKPOINTS = "checkpoints"
    SWEEP = "sweep"
    POOL = "pool"
    TUNE = "tune"
    OUTSIDE = "outside"


def feature_path(group: Group, *name: object) -> Path:
    return FEATURES / group / f"{quote('_'.join(map(str, name or [group])), safe='')}.parquet"
