"""One batched encoder for ESM2 (rotary positions) and ESM-1v (learned positions)."""

import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from esm.data import Alphabet
from safetensors import SafetensorError
from torch import Tensor
from torch.nn import functional

from spectralbio.errors import SpectralBioError
from spectralbio.esm.arithmetic import Arithmetic
from spectralbio.esm.attention import attend
from spectralbio.esm.linear import STRATEGIES, Linear, keeps_weights
from spectralbio.esm.weights import Weights, read_weights

TOKEN_IDS: dict[str, int] = Alphabet.from_architecture("ESM-1b").to_dict()
BOS, PAD, EOS, MASK = (TOKEN_IDS[name] for name in ("<cls>", "<pad>", "<eos>", "<mask>"))
_TO_IDS = {ord(token): number for token, number in TOKEN_IDS.items() if len(token) == 1}
CPU = torch.device("cpu")
_MASKED_IN_TRAINING = 0.15 * 0.8


class _Parts:
    """Builds the model's pieces from named tensors."""

    def __init__(self, weights: Weights, device: torch.device, arithmetic: Arithmetic) -> None:
        self._readers, self._device = weights.readers, device
        self._make_linear = STRATEGIES[arithmetic]

    def tensor(self, name: str) -> Tensor:
        return self._readers[name]().to(self._device, torch.float32)

    def linear(self, name: str, *, gelu: bool = False) -> Linear:
        return self._make_linear(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"), gelu)

    def norm(self, name: str) -> Callable[[Tensor], Tensor]:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return partial(
            functional.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias
        )

    def fused_qkv(self, name: str, heads: int) -> Linear:
        """Q, K and V in one product, with each rotary pair of Q and K made adjacent.

        The rotation is then one complex multiplication, and Q·K is unchanged. Q also takes
        attention's scale.
        """

        def fused(kind: str) -> Tensor:
            q, k, v = (self.tensor(f"{name}.{part}_proj.{kind}") for part in "qkv")
            q, k = (torch.unflatten(part, 0, (heads, 2, -1)).transpose(1, 2) for part in (q, k))
            return torch.cat([q * (2 * q.shape[1]) ** -0.5, k, v.view(q.shape)]).flatten(0, 2)

        return self._make_linear(fused("weight"), fused("bias"), False)


class _Layout(NamedTuple):
    """How a pass's [tokens, width] rows fall into batches of sequences of one length."""

    shapes: list[torch.Size]
    rotations: list[Tensor | None]
    visible: Tensor | None  # for a lone batch that has padding
    copies: int  # see `linear`

    def split(self, rows: Tensor) -> list[Tensor]:
        batches = torch.split(rows, [shape.numel() for shape in self.shapes])
        return [one.view(*shape, -1) for one, shape in zip(batches, self.shapes, strict=True)]


class _Block:
    def __init__(self, parts: _Parts, name: str, heads: int) -> None:
        self.heads = heads
        self.attention_norm = parts.norm(f"{name}.self_attn_layer_norm")
        self.qkv = parts.fused_qkv(f"{name}.self_attn", heads)
        self.project = parts.linear(f"{name}.self_attn.out_proj")
        self.feed_norm = parts.norm(f"{name}.final_layer_norm")
        self.expand = parts.linear(f"{name}.fc1", gelu=True)
        self.contract = parts.linear(f"{name}.fc2")

    def __call__(self, x: Tensor, layout: _Layout) -> Tensor:
        attended = self._attend(self.qkv(self.attention_norm(x), layout.copies), layout)
        x = self.project(attended, layout.copies).float().add_(x)
        expanded = self.expand(self.feed_norm(x), layout.copies)
        return self.contract(expanded, layout.copies).float().add_(x)

    def _attend(self, qkv: Tensor, layout: _Layout) -> Tensor:
        dtype, attended = qkv.dtype, []
        for one, rotation in zip(layout.split(qkv.float()), layout.rotations, strict=True):
            if rotation is not None:
                torch.view_as_complex(one.view(*one.shape[:2], 3, -1, 2))[:, :, :2].mul_(rotation)
            by_head = one.view(*one.shape[:2], 3, self.heads, -1)
            attended.append(attend(by_head, layout.visible, dtype).flatten(2).flatten(0, 1))
        return torch.cat(attended) if attended[1:] else attended[0]


class Encoder:
    """Inference only. States are float32 in any arithmetic."""

    def __init__(
        self, weights: Weights, device: torch.device, arithmetic: Arithmetic = Arithmetic.EXACT
    ) -> None:
        parts = _Parts(weights, device, arithmetic)
        self.device, self.arithmetic = device, arithmetic
        self._heads = weights.heads
        self._token_dropout = weights.token_dropout
        self._embeddings = parts.tensor("embed_tokens.weight")
        self.depth, self.width = weights.layers, self._embeddings.shape[1]
        # The stored frequencies are rounded to float16; recomputing them changes the results.
        self._frequencies = (
            parts.tensor("layers.0.self_attn.rot_emb.inv_freq") if weights.rotary else None
        )
        self._positions = None if weights.rotary else parts.tensor("embed_positions.weight")
        self._first_norm = (
            parts.norm("emb_layer_norm_before")
            if "emb_layer_norm_before.weight" in weights.readers
            else None
        )
        self._blocks = [_Block(parts, f"layers.{i}", weights.heads) for i in range(weights.layers)]
        self._last_norm = parts.norm("emb_layer_norm_after")
        self._head = _Parts(weights, device, Arithmetic.EXACT).linear("lm_head.dense", gelu=True)
        self._head_norm = parts.norm("lm_head.layer_norm")
        self._head_bias = parts.tensor("lm_head.bias")

    def tokenize(self, sequences: Sequence[str]) -> Tensor:
        """[batch, longest + 2] token ids, with BOS, EOS and padding."""
        size = max(map(len, sequences)) + 2
        text = "".join(
            f"{BOS:c}{sequence.translate(_TO_IDS)}{EOS:c}".ljust(size, chr(PAD))
            for sequence in sequences
        )
        ids = torch.frombuffer(bytearray(text, "ascii"), dtype=torch.uint8)
        return ids.view(-1, size).to(self.device, torch.int64)

    def layers(self, tokens: Tensor, copies: int = 1) -> Iterator[Tensor]:
        """Each layer's [batch, tokens, width] output in turn. Only the last is normalised.

        `copies` says how the batch is laid out: see `linear`.
        """
        present = tokens != PAD
        visible = None if present.all() else present[:, None, None, :]
        return (batches[0] for batches in self._run([tokens], visible, copies))

    def last_layer(self, tokens: Tensor) -> Tensor:
        return deque(self.layers(tokens), maxlen=1).pop()

    def packed_layers(self, batches: Sequence[Tensor]) -> Iterator[list[Tensor]]:
        """Unpadded batches of any lengths, packed so that they share each linear layer."""
        return self._run(batches, None, 1)

    def last_layers(self, batches: Sequence[Tensor]) -> list[Tensor]:
        return deque(self.packed_layers(batches), maxlen=1).pop()

    def _run(
        self, batches: Sequence[Tensor], visible: Tensor | None, copies: int
    ) -> Iterator[list[Tensor]]:
        rotations = [self._rotation(tokens.shape[1]) for tokens in batches]
        layout = _Layout([tokens.shape for tokens in batches], rotations, visible, copies)
        x = torch.cat([self._embed(tokens).flatten(0, 1) for tokens in batches])
        for block in self._blocks:
            x = block(x, layout)
            yield layout.split(self._last_norm(x) if block is self._blocks[-1] else x)

    def logits(self, last_layer: Tensor) -> Tensor:
        hidden = self._head_norm(self._head(last_layer, 1))
        return functional.linear(hidden, self._embeddings, self._head_bias)

    def _embed(self, tokens: Tensor) -> Tensor:
        x, present = self._embeddings[tokens], tokens != PAD
        if self._token_dropout:
            masked = tokens == MASK
            unmasked_share = 1 - masked.sum(1) / present.sum(1)
            x = x.masked_fill(masked[..., None], 0) * (1 - _MASKED_IN_TRAINING)
            x = x / unmasked_share[:, None, None]
        if self._positions is not None:
            if (length := tokens.shape[1] - 2) > (limit := len(self._positions) - 4):
                raise SpectralBioError(
                    f"this model reads at most {limit} residues, not {length}: use a smaller window"
                )
            x = x + self._positions[present.cumsum(1) * present + PAD]
        if self._first_norm is not None:
            x = self._first_norm(x)
        return x * present[..., None]

    def _rotation(self, length: int) -> Tensor | None:
        """[length, 1, width / 2] unit complex numbers, repeated for every head."""
        if self._frequencies is None:
            return None
        steps = torch.arange(length, device=self.device, dtype=torch.float32)
        angles = torch.outer(steps, self._frequencies).repeat(1, self._heads)[:, None]
        return torch.polar(torch.ones_like(angles), angles)


def load_encoder(
    path: Path,
    device: torch.device = CPU,
    arithmetic: Arithmetic = Arithmetic.EXACT,
    *,
    fixed: bool = False,
) -> Encoder:
    """Load a Hugging Face folder or a fair-esm `.pt` file.

    Files that are `fixed`, and so never rewritten, are used in place where the layers allow it.
    """
    with reading_errors(path):
        weights = read_weights(path, mapped=fixed and keeps_weights(device))
        return Encoder(weights, device, arithmetic)


@contextmanager
def reading_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except pickle.UnpicklingError as error:
        raise SpectralBioError(
            f"{path} is not plain tensors, and loading it could run its code: use safetensors"
        ) from error
    except (KeyError, AttributeError, TypeError) as error:
        raise SpectralBioError(f"{path} is not an ESM2 or ESM-1v checkpoint ({error})") from error
    except (SafetensorError, ValueError, RuntimeError, EOFError) as error:
        reason = str(error).partition("\n")[0]
        raise SpectralBioError(f"cannot load the weights in {path}: {reason}") from error
