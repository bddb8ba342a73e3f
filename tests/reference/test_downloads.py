"""The three clients, against a loopback server."""

import gzip
import hashlib
import json
import random
from urllib.parse import parse_qs, urlsplit

import pytest
from support import clinvar_row, uniprot_entry, variant_summary

from spectralbio.errors import SpectralBioError
from spectralbio.files import cache_root, write_text
from spectralbio.reference import uniprot as uniprot_module
from spectralbio.reference.uniprot import NoEntryError, UniProt, parse_entry
from spectralbio.study.inputs.pinned import Pin, obtain
from spectralbio.study.inputs.snapshots import fetch_snapshot
from spectralbio.study.params import ClinVar

NAME = "variant_summary_2024-05.txt.gz"
_NOISE = random.Random(0).randbytes(300_000).hex()
ARCHIVE = gzip.compress(variant_summary([clinvar_row(1, "A", "K2A", "Benign", OtherIDs=_NOISE)]))


def cached_files():
    return [path for path in cache_root().rglob("*") if path.is_file()]


def queries(services):
    return [parse_qs(urlsplit(path).query)["query"][0] for path, _ in services.requests]


def test_the_primary_name_wins_even_on_the_second_page(services):
    services.entries = [uniprot_entry(f"P{n:05}", f"G{n}", "MW", ["FLG"]) for n in range(500)]
    services.entries.append(uniprot_entry("P20930", "FLG", "MST"))
    assert UniProt().protein("flg") == ("FLG", "MST", "P20930")
    assert len(services.requests) == 3
    services.entries.pop()
    with pytest.raises(NoEntryError, match="no reviewed human protein named FLG"):
        UniProt(cached=False).protein("FLG")


def test_names_are_resolved_here_and_only_accessions_are_sent(services):
    services.entries = [
        uniprot_entry("P42768", "WAS", "MSG"),
        uniprot_entry("P04062", "GBA1", "MEF", ["GBA"]) | {"secondaryAccessions": ["A8K796"]},
    ]
    assert UniProt().protein("WAS") == ("WAS", "MSG", "P42768")
    assert UniProt().protein("GBA") == UniProt().protein("A8K796") == ("GBA1", "MEF", "P04062")
    with pytest.raises(NoEntryError, match="named Smith-John"):
        UniProt().protein("Smith-John")
    assert [query.split()[0] for query in queries(services)] == [
        *("reviewed:true", "(accession:P42768)", "(accession:P04062)", "(sec_acc:A8K796)")
    ]


def test_pages_are_capped(services, monkeypatch):
    monkeypatch.setattr(uniprot_module, "_PAGES_OF_NAMES", 2)
    services.entries = [uniprot_entry(f"P{n:05}", f"G{n}", "MW") for n in range(1001)]
    with pytest.raises(SpectralBioError, match="more than 2 pages"):
        UniProt().entry("G1")
    assert (len(services.requests), cached_files()) == (2, [])


def test_a_lookup_cached_by_the_first_release_needs_no_network(services):
    query = {"query": "(gene_exact:ABC) AND reviewed:true AND organism_id:9606", "format": "json"}
    digest = hashlib.sha256(f"{services.url} {query}".encode()).hexdigest()[:32]
    entry = parse_entry(uniprot_entry("P12345", "ABC", "MK"), None)
    write_text(cache_root() / f"uniprot-v1/{digest}.json", f"[{entry.model_dump_json()}]")
    assert UniProt().protein("ABC") == ("ABC", "MK", "P12345")
    assert not services.requests


def test_symbols_accessions_and_transcripts_find_their_isoform(services):
    transcripts = {"NM_1.4": "P51608-1", "NM_2.2": "P51608-2"}
    services.entries = [
        uniprot_entry(
            "P51608", "MECP2", "MVAG", [], transcripts, [("MBD", 2, 3), ("open", 1, None)]
        ),
        uniprot_entry("P51608-2", "MECP2", "MAAAAG"),
        uniprot_entry("Q99572", "P2RX7", "MPA"),
    ]
    uniprot = UniProt()
    for name in ("MECP2", "P51608", "P51608-1", "NM_1"):
        assert uniprot.entry(name).sequence == "MVAG"
    for lookup in (("P51608-2",), ("NM_2.1",), ("MECP2", ["NM_2.2"])):
        assert uniprot.entry(*lookup).sequence == "MAAAAG"
    entry = uniprot.entry("MECP2")
    assert (entry.sequence_version, entry.release) == (3, "2026_02")
    assert [(d.name, d.start, d.end) for d in entry.domains] == [("MBD", 2, 3)]
    assert uniprot.entry("P2RX7").accession == "Q99572"


