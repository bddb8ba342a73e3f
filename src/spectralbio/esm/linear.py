"""Linear layers, which take nearly all of the time."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

Linear = Callable[[Tensor], Tensor]

_TYPICAL_ROWS = 1024


def make_linear(weight: Tensor, bias: Tensor) -> Linear:
    if weight.device.type != "cpu" or not onednn_is_faster():
        return partial(functional.linear, weight=weight, bias=bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")


def onednn_is_faster() -> bool:
    """On AMD, torch's BLAS leaves AVX-512 unused, and oneDNN with prepacked weights doubles its
    rate. With AVX2 alone, the BLAS is the faster by a seventh."""
    return (
        torch.backends.cpu.get_cpu_capability() == "AVX512"
        and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
        and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
    )
