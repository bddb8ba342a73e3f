"""Linear layers, which take nearly all of the time. An arithmetic is a way to compute them.

A layer may overwrite its input, and may answer in 16 bits. Its rows are `copies` equal runs: the
wild types, and then, in each later run, a mutant of every one.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from spectralbio.esm.arithmetic import Arithmetic

Linear = Callable[[Tensor, int], Tensor]
Strategy = Callable[[Tensor, Tensor, bool], Linear]  # weight, bias, and whether GELU follows

_TYPICAL_ROWS = 1024


def keeps_weights(device: torch.device) -> bool:
    """Whether layers multiply by the tensors they are given, and not by moved or packed copies."""
    return not uses_onednn(device) and device.type == "cpu"


def uses_onednn(device: torch.device) -> bool:
    """On AMD, torch's BLAS leaves AVX-512 unused, and oneDNN with prepacked weights doubles its
    rate. With AVX2 alone, the BLAS is the faster by a seventh."""
    return (
        device.type == "cpu"
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
        and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
    )


def onednn_product(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, gelu: bool = False
) -> Tensor:
    then, how = ("gelu", "none") if gelu else ("none", "")
    product: Tensor = torch.ops.mkldnn._linear_pointwise(x, weight, bias, then, [], how)
    return product


def products(dtype: torch.dtype, weight: Tensor, bias: Tensor | None, gelu: bool) -> Linear:
    """Both operands are rounded to `dtype`, and so is their float32 sum."""
    weight, bias = weight.to(dtype), None if bias is None else bias.to(dtype)
    can_pack = dtype == torch.float32 or (
        dtype == torch.bfloat16 and torch.cpu.get_capabilities().get("avx512_bf16")
    )
    if not (can_pack and uses_onednn(weight.device)):
        return lambda x, _: _activated(functional.linear(x.to(dtype), weight, bias), gelu)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    return lambda x, _: onednn_product(x.to(dtype), packed, bias, gelu)


float32, bfloat16 = partial(products, torch.float32), partial(products, torch.bfloat16)


def bfloat16_differences(weight: Tensor, bias: Tensor, gelu: bool) -> Linear:
    """bfloat16 is too coarse for the wild type, from which the differences are taken."""
    return partial(
        _by_difference, float32(weight, bias, False), bfloat16(weight, None, False), gelu
    )


def float16_differences(weight: Tensor, bias: Tensor, gelu: bool) -> Linear:
    """The wild type is rounded too. Its mutants inherit that error, so it cancels."""
    half = products(torch.float16, weight, None, False)
    return partial(_by_difference, lambda x, _: half(x, 1) + bias, half, gelu)


def _by_difference(whole: Linear, rounded: Linear, gelu: bool, x: Tensor, copies: int) -> Tensor:
    """W·x_mut = W·x_wt + W·δ, so rounding is relative to δ and not to the far larger states."""
    runs = torch.unflatten(x, 0, (copies, -1))
    wild_type = whole(runs[0], 1)
    if copies == 1:
        return _activated(wild_type, gelu)
    result = x.new_empty(copies, *wild_type.shape)
    result[0] = wild_type
    if x.is_cpu:
        # A GPU converts inside the kernel; a CPU would allocate a float32 copy for each step.
        result[1:].copy_(rounded(runs[1:].sub_(runs[0]), 1)).add_(wild_type)
    else:
        moved = torch.sub(runs[1:], runs[0], out=x.new_empty(runs[1:].shape, dtype=torch.float16))
        torch.add(wild_type, rounded(moved, 1), out=result[1:])
    return _activated(result.flatten(0, 1), gelu)


def _activated(x: Tensor, gelu: bool) -> Tensor:
    return torch.ops.aten.gelu_(x) if gelu else x


STRATEGIES: dict[Arithmetic, Strategy] = {
    Arithmetic.EXACT: float32,
    Arithmetic.FLOAT32: float32,
    Arithmetic.BFLOAT16: bfloat16,
    Arithmetic.FLOAT16: partial(products, torch.float16),
    Arithmetic.BFLOAT16_DIFFERENCES: bfloat16_differences,
    Arithmetic.FLOAT16_DIFFERENCES: float16_differences,
}
