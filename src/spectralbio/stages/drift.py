"""The stage that compares the study's labels with the snapshot before them."""

import polars as pl

from spectralbio.analyses.cohort import main_transcripts
from spectralbio.analyses.drift import analyse_drift, classes_of, with_current_symbols
from spectralbio.params import load_params
from spectralbio.sources.classification import LABELS
from spectralbio.sources.clinvar import scan_clinvar
from spectralbio.stages import evidence
from spectralbio.stages.workspace import CLINVAR, INPUTS, PAPER_COHORT, read_cohort, write_metrics

_EXPORT_2021 = INPUTS / "clinvar/web_BRCA1_2021_all_classes.txt"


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
