"""How far a substitution moves one layer's covariance, without forming a d×d matrix.

`states` is [copies, sites, residues, width]: the wild types, and then each run of mutants.
A result is [copies - 1, sites].
"""

from collections.abc import Sequence

import torch
from torch import Tensor

# Below this share of the largest eigenvalue lies only the rounding of float32 states.
_EIGENVALUE_FLOOR = 1e-14
_MATRICES_AT_ONCE = 8192  # cuSOLVER's batched solver fails above about 32,000
_MATRIX = (-2, -1)


def shift_features(states: Tensor) -> dict[str, Tensor]:
    """With centred states A and B, D = B − A and S = (A + B) / 2, BᵀB − AᵀA = DᵀS + SᵀD.

    Its norm and trace follow from w × w products in which no two large numbers cancel.
    """
    wild_type = _centred(states[0])
    gram = wild_type @ wild_type.mT
    moved = states[1:] - states[0]
    distance = torch.linalg.matrix_norm(moved)
    moved -= moved.mean(-2, keepdim=True)
    own, mixed = moved @ moved.mT, torch.einsum("csrd,sqd->csrq", moved, wild_type)
    cross = mixed + own / 2  # DSᵀ
    middle = gram + (cross + mixed.mT) / 2  # SSᵀ
    energy = 2 * (own * middle + cross * cross.mT).sum(_MATRIX)
    degrees = states.shape[-2] - 1
    return {
        "frob_dist": energy.clamp(min=0).sqrt() / degrees,
        "trace_ratio": (2 * _trace(cross) / _trace(gram)).abs(),
        "cov_norm": (torch.linalg.matrix_norm(gram) / degrees).expand_as(distance),
        "hidden_dist": distance,
    }


def covariance_distance(one: Tensor, other: Tensor) -> Tensor:
    """‖C − C′‖ for [residues, width] states of any two lengths. Its terms cancel, so float64."""
    a, b = (_centred(for_float64(s).double()) / max(len(s) - 1, 1) ** 0.5 for s in (one, other))
    own, theirs, shared = ((x @ y.T).square().sum() for x, y in ((a, a), (b, b), (a, b)))
    return torch.sqrt((own + theirs - 2 * shared).clamp(min=0)).to(one)


def gram_matrices(states: Tensor) -> Tensor:
    """They share the covariance's non-zero eigenvalues, the smallest of which need float64."""
    centred = _centred(for_float64(states).double())
    return centred @ centred.mT


def spectrum_shifts(grams: Sequence[Tensor], width: int) -> list[Tensor]:
    """`sps_log` for several layers at once, because the solver makes a GPU wait for the host."""
    stacked = torch.stack(list(grams)).nan_to_num()
    chunks = torch.split(stacked.flatten(0, -3), _MATRICES_AT_ONCE)
    solved = torch.cat([torch.linalg.eigvalsh(chunk) for chunk in chunks])
    spectrum = solved.view(stacked.shape[:-1])[..., -min(stacked.shape[-1] - 1, width) :]
    logs = spectrum.maximum(spectrum[..., -1:] * _EIGENVALUE_FLOOR).log()
    return list((logs[:, 1:] - logs[:, :1]).square().sum(-1))


def for_float64(values: Tensor) -> Tensor:
    """Apple's GPUs have none."""
    return values.cpu() if values.is_mps else values


def _centred(states: Tensor) -> Tensor:
    return states - states.mean(-2, keepdim=True)


def _trace(matrices: Tensor) -> Tensor:
    return matrices.diagonal(0, *_MATRIX).sum(-1)
