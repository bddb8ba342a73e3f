"""The list of reviewed human proteins by name, so that a name is resolved on this machine."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel


class Named(BaseModel, frozen=True):
    accession: str
    symbols: tuple[str, ...]
    synonyms: tuple[str, ...]


class Names:
    def __init__(self, proteins: Iterable[Named]) -> None:
        self.accessions: set[str] = set()
        self._by_symbol: dict[str, list[str]] = defaultdict(list)
        self._by_synonym: dict[str, set[Named]] = defaultdict(set)
        for protein in proteins:
            self.accessions.add(protein.accession)
            for symbol in protein.symbols:
                self._by_symbol[symbol.upper()].append(protein.accession)
            for synonym in protein.synonyms:
                self._by_synonym[synonym.upper()].add(protein)

    def accessions_of(self, symbol: str) -> list[str]:
        return self._by_symbol.get(symbol.upper(), [])

    def current_symbol(self, name: str) -> str | None:
        """What an old symbol is now, if only one gene had it. FLG is an old symbol of FGFR1, but
        a current one in its own right."""
        if self.accessions_of(name) or name.upper() in self.accessions:
            return None
        owners = list(self._by_synonym.get(name.upper(), ()))
        return owners[0].symbols[0] if len(owners) == 1 and owners[0].symbols else None


def parse_named(result: dict[str, Any], release: str | None = None) -> Named:
    genes = result.get("genes", [])
    return Named(
        accession=result["primaryAccession"],
        symbols=tuple(gene["geneName"]["value"] for gene in genes if "geneName" in gene),
        synonyms=tuple(synonym["value"] for gene in genes for synonym in gene.get("synonyms", [])),
    )
