"""Feature tables on disk: one row per substitution, with every layer's values."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.features.cache import FeatureCache
from spectralbio.features.layout import PER_LAYER, SCALARS, split_rows
from spectralbio.features.model import Model
from spectralbio.features.windows import Window
from spectralbio.files import replacing

FORMAT_VERSION = "1"
_FORMAT_KEY = "spectralbio_features"
# Relative: above what another CPU's float32 rounding moves, below what float16 does.
_DRIFT = 2e-3
# A difference of two larger numbers keeps their rounding however near zero it falls. These
# absolute allowances are five to ten times what AVX2 and AVX-512 were seen to differ by.
_ROUNDING = {"trace_ratio": 2e-5, "ll_crude": 4e-5} | dict.fromkeys(
    ("ll_proper", "ll_masked", "ll_unmasked", "ll_site", "ll_peers"), 2e-4
)


def feature_frame(model: Model, windows: Sequence[Window]) -> pl.DataFrame:
    """A column per feature; the per-layer ones are arrays."""
    return pl.DataFrame(split_rows(model.window_features(windows)))


def drifted_columns(live: pl.DataFrame, stored: pl.DataFrame, rounded: float = 0) -> list[str]:
    """The features that only one table has, or on which the two disagree by more than the most
    that the stored ones were `rounded` by."""

    def agrees(name: str) -> bool:
        if name not in live.columns or name not in stored.columns:
            return False
        new, old = live[name].to_numpy(), stored[name].to_numpy()
        return new.shape == old.shape and np.allclose(
            new, old, _DRIFT, rounded + _ROUNDING.get(name, 0)
        )

    return [name for name in dict.fromkeys(live.columns + stored.columns) if not agrees(name)]


def write_features(path: Path, table: pl.DataFrame) -> None:
    with replacing(path) as scratch:
        table.write_parquet(scratch, statistics=False, metadata={_FORMAT_KEY: FORMAT_VERSION})


def read_features(path: Path) -> pl.DataFrame:
    if (found := pl.read_parquet_metadata(path).get(_FORMAT_KEY)) != FORMAT_VERSION:
        raise SpectralBioError(f"{path} has feature format {found}, not {FORMAT_VERSION}")
    return pl.read_parquet(path)


def stored_rows(store: Path, keys: Collection[str]) -> Iterator[pl.DataFrame]:
    """The key and the features of these rows, from each table in a DVC remote that has any.

    DVC deletes a stage's output before rerunning it, so the pulled copy is gone by then.
    """
    for path in sorted(store.glob("files/md5/*/*")) if keys else ():
        try:
            table = read_features(path)
        except SpectralBioError, pl.exceptions.PolarsError:
            continue
        if "key" in table.columns and (found := table.filter(pl.col("key").is_in(keys))).height:
            yield found.drop("gene", "variant")


def seed_cache(store: Path, keys: Collection[str]) -> None:
    """Copy the store's rows into the cache, so that only new ones are computed."""
    cache = FeatureCache()
    for found in stored_rows(store, list(set(keys) - cache.get(keys).keys())):
        columns = [column.to_numpy() for column in found.drop("key")]
        cache.put(dict(zip(found["key"], np.column_stack(columns), strict=True)))


def layer_means(features: pl.DataFrame, layers: str) -> pl.DataFrame:
    """Replace each per-layer array by its mean over `all`, `top_half` or `lastN` layers."""
    means = []
    for name in PER_LAYER:
        values = features[name].to_numpy().astype(np.float64)
        means.append(pl.Series(name, values[:, _first_layer(layers, values.shape[1]) :].mean(1)))
    return features.with_columns(*means, pl.col(SCALARS).cast(pl.Float64))


def _first_layer(layers: str, depth: int) -> int:
    if layers in ("all", "top_half"):
        return 0 if layers == "all" else depth // 2
    if (count := int(layers.removeprefix("last"))) > depth:
        raise SpectralBioError(f"layers is {layers}, but the model has only {depth}")
    return depth - count
