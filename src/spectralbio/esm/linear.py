"""Linear layers, which take nearly all of the time. A precision is a way to compute them.

A layer maps float32 to float32, and may overwrite its input. Its batch is `copies` equal runs of
sequences: the wild types, and then, in each later run, a mutant of every one.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

Linear = Callable[[Tensor, int], Tensor]
Strategy = Callable[[Tensor, Tensor], Linear]

_TYPICAL_ROWS = 1024


def choose_strategy(precision: str, device: torch.device) -> Strategy:
    if precision == "fast" and device.type == "cuda":
        return float16_differences
    if precision == "fast" and torch.cpu.get_capabilities().get("avx512_bf16"):
        return bfloat16_differences
    return float32


def keeps_weights(device: torch.device) -> bool:
    """Whether layers multiply by the tensors they are given, and not by moved or packed copies."""
    return device.type == "cpu" and not _onednn_is_faster()


def float32(weight: Tensor, bias: Tensor) -> Linear:
    if weight.device.type != "cpu" or not _onednn_is_faster():
        return lambda x, _: functional.linear(x, weight, bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    return lambda x, _: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")


def bfloat16_differences(weight: Tensor, bias: Tensor) -> Linear:
    """bfloat16 is too coarse for the wild type, whose states give the likelihoods."""
    return partial(_by_difference, float32(weight, bias), weight.bfloat16())


def float16_differences(weight: Tensor, bias: Tensor) -> Linear:
    """The wild type is rounded too. Its mutants inherit that error, so it cancels."""
    half = weight.half()
    return partial(_by_difference, lambda x, _: functional.linear(x.half(), half) + bias, half)


def _by_difference(whole: Linear, weight: Tensor, x: Tensor, copies: int) -> Tensor:
    """W·x_mut = W·x_wt + W·δ, so rounding is relative to δ and not to the far larger states."""
    if copies == 1:
        return whole(x, 1)
    runs = torch.unflatten(x, 0, (copies, -1))
    result = x.new_empty(*runs.shape[:-1], len(weight))
    result[0] = whole(runs[0], 1)
    if x.is_cpu:
        # A GPU converts inside the kernel; a CPU would allocate a float32 copy for each step.
        moved = runs[1:].sub_(runs[0]).to(weight.dtype)
        result[1:].copy_(functional.linear(moved, weight)).add_(result[0])
    else:
        moved = torch.sub(runs[1:], runs[0], out=weight.new_empty(runs[1:].shape))
        torch.add(result[0], functional.linear(moved, weight), out=result[1:])
    return result.flatten(0, 1)


def _onednn_is_faster() -> bool:
    """On AMD, torch's BLAS leaves AVX-512 unused, and oneDNN with prepacked weights doubles its
    rate. With AVX2 alone, the BLAS is the faster by a seventh."""
    return (
        torch.backends.cpu.get_cpu_capability() == "AVX512"
        and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
        and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
    )
