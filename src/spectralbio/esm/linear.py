"""Linear layers, which take nearly all of the time."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

Linear = Callable[[Tensor], Tensor]

_TYPICAL_ROWS = 1024


def make_linear(weight: Tensor, bias: Tensor) -> Linear:
    """oneDNN with prepacked weights where torch has it: up to twice the default BLAS on AMD."""
    if weight.device.type != "cpu" or not has_onednn():
        return partial(functional.linear, weight=weight, bias=bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")


def has_onednn() -> bool:
    return (
        torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
        and bool(torch.backends.mkldnn.enabled)
        and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
    )
