"""Which arithmetic a precision means here. No torch, so that a cached run never loads it."""

from enum import StrEnum

from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

PRECISIONS = ("exact", "fast")


class Arithmetic(StrEnum):
    """How the matrix products are computed. The value is part of every cache key."""

    EXACT = "exact"
    FLOAT32 = "float32"  # as EXACT, but like the rest it leaves out covariance's spectra
    BFLOAT16 = "bfloat16"
    FLOAT16 = "float16"
    BFLOAT16_DIFFERENCES = "bfloat16 differences"
    FLOAT16_DIFFERENCES = "float16 differences"


def choose_arithmetic(precision: str, device: str, *, has_mutants: bool) -> Arithmetic:
    """Fast drops precision only where the hardware repays it. Covariance, which compares mutants
    with their wild type, can round only their differences."""
    if precision == "exact":
        return Arithmetic.EXACT
    if device == "cuda":
        return Arithmetic.FLOAT16_DIFFERENCES if has_mutants else Arithmetic.FLOAT16
    if device == "cpu" and __cpu_features__.get("AVX512BF16"):
        return Arithmetic.BFLOAT16_DIFFERENCES if has_mutants else Arithmetic.BFLOAT16
    return Arithmetic.FLOAT32
