"""Amino acids as people write them, with one letter or three."""

import re

from spectralbio.variants import THREE_LETTER

CODES = THREE_LETTER | {"TER": "*", "STOP": "*", "X": "*", "SEC": "U", "PYL": "O", "XAA": "X"}
CODE = "|".join([*CODES, "[A-Z*]"])


def residue_code(text: str) -> str | None:
    """The one-letter code of a residue written with one letter or three."""
    text = text.strip().upper()
    return CODES.get(text, text) if re.fullmatch(CODE, text) else None
