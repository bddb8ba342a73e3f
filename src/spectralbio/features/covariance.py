"""How far a substitution moves one layer's covariance, without forming a d×d matrix.

With centred states A and B (w × d), AᵀA and the w × w matrix AAᵀ share their trace, norm and
non-zero eigenvalues, and ‖BᵀB − AᵀA‖² = ‖AAᵀ‖² + ‖BBᵀ‖² − 2‖ABᵀ‖². That subtraction would
cancel in float32, so these small products are taken in float64.
"""

import torch
from torch import Tensor

# Below this share of the largest eigenvalue lies only the rounding of float32 states.
_EIGENVALUE_FLOOR = 1e-14


def layer_features(states: Tensor, wild_type_of: Tensor) -> dict[str, Tensor]:
    """One value per mutant for each of `layout.PER_LAYER`.

    `states` is [windows, residues, width], wild types first and then mutants;
    `wild_type_of` is [mutants], the row of each mutant's wild type.
    """
    _, residues, width = states.shape
    mutants = slice(len(states) - len(wild_type_of), None)
    centred = states.double()
    centred = centred - centred.mean(1, keepdim=True)
    gram = centred @ centred.mT / (residues - 1)
    cross = centred[wild_type_of] @ centred[mutants].mT / (residues - 1)

    energy = gram.square().sum((1, 2))
    trace = gram.diagonal(dim1=1, dim2=2).sum(1)
    spectrum = torch.linalg.eigvalsh(gram)[:, -min(residues - 1, width) :]
    log_spectrum = spectrum.maximum(spectrum[:, -1:] * _EIGENVALUE_FLOOR).log()

    moved = energy[mutants] + energy[wild_type_of] - 2 * cross.square().sum((1, 2))
    return {
        "frob_dist": moved.clamp(min=0).sqrt(),
        "trace_ratio": (trace[mutants] / trace[wild_type_of] - 1).abs(),
        "sps_log": (log_spectrum[mutants] - log_spectrum[wild_type_of]).square().sum(1),
        "cov_norm": energy[wild_type_of].sqrt(),
        "hidden_dist": torch.linalg.matrix_norm(states[mutants] - states[wild_type_of]),
    }
