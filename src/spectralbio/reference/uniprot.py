"""Reviewed human sequences from UniProt. Only accessions are sent: names are resolved here."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

import requests
from pydantic import BaseModel, TypeAdapter, ValidationError

from spectralbio.errors import SpectralBioError
from spectralbio.files import cache_root, write_bytes
from spectralbio.progress import log
from spectralbio.reference.names import Named, Names, parse_named
from spectralbio.reference.web import TIMEOUT_SECONDS, describe, patient_session
from spectralbio.variants import ACCESSION, SYMBOL, TRANSCRIPT, Protein, unversioned

_REVIEWED_HUMAN = "reviewed:true AND organism_id:9606"
_LIST_OF_NAMES = {"query": _REVIEWED_HUMAN, "fields": "accession,gene_names", "size": "500"}
_WITH_ISOFORMS = {"includeIsoform": "true"}
# The list takes about 41 pages, and an accession one.
_PAGES_OF_NAMES, _PAGES_OF_ENTRIES = 100, 4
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


_ENTRIES, _NAMES = TypeAdapter(list[Entry]), TypeAdapter(list[Named])
_Item = TypeVar("_Item")


class UniProt:
    def __init__(self, *, cached: bool = True) -> None:
        self._url = os.environ.get("SPECTRALBIO_UNIPROT_URL", "https://rest.uniprot.org")
        self._session = patient_session()
        self._folder = cache_root() / "uniprot-v1" if cached else None
        self._answers: dict[str, list[Any]] = {}
        self._seen: dict[str, Entry] = {}

    def protein(self, name: str, transcripts: Sequence[str] = ()) -> Protein:
        """As `entry`, but an old symbol will do if only one gene had it."""
        if SYMBOL.fullmatch(name) and not TRANSCRIPT.fullmatch(name) and not self._saved(name):
            name = self._names.current_symbol(name) or name
        entry = self.entry(name, transcripts)
        gene = next((g for g in entry.genes if g.upper() == name.upper()), None)
        return Protein(gene or next(iter(entry.genes), name), entry.sequence, entry.accession)

    def entry(self, name: str, transcripts: Sequence[str] = ()) -> Entry:
        """By gene symbol, accession or transcript: the isoform that `transcripts` encode, if
        UniProt knows one of them, and otherwise the canonical sequence. `encodes` tells which."""
        wanted = [unversioned(transcript) for transcript in transcripts]
        if TRANSCRIPT.fullmatch(name):
            wanted = [unversioned(name)]
            found = [entry for entry in self._search(wanted[0]) if wanted[0] in entry.isoforms]
        # Some symbols, such as P2RX7 and B3GAT1, are also well-formed accessions.
        elif not (found := self._by_symbol(name)) and ACCESSION.fullmatch(name):
            return self._by_accession(self._primary(name.upper()))
        for prefer in (lambda e: e.isoforms.keys() & wanted, lambda e: e.mane_select):
            found = list(filter(prefer, found)) or found
        if not found:
            raise NoEntryError(f"UniProt has no reviewed human protein named {name}")
        if len(found) > 1:
            accessions = ", ".join(entry.accession for entry in found)
            raise NoEntryError(f"{name} has several proteins ({accessions}): give one accession")
        entry = self._seen[found[0].accession] = found[0]
        isoform = next((entry.isoforms[t] for t in wanted if t in entry.isoforms), entry.accession)
        if isoform in (entry.accession, *entry.canonical_isoforms):
            return entry
        return self._by_accession(isoform)

    def encodes(self, protein: Protein, ids: Sequence[str]) -> bool:
        """Whether UniProt gives this very sequence for one of these transcripts or isoforms."""
        parent = protein.accession.partition("-")[0]
        entry = self._seen.get(parent) or self._by_accession(parent)
        own = {
            protein.accession,
            *(entry.canonical_isoforms if parent == protein.accession else ()),
        }
        return any(entry.isoforms.get(name, name) in own for name in map(unversioned, ids))

    def cached(self, symbol: str) -> list[Protein]:
        """A gene's canonical sequences, if earlier lookups left them here. Nothing is sent."""
        entries = self._saved(symbol)
        for accession in self._kept_names.accessions_of(symbol):
            kept = self._kept(_query(f"accession:{accession}") | _WITH_ISOFORMS, _ENTRIES) or []
            entries += [entry for entry in kept if entry.accession == accession]
        return [Protein(symbol, entry.sequence, entry.accession) for entry in entries]

    @cached_property
    def _kept_names(self) -> Names:
        return Names(self._kept(_LIST_OF_NAMES, _NAMES) or [])

    def has_symbol(self, name: str) -> bool:
        return name.isupper() and bool(self._names.accessions_of(name))

    @cached_property
    def _names(self) -> Names:
        what = "the list of human proteins"
        return Names(self._fetch(_LIST_OF_NAMES, what, _NAMES, parse_named, _PAGES_OF_NAMES))

    def _saved(self, symbol: str) -> list[Entry]:
        """Version 0.1.0 searched by symbol, and what it kept still serves without a network."""
        hits = self._kept(_query(f"gene_exact:{symbol.upper()}"), _ENTRIES) or []
        return [hit for hit in hits if symbol.upper() in map(str.upper, hit.genes)]

    def _by_symbol(self, symbol: str) -> list[Entry]:
        if not SYMBOL.fullmatch(symbol):
            raise NoEntryError(f"{symbol[:40]!r} is not a gene symbol, accession or transcript")
        return self._saved(symbol) or list(
            map(self._by_accession, self._names.accessions_of(symbol))
        )

    def _primary(self, accession: str) -> str:
        """An entry that was merged into another lives on as a secondary accession."""
        if "-" in accession or accession in self._names.accessions:
            return accession
        heirs = self._search(f"sec_acc:{accession}")
        return heirs[0].accession if len(heirs) == 1 else accession

    def _by_accession(self, accession: str) -> Entry:
        parent = accession.partition("-")[0]
        is_listed = parent in self._seen or parent in self._names.accessions
        for entry in self._search(f"accession:{parent}", isoforms=True) if is_listed else ():
            if accession == entry.accession or (
                entry.accession == parent and accession in entry.canonical_isoforms
            ):
                # Domains are numbered on the canonical sequence.
                return (
                    entry if entry.accession == parent else entry.model_copy(update={"domains": ()})
                )
        raise NoEntryError(f"UniProt has no reviewed human protein named {accession}")

    def _search(self, term: str, *, isoforms: bool = False) -> list[Entry]:
        query = _query(term) | (_WITH_ISOFORMS if isoforms else {})
        return self._fetch(query, term.rpartition(":")[2], _ENTRIES, parse_entry, _PAGES_OF_ENTRIES)

    def _fetch(
        self,
        query: dict[str, str],
        what: str,
        stored_as: TypeAdapter[list[_Item]],
        parse: Callable[[dict[str, Any], str | None], _Item],
        most_pages: int,
    ) -> list[_Item]:
        if str(query) in self._answers:
            return self._answers[str(query)]
        if (items := self._kept(query, stored_as)) is None:
            try:
                items = [parse(*result) for result in self._results(query, what, most_pages)]
            except requests.RequestException as error:
                raise self._failure(what, describe(error)) from error
            except (KeyError, TypeError, ValidationError) as error:
                raise self._failure(what, "the reply is not a search result") from error
            if not items and stored_as is _NAMES:
                raise self._failure(what, "the reply is empty")
            if path := self._path(query):
                write_bytes(path, stored_as.dump_json(items))
        self._answers[str(query)] = items
        return items

    def _path(self, query: dict[str, str]) -> Path | None:
        digest = hashlib.sha256(f"{self._url} {query}".encode()).hexdigest()[:32]
        return self._folder and self._folder / f"{digest}.json"

    def _kept(
        self, query: dict[str, str], stored_as: TypeAdapter[list[_Item]]
    ) -> list[_Item] | None:
        if path := self._path(query):
            with suppress(FileNotFoundError, ValidationError):
                return stored_as.validate_json(path.read_bytes())
        return None

    def _results(
        self, query: dict[str, str], what: str, most_pages: int
    ) -> Iterator[tuple[dict[str, Any], str | None]]:
        url = f"{self._url}/uniprotkb/search?{urlencode(query | {'format': 'json'})}"
        for number in range(most_pages):
            reply = self._session.get(url, timeout=TIMEOUT_SECONDS)
            reply.raise_for_status()
            page = reply.json()
            if "error" in page:
                raise requests.RequestException
            yield from ((one, reply.headers.get("x-uniprot-release")) for one in page["results"])
            if "next" not in reply.links:
                return
            if not number:
                log.info("fetching %s from UniProt", what)
            url = reply.links["next"]["url"]
        raise self._failure(what, f"the reply runs to more than {most_pages} pages")

    def _failure(self, what: str, reason: str) -> SpectralBioError:
        return SpectralBioError(
            f"cannot look up {what} at {self._url} ({reason}): "
            "try again, or give the sequence with --fasta"
        )


def _query(term: str) -> dict[str, str]:
    return {"query": f"({term}) AND {_REVIEWED_HUMAN}", "format": "json"}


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
        genes=parse_named(result).symbols,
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