def test_real_replies_parse(pinned):
    p53 = parse_entry(json.loads(pinned("formats/uniprot_P04637.json").read_bytes()), None)
    assert (p53.genes, len(p53.sequence), p53.domains[0].end) == (("TP53",), 393, 320)
    first = json.loads(pinned("formats/uniprot_search.json").read_bytes())["results"][0]
    entry = parse_entry(first, None)
    assert entry.isoforms["NM_001386512"] == "A0A1B0GVB3-2"
    assert entry.isoforms["NM_001386514"] in entry.canonical_isoforms


def test_a_busy_service_is_asked_again(services):
    services.entries, services.mishaps = [uniprot_entry("P1", "ABC", "MK")], [429, 429]
    assert UniProt().entry("ABC").sequence == "MK"
    assert len(services.requests) == 4


@pytest.mark.parametrize(
    "mishap",
    [
        b'{"results": []}',
        b"moved",
        b'{"results": [], "error": "Error when streaming"}',
        b"{}",
        "drop",
        400,
    ],
)
def test_a_broken_reply_is_an_error_and_is_not_cached(services, mishap):
    services.entries, services.mishaps = [uniprot_entry("P1", "ABC", "MK")], [mishap]
    with pytest.raises(SpectralBioError, match="cannot look up the list"):
        UniProt().entry("ABC")
    assert not cached_files()


def test_a_pin_takes_only_the_pinned_bytes(services, tmp_path, monkeypatch):
    monkeypatch.delenv("SPECTRALBIO_MIRROR", raising=False)
    pin = Pin("a.txt", f"{services.url}/a", hashlib.sha256(b"right").hexdigest())
    (tmp_path / "a.txt").write_bytes(b"right")
    assert obtain(pin, [tmp_path]) == tmp_path / "a.txt"
    assert not services.requests
    (tmp_path / "a.txt").write_bytes(b"edited")
    services.files["/a"], services.mishaps = b"right", [b"moved"]
    with pytest.raises(SpectralBioError, match="SHA-256 is not the pinned one"):
        obtain(pin, [tmp_path])
    assert not cached_files()
    assert obtain(pin, [tmp_path]).read_bytes() == b"right"


@pytest.fixture
def fetch(services, tmp_path):
    def fetch_(files=None):
        settings = ClinVar(months=["2024-05"], files=files or {}, archive_url=services.url)
        return fetch_snapshot("2024-05", settings, tmp_path / "kept")

    return fetch_


@pytest.mark.parametrize("path", [f"/{NAME}", f"/2024/{NAME}"])
def test_a_snapshot_resumes_under_either_layout(services, fetch, path):
    services.files[path], services.mishaps = ARCHIVE, ["drop", 503]
    assert fetch().sha256 == hashlib.sha256(ARCHIVE).hexdigest()
    assert int(services.requests[-1][1][6:-1]) > 100_000
    assert not cached_files()


def test_a_later_run_resumes_too(services, fetch):
    services.files[f"/{NAME}"], services.mishaps = ARCHIVE, ["drop", 403]
    with pytest.raises(SpectralBioError, match="status 403"):
        fetch()
    assert fetch().bytes == len(ARCHIVE)
    assert services.requests[-1][1]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (None, "no snapshot for 2024-05: 404"),
        (b"moved", "not a variant_summary file: it starts b'moved'"),
        (ARCHIVE[:-500], "cut short"),
        (gzip.compress(variant_summary([])), "a header but no rows"),
        (gzip.compress(b"#AlleleID\tName\n1\tx\n"), "lacks ClinVar's ClinicalSignificance column"),
    ],
    ids=["404", "error page", "truncated", "empty", "columns"],
)
def test_a_bad_snapshot_is_not_kept(services, fetch, tmp_path, body, cause):
    services.files = {f"/{NAME}": body} if body else {}
    with pytest.raises(SpectralBioError, match=cause):
        fetch()
    assert not (tmp_path / "kept").exists()
    assert not any(path.stat().st_size for path in cached_files())


def test_a_local_snapshot_needs_no_network(services, fetch, tmp_path):
    (tmp_path / "mine.gz").write_bytes(ARCHIVE)
    assert fetch({"2024-05": tmp_path / "mine.gz"}).source == "mine.gz"
    assert not services.requests
