import numpy as np
import polars as pl
import pytest

from spectralbio.features.store import drifted_columns

STORED = pl.DataFrame(
    {
        "trace_ratio": np.array([[1e-5, 0.004]]),
        "frob_dist": np.array([[0.2, 500.0]]),
        "ll_crude": [0.02],
        "ll_unmasked": [0.3],
    }
)


@pytest.mark.parametrize("name", STORED.columns)
def test_one_percent_is_drift_however_small_the_column(name):
    assert drifted_columns(STORED.with_columns(pl.col(name) * 1.01), STORED) == [name]


def test_a_large_layer_does_not_hide_a_small_one():
    live = STORED.with_columns(frob_dist=np.array([[0.202, 500.0]]))
    assert drifted_columns(live, STORED) == ["frob_dist"]


def test_another_cpus_rounding_is_not_drift():
    live = STORED.with_columns(
        pl.col("trace_ratio", "ll_crude") + 4e-6, pl.col("frob_dist") * 1.0002
    )
    assert drifted_columns(live, STORED) == []


def test_a_column_or_a_layer_that_either_side_lacks_is_drift():
    fewer = STORED.drop("ll_crude")
    assert drifted_columns(fewer, STORED) == drifted_columns(STORED, fewer) == ["ll_crude"]
    assert drifted_columns(STORED.with_columns(frob_dist=np.ones((1, 3))), STORED) == ["frob_dist"]
