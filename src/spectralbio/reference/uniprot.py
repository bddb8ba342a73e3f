"""Reviewed human sequences from UniProt. Only identifiers are sent."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import requests
from pydantic import BaseModel, TypeAdapter, ValidationError

from spectralbio.errors import SpectralBioError
from spectralbio.files import cache_root, write_bytes
from spectralbio.reference.web import TIMEOUT_SECONDS, describe, patient_session
from spectralbio.variants import ACCESSION, SYMBOL, TRANSCRIPT, Protein, unversioned

_REVIEWED_HUMAN = "reviewed:true AND organism_id:9606"
_DOMAIN_TYPES = ("Domain", "Region", "Repeat", "Zinc finger")
_TRANSCRIPT_DATABASES = ("Ensembl", "RefSeq", "MANE-Select")


class NoEntryError(SpectralBioError):
    """UniProt answered, and has no one entry for this name."""


class Domain(BaseModel, frozen=True):
    kind: str
    name: str
    start: int
    end: int


class Entry(BaseModel, frozen=True):
    accession: str
    genes: tuple[str, ...]
    sequence: str
    sequence_version: int | None
    release: str | None
    domains: tuple[Domain, ...]
    mane_select: bool
    # Unversioned transcript or protein id to the accession of the isoform that it encodes.
    isoforms: dict[str, str]
    canonical_isoforms: tuple[str, ...]


_ENTRIES = TypeAdapter(list[Entry])


class UniProt:
    def __init__(self, *, cached: bool = True) -> None:
        self._url = os.environ.get("SPECTRALBIO_UNIPROT_URL", "https://rest.uniprot.org")
        self._session = patient_session()
        self._folder = cache_root() / "uniprot-v1" if cached else None

    def protein(self, name: str, transcripts: Sequence[str] = ()) -> Protein:
        entry = self.entry(name, transcripts)
        gene = next((g for g in entry.genes if g.upper() == name.upper()), None)
        return Protein(gene or next(iter(entry.genes), name), entry.sequence, entry.accession)

    def entry(self, name: str, transcripts: Sequence[str] = ()) -> Entry:
        """By gene symbol, accession or transcript: the isoform that `transcripts` encode, if
        UniProt knows one of them, and otherwise the canonical sequence."""
        wanted = [unversioned(transcript) for transcript in transcripts]
        if TRANSCRIPT.fullmatch(name):
            wanted = [unversioned(name)]
            found = [entry for entry in self._search(wanted[0]) if wanted[0] in entry.isoforms]
        # Some symbols, such as P2RX7 and B3GAT1, are also well-formed accessions.
        elif not (found := self._by_symbol(name)) and ACCESSION.fullmatch(name):
            return self._by_accession(name.upper())
        for prefer in (lambda e: e.isoforms.keys() & wanted, lambda e: e.mane_select):
            found = list(filter(prefer, found)) or found
        if not found:
            raise NoEntryError(f"UniProt has no reviewed human protein named {name}")
        if len(found) > 1:
            accessions = ", ".join(entry.accession for entry in found)
            raise NoEntryError(f"{name} has several proteins ({accessions}): give one accession")
        entry = found[0]
        isoform = next((entry.isoforms[t] for t in wanted if t in entry.isoforms), entry.accession)
        if isoform in (entry.accession, *entry.canonical_isoforms):
            return entry
        return self._by_accession(isoform)

    def _by_symbol(self, symbol: str) -> list[Entry]:
        if not SYMBOL.fullmatch(symbol):
            raise NoEntryError(f"{symbol[:40]!r} is not a gene symbol, accession or transcript")
        # The search also matches synonyms: FLG finds FGFR1.
        hits = self._search(f"gene_exact:{symbol.upper()}")
        return [hit for hit in hits if symbol.upper() in map(str.upper, hit.genes)]

    def _by_accession(self, accession: str) -> Entry:
        parent = accession.partition("-")[0]
        for entry in self._search(f"accession:{parent}", isoforms=True):
            if accession == entry.accession or (
                entry.accession == parent and accession in entry.canonical_isoforms
            ):
                # Domains are numbered on the canonical sequence.
                return (
                    entry if entry.accession == parent else entry.model_copy(update={"domains": ()})
                )
        raise NoEntryError(f"UniProt has no reviewed human protein named {accession}")

    def _search(self, term: str, *, isoforms: bool = False) -> list[Entry]:
        query = {"query": f"({term}) AND {_REVIEWED_HUMAN}", "format": "json"}
        query |= {"includeIsoform": "true"} if isoforms else {}
        digest = hashlib.sha256(f"{self._url} {query}".encode()).hexdigest()[:32]
        saved = self._folder and self._folder / f"{digest}.json"
        if saved:
            with suppress(FileNotFoundError, ValidationError):
                return _ENTRIES.validate_json(saved.read_bytes())
        try:
            entries = list(self._pages(query))
        except requests.RequestException as error:
            raise self._failure(term, describe(error)) from error
        except (KeyError, TypeError, ValidationError) as error:
            raise self._failure(term, "the reply is not a search result") from error
        if saved:
            write_bytes(saved, _ENTRIES.dump_json(entries))
        return entries

    def _pages(self, query: dict[str, str]) -> Iterator[Entry]:
        reply = self._session.get(
            f"{self._url}/uniprotkb/search", params=query, timeout=TIMEOUT_SECONDS
        )
        while True:
            reply.raise_for_status()
            page = reply.json()
            if "error" in page:
                raise requests.RequestException
            release = reply.headers.get("x-uniprot-release")
            yield from (parse_entry(result, release) for result in page["results"])
            if "next" not in reply.links:
                return
            reply = self._session.get(reply.links["next"]["url"], timeout=TIMEOUT_SECONDS)

    def _failure(self, term: str, reason: str) -> SpectralBioError:
        return SpectralBioError(
            f"cannot look up {term.rpartition(':')[2]} at {self._url} ({reason}): "
            "try again, or give the sequence with --fasta"
        )


def parse_entry(result: dict[str, Any], release: str | None) -> Entry:
    accession = result["primaryAccession"]
    references = result.get("uniProtKBCrossReferences", [])
    # A reference that names its isoform overrules one that does not.
    isoforms = {
        unversioned(identifier): reference.get("isoformId", accession)
        for reference in sorted(references, key=lambda reference: "isoformId" in reference)
        if reference["database"] in _TRANSCRIPT_DATABASES
        for identifier in (reference["id"], *(p["value"] for p in reference.get("properties", [])))
        if TRANSCRIPT.fullmatch(identifier)
    }
    displayed = [
        identifier
        for comment in result.get("comments", [])
        for isoform in comment.get("isoforms", [])
        if isoform.get("isoformSequenceStatus") == "Displayed"
        for identifier in isoform["isoformIds"]
    ]
    spans = [
        (feature, *(feature["location"][end].get("value") for end in ("start", "end")))
        for feature in result.get("features", [])
        if feature["type"] in _DOMAIN_TYPES
    ]
    return Entry(
        accession=accession,
        genes=tuple(g["geneName"]["value"] for g in result.get("genes", []) if "geneName" in g),
        sequence=result["sequence"]["value"],
        sequence_version=result.get("entryAudit", {}).get("sequenceVersion"),
        release=release,
        domains=tuple(
            Domain(kind=feature["type"], name=feature.get("description", ""), start=start, end=end)
            for feature, start, end in spans
            if start and end
        ),
        mane_select=any(reference["database"] == "MANE-Select" for reference in references),
        isoforms=isoforms,
        canonical_isoforms=tuple(displayed or [f"{accession}-1"]),
    )
