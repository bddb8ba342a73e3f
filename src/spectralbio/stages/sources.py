"""Stages that bring in pinned files, ClinVar snapshots and UniProt sequences."""

import polars as pl

from spectralbio.analyses.cohort import count_support, main_transcripts
from spectralbio.analyses.support import candidates
from spectralbio.files import write_bytes, write_json
from spectralbio.params import load_params
from spectralbio.progress import log
from spectralbio.sources.clinvar import scan_clinvar
from spectralbio.sources.mane import read_mane
from spectralbio.sources.pinned import obtain, read_pins
from spectralbio.sources.snapshots import fetch_snapshot
from spectralbio.sources.uniprot import NoEntryError, UniProt
from spectralbio.stages.workspace import CLINVAR, INPUTS, PINS, SNAPSHOTS, read_tsv, write_tsv

_SUMMARY = "variant_summary.txt.gz"
_MANE = INPUTS / "mane/MANE.GRCh38.v1.5.summary.txt.gz"


def inputs() -> None:
    """Copy or download the pinned public files."""
    mirrors = load_params().mirrors
    for pin in read_pins(PINS):
        write_bytes(INPUTS / pin.name, obtain(pin, mirrors).read_bytes())


def snapshot(month: str) -> None:
    """Get and check one month's variant_summary."""
    folder = SNAPSHOTS / month
    write_json(
        folder / "snapshot.json", fetch_snapshot(month, load_params().clinvar, folder / _SUMMARY)
    )


def scan(month: str) -> None:
    """Reduce a snapshot to its protein changes, with a reason for every other row."""
    found, folder = scan_clinvar(SNAPSHOTS / month / _SUMMARY), CLINVAR / month / "scan"
    write_json(folder / "unknown_terms.json", found.unknown_terms)
    write_bytes(folder / "snapshot.json", (SNAPSHOTS / month / "snapshot.json").read_bytes())
    found.records.write_parquet(folder / "records.parquet")
    found.dropped.write_parquet(folder / "dropped.parquet")
    for term, rows in found.unknown_terms.items():
        log.warning("unknown classification %r in %d rows, left unlabelled", term, rows)


def support(month: str) -> None:
    """Count every gene's labelled missense records."""
    records = pl.read_parquet(CLINVAR / month / "scan/records.parquet")
    counts = count_support(records, load_params().cohort).join(main_transcripts(records), "gene")
    write_tsv(CLINVAR / month / "support.tsv", counts.sort("gene"))


def sequences(month: str) -> None:
    """Look up the isoform that ClinVar numbers each well-supported gene on."""
    counts, mane = read_tsv(CLINVAR / month / "support.tsv"), read_mane(_MANE)
    transcripts = dict(counts.select("gene", "main_transcript").iter_rows())
    uniprot, entries, missing = UniProt(cached=False), {}, {}
    for gene in candidates(counts, load_params().panel):
        if not (transcript := transcripts.get(gene)):
            missing[gene] = "no labelled missense variant"
            continue
        symbol, ensembl = mane.get(transcript, (gene, transcript))
        try:
            entries[gene] = uniprot.entry(symbol, [transcript, ensembl]).model_dump()
        except NoEntryError as error:
            missing[gene] = str(error)
    write_json(CLINVAR / month / "sequences.json", {"entries": entries, "missing": missing})
