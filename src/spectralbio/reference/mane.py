"""MANE: the current symbol and the Ensembl twin of a RefSeq transcript."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from spectralbio.variants import unversioned


class ManeTranscript(NamedTuple):
    symbol: str
    ensembl: str


def read_mane(path: Path) -> dict[str, ManeTranscript]:
    table = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)
    return {
        unversioned(refseq): ManeTranscript(symbol, ensembl)
        for refseq, symbol, ensembl in table.select("RefSeq_nuc", "symbol", "Ensembl_nuc").rows()
    }
