"""Attention within each of some sequences of one length."""

import torch
from torch import Tensor
from torch.nn import functional

from spectralbio.esm.linear import onednn_product, uses_onednn

_LONG = 200  # from about here, a head's products outweigh the cost of calling them one by one


def attend(qkv: Tensor, visible: Tensor | None, dtype: torch.dtype) -> Tensor:
    """[sequences, tokens, 3, heads, size] to [sequences, tokens, heads, size]. Q is already scaled.

    On a CPU, torch's own kernel uses neither AVX-512 nor bfloat16. oneDNN's products do, and one
    head's scores stay in the cache.
    """
    by_head = qkv.permute(2, 0, 3, 1, 4)
    if (
        visible is not None
        or not uses_onednn(qkv.device)
        or (dtype == torch.float32 and qkv.shape[1] < _LONG)
    ):
        q, k, v = by_head if qkv.is_cpu else by_head.to(dtype)
        return functional.scaled_dot_product_attention(q, k, v, visible, scale=1).transpose(1, 2)
    q, k, v = by_head.to(dtype, copy=True, memory_format=torch.contiguous_format).flatten(1, 2)
    if dtype == torch.float32:
        heads = [
            onednn_product(onednn_product(query, key).softmax(-1), value)[None]
            for query, key, value in zip(q, k, v.mT.contiguous(), strict=True)
        ]
    else:
        step = max(1, 1024**2 // qkv.shape[1] ** 2)
        heads = [
            (query @ key.mT).softmax(-1) @ value
            for query, key, value in zip(q.split(step), k.split(step), v.split(step), strict=True)
        ]
    return torch.cat(heads).view(by_head.shape[1:]).transpose(1, 2)
