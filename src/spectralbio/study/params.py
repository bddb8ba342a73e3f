"""`params.yaml` as frozen, validated types."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from spectralbio.constants import (
    Cohort,
    Count,
    Covariance,
    Folds,
    LayerSet,
    Likelihood,
    Score,
    Section,
    Share,
    Statistics,
    paper_values,
)
from spectralbio.errors import SpectralBioError

Percent = Annotated[int, Field(gt=0, lt=100)]
Month = Annotated[str, Field(pattern=r"^\d{4}-(0[1-9]|1[0-2])$")]


class Features(Covariance):
    version: PositiveInt


class Benchmarks(Section):
    min_per_class: PositiveInt
    assays: Annotated[tuple[str, ...], Field(min_length=1)]
    reproduced: Annotated[tuple[str, ...], Field(min_length=1)]
    masked_max_length: PositiveInt
    covariance_per_class: PositiveInt

    @model_validator(mode="after")
    def _reproduced_are_assays(self) -> Self:
        if unknown := sorted(set(self.reproduced) - set(self.assays)):
            raise ValueError(f"reproduced names {unknown[0]}, which assays does not list")
        return self


class Training(Section):
    version: PositiveInt
    models: tuple[Literal["8M", "35M", "150M", "650M", "3B"], ...]
    min_per_class: PositiveInt
    assay_genes: dict[str, str]
    unlabelled_per_gene: PositiveInt
    thinnings: Count
    thinned_weight: Share
    probe_ridge: PositiveFloat
    penalty: PositiveFloat
    folds: Folds
    very_strong_odds: Annotated[float, Field(gt=1)]


class IndelModels(Section):
    """The model that reads each file. The package must have its calibrated score."""

    val: Literal["150M", "650M"]
    test: Literal["150M", "650M"]


class Indels(Section):
    version: PositiveInt
    models: IndelModels
    radius: Annotated[int, Field(ge=2, le=450)]
    penalty: PositiveFloat
    folds: Folds


class ClinVar(Section):
    months: tuple[Month, ...]
    files: dict[Month, Path]
    archive_url: str

    @model_validator(mode="after")
    def _files_belong_to_months(self) -> Self:
        if unused := sorted(self.files.keys() - set(self.months)):
            raise ValueError(f"files names {unused[0]}, which months does not list")
        return self


class Panel(Section):
    anchors: tuple[str, ...]
    size: PositiveInt
    lookups: PositiveInt
    min_total: PositiveInt
    min_per_class: Annotated[int, Field(ge=5)]


class Study(Section):
    anchor: str
    candidate: str
    strata: str
    augmented: Annotated[tuple[str, ...], Field(min_length=1)]
    swept: Annotated[tuple[str, ...], Field(min_length=1)]


class Esm1v(Section):
    members: tuple[str, ...]
    full_length_limit: Annotated[int, Field(ge=0, le=1022)]


class Sweep(Section):
    models: tuple[str, ...]
    radii: tuple[Annotated[int, Field(ge=1, le=510)], ...]
    layers: tuple[LayerSet, ...]
    computed: dict[str, tuple[PositiveInt, ...]]

    @model_validator(mode="after")
    def _computed_cells_exist(self) -> Self:
        for model, radii in self.computed.items():
            if model not in self.models or not set(radii) <= set(self.radii):
                raise ValueError(f"computed lists cells of {model} outside models and radii")
        return self


class Strata(Section):
    domains: dict[str, tuple[PositiveInt, PositiveInt]]


class Gate(Section):
    rescued: Count
    genes: Count
    gap: float


class Pool(Section):
    rescued: Count
    extension: Count
    benign: Count
    ll_cost: float


class Screen(Section):
    alpha: Share
    layers: LayerSet
    model: str
    n_terminal: tuple[PositiveInt, ...]
    c_terminal: tuple[PositiveInt, ...]
    top_ranks: tuple[PositiveInt, ...]
    high_frob: Share
    low_ll: Share
    very_high_disagreement: Share
    frob_quantiles: tuple[Percent, ...]
    ll_quantiles: tuple[Percent, ...]
    disagreement_quantiles: tuple[Percent, ...]
    hotspots_per_gene: Count
    hotspot_radius: Count
    min_rows: PositiveInt
    rescue_margin: float
    gate: Gate
    pool: Pool
    entropy_radius: PositiveInt


class Params(Section):
    mirrors: tuple[Path, ...]
    features: Features
    score: Score
    likelihood: Likelihood
    masking_stride: Annotated[int, Field(ge=2)]
    benchmarks: Benchmarks
    training: Training
    indels: Indels
    statistics: Statistics
    clinvar: ClinVar
    cohort: Cohort
    panel: Panel
    study: Study
    shuffle_seeds: Annotated[tuple[Count, ...], Field(min_length=1)]
    esm1v: Esm1v
    checkpoints: Annotated[tuple[str, ...], Field(min_length=1)]
    sweep: Sweep
    strata: Strata
    screen: Screen


def load_params(path: Path = Path("params.yaml")) -> Params:
    try:
        return Params.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        raise SpectralBioError(f"{path} is not valid YAML: {error}") from error
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise SpectralBioError(f"{path}: {'; '.join(problems)}") from error


def departures(
    ours: Section, paper: Mapping[str, Any] | None = None, prefix: str = ""
) -> list[str]:
    """Each of the paper's constants that has another value in `ours`, as "name: paper's → ours"."""
    values, found = ours.model_dump(mode="json"), []
    for name, stated in (paper or paper_values()).items():
        if isinstance(section := getattr(ours, name, None), Section):
            found += departures(section, stated, f"{prefix}{name}.")
        elif values.get(name, stated) != stated:
            found.append(f"{prefix}{name}: {stated} → {values[name]}")
    return found
