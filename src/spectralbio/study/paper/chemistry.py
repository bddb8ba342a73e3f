"""Kinds of substitution, as expressions over `wild_type` and `mutant`."""

import polars as pl

_BASIC, _ACIDIC, _HYDROPHOBIC, _AROMATIC, _SPECIAL = "KRH", "DE", "AVLIMFWY", "FWYH", "GPC"


def _from(residues: str) -> pl.Expr:
    return pl.col("wild_type").is_in(list(residues))


def _to(residues: str) -> pl.Expr:
    return pl.col("mutant").is_in(list(residues))


CHEMISTRY = {
    "to_proline": _to("P"),
    "from_glycine": _from("G"),
    "to_cysteine": _to("C"),
    "to_basic": _to(_BASIC),
    "to_acidic": _to(_ACIDIC),
    "from_hydrophobic": _from(_HYDROPHOBIC),
    "involves_special_residue": _from(_SPECIAL) | _to(_SPECIAL),
    "aromatic_change": _from(_AROMATIC) | _to(_AROMATIC),
    "charge_flip": (_from(_BASIC) != _to(_BASIC)) | (_from(_ACIDIC) != _to(_ACIDIC)),
    "polarity_flip": _from(_HYDROPHOBIC) != _to(_HYDROPHOBIC),
}
