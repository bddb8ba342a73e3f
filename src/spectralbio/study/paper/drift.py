"""What changed between two ClinVar snapshots, and how well are the newly classified scored?"""

from dataclasses import dataclass

import polars as pl

from spectralbio.constants import Statistics
from spectralbio.readers.classification import BENIGN, LABELS, PATHOGENIC, UNLABELLED
from spectralbio.reference.clinvar import scan_clinvar
from spectralbio.reference.cohort import main_transcripts
from spectralbio.study.inputs import evidence
from spectralbio.study.params import load_params
from spectralbio.study.scores import Subset, by_gene, judge_subset, pair
from spectralbio.study.workspace import CLINVAR, INPUTS, PAPER_COHORT, read_cohort, write_metrics

_LABELLED = [PATHOGENIC, BENIGN]
_EXPORT_2021 = INPUTS / "clinvar/web_BRCA1_2021_all_classes.txt"


@dataclass(frozen=True)
class GeneDrift:
    """Counts of protein changes that are labelled in at least one of the snapshots."""

    unchanged: int
    added: int  # absent before
    withdrawn: int  # absent now
    reclassified: dict[str, int]  # every move between classes; the next three divide them up
    gained_label: int
    lost_label: int
    changed_sides: int  # between pathogenic and benign
    newly_classified: Subset  # in today's cohort, and without a label before


def classes_of(records: pl.DataFrame) -> pl.DataFrame:
    """gene, variant and class. Records that disagree on a protein change leave it unlabelled."""
    labelled = pl.col("class").filter(pl.col("class").is_in(_LABELLED))
    return (
        records.with_columns(pl.col("gene", "class").cast(pl.String))
        .filter(pl.col("mutant") != "*")
        .group_by("gene", variant=pl.concat_str("wild_type", "position", "mutant"))
        .agg(pl.when(labelled.n_unique() == 1).then(labelled.first()).otherwise(pl.lit(UNLABELLED)))
    )


def with_current_symbols(earlier: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
    """Rename the earlier records' genes, through their NCBI ids, as the later ones are named."""
    before, now = (
        dict(t.select("gene_id", pl.col("gene").cast(pl.String)).drop_nulls().unique().iter_rows())
        for t in (earlier, later)
    )
    renamed = {symbol: now[gene_id] for gene_id, symbol in before.items() if gene_id in now}
    return earlier.with_columns(pl.col("gene").cast(pl.String).replace(renamed))


def analyse_drift(
    earlier: pl.DataFrame,
    later: pl.DataFrame,
    scored: pl.DataFrame,
    alpha: float,
    settings: Statistics,
) -> dict[str, GeneDrift]:
    """`earlier` and `later` come from `classes_of`; `scored` is today's cohort with features."""
    both = earlier.join(later, ["gene", "variant"], "full", suffix="_now", coalesce=True)
    before, now = pl.col("class"), pl.col("class_now")
    both = both.filter(before.is_in(_LABELLED) | now.is_in(_LABELLED))
    drift = {}
    for gene, rows in by_gene(scored).items():
        changes = both.filter(gene=gene)
        moved = changes.filter(before != now)
        moves = moved.select(pl.concat_str(before, now, separator=" to "))
        fresh = rows.with_columns(pair=pair(rows, alpha)).join(
            changes.filter(before.is_in(_LABELLED)), "variant", "anti", maintain_order="left"
        )
        drift[gene] = GeneDrift(
            unchanged=changes.filter(before == now).height,
            added=changes["class"].null_count(),
            withdrawn=changes["class_now"].null_count(),
            reclassified=dict(sorted(moves.to_series().value_counts().iter_rows())),
            gained_label=moved.filter(before == UNLABELLED).height,
            lost_label=moved.filter(now == UNLABELLED).height,
            changed_sides=moved.filter(before != UNLABELLED, now != UNLABELLED).height,
            newly_classified=judge_subset(fresh, settings),
        )
    return drift


def drift() -> None:
    """The last two months; the paper's extract and one month; or a 2021 export and the paper's."""
    params = load_params()
    study, paper = evidence.recomputed(params.score.layers), read_cohort(PAPER_COHORT)
    names = ["web export of July 2021", "paper's extract", *params.clinvar.months][-2:]
    scans = [
        pl.read_parquet(CLINVAR / month / "scan/records.parquet")
        for month in params.clinvar.months[-2:]
    ]
    words = pl.col("label").replace_strict({label: word for word, label in LABELS.items()})
    paper_classes = paper.variants.select("gene", "variant", words.alias("class"))

    # A protein change can be compared only where both sides number it alike.
    if len(scans) == 2:
        scans[0] = with_current_symbols(*scans)
        earlier, later = (_classes(records, study.panel) for records in scans)
        first, second = map(main_transcripts, scans)
        comparable = set(first.join(second, ["gene", "main_transcript"])["gene"])
    elif scans:
        earlier, later = paper_classes, _classes(scans[0], study.panel)
        comparable = {
            gene for gene, _ in paper.facts.sequences.items() & study.facts.sequences.items()
        }
    else:
        earlier, later = _classes(scan_clinvar(_EXPORT_2021).records, study.panel), paper_classes
        comparable = set(earlier["gene"])

    rows = study.panel.filter(pl.col("gene").is_in(sorted(comparable)))
    result = {
        "earlier": names[0],
        "later": names[1],
        "genes": analyse_drift(earlier, later, rows, params.score.alpha, params.statistics),
        "not_compared": [gene for gene in study.facts.ranks if gene not in comparable],
    }
    write_metrics("drift", {"recomputed": result})


def _classes(records: pl.DataFrame, panel: pl.DataFrame) -> pl.DataFrame:
    own = records.filter(pl.col("gene").is_in(panel["gene"].unique().to_list()))
    own = own.with_columns(pl.col("gene", "transcript").cast(pl.String))
    main = main_transcripts(own).rename({"main_transcript": "transcript"})
    return classes_of(own.join(main, ["gene", "transcript"]))
