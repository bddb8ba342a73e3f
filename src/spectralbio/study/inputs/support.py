"""Rank genes by how many labels they have, and fill the panel with those that are feasible."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from spectralbio.files import write_json
from spectralbio.reference.cohort import count_support, main_transcripts
from spectralbio.reference.mane import read_mane
from spectralbio.reference.uniprot import NoEntryError, UniProt
from spectralbio.study.params import Panel, load_params
from spectralbio.study.scores import Counts
from spectralbio.study.workspace import CLINVAR, INPUTS, read_tsv, write_tsv

_MANE = INPUTS / "mane/MANE.GRCh38.v1.5.summary.txt.gz"


@dataclass(frozen=True)
class Selection:
    scanned: int
    passing: int
    size: int
    members: list[str]
    ranks: dict[str, int]  # in order; an anchor's is 0
    passed_over: dict[str, str]
    variants: Counts


def shortfall(counts: Counts, rules: Panel) -> str | None:
    if (
        counts.total >= rules.min_total
        and min(counts.pathogenic, counts.benign) >= rules.min_per_class
    ):
        return None
    return f"only {counts.pathogenic} pathogenic and {counts.benign} benign variants are usable"


def passing_genes(support: pl.DataFrame, rules: Panel) -> list[str]:
    """`support` has gene, pathogenic and benign. Best supported first."""
    rows = sorted(
        support.select("gene", "pathogenic", "benign").iter_rows(),
        key=lambda row: (-min(row[1:]), -sum(row[1:]), row[0]),
    )
    return [gene for gene, p, b in rows if not shortfall(Counts(p + b, p, b), rules)]


def candidates(support: pl.DataFrame, rules: Panel) -> dict[str, int]:
    """The genes to try, in order, with their ranks."""
    others = [gene for gene in passing_genes(support, rules) if gene not in rules.anchors]
    ranked = {gene: rank for rank, gene in enumerate(others[: rules.lookups], 1)}
    return dict.fromkeys(rules.anchors, 0) | ranked


def select_panel(
    support: pl.DataFrame, usable: Callable[[str], Counts | str], rules: Panel
) -> Selection:
    """`usable` gives a gene's counts once mapped to its sequence, or why it has none."""
    ranks, passed_over, chosen = dict[str, int](), {}, []
    for gene, rank in candidates(support, rules).items():
        if len(ranks) == rules.size:
            break
        counts = usable(gene)
        if isinstance(counts, str):
            passed_over[gene] = counts
        elif reason := shortfall(counts, rules):
            passed_over[gene] = reason
        else:
            ranks[gene] = rank
            chosen.append(counts)
    pathogenic, benign = sum(c.pathogenic for c in chosen), sum(c.benign for c in chosen)
    return Selection(
        scanned=support.height,
        passing=len(passing_genes(support, rules)),
        size=len(ranks),
        members=sorted(ranks),
        ranks=ranks,
        passed_over=passed_over,
        variants=Counts(pathogenic + benign, pathogenic, benign),
    )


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
