"""Turn a ClinVar file into a labelled table, ready for `audit`."""

from pathlib import Path

import polars as pl

from spectralbio.api.common import AnyPath, check_outputs
from spectralbio.constants import Cohort
from spectralbio.errors import SpectralBioError
from spectralbio.files import write_together
from spectralbio.progress import log
from spectralbio.reference.clinvar import ID_COLUMNS, scan_clinvar
from spectralbio.reference.cohort import KEPT, dropped_rows, funnel, judge_records
from spectralbio.reference.proteins import Found, Proteins
from spectralbio.report.tables import check_format, table_bytes


def cohort(
    clinvar: AnyPath,
    *,
    gene: str | None = None,
    fasta: AnyPath | None = None,
    out: AnyPath | None = None,
    min_stars: int = 0,
    start_loss: bool = False,
) -> pl.DataFrame:
    """One row per labelled missense change of a `variant_summary` file or a web export. With
    `fasta`, wild types are checked. With `out`, dropped rows go to NAME.dropped.tsv."""
    if not 0 <= min_stars <= 4:
        raise SpectralBioError(f"--min-stars runs from 0 to 4, not {min_stars}")
    rules = Cohort(min_stars=min_stars, start_loss=start_loss, count_stop_gains=False)
    paths = [Path(out), Path(out).with_suffix(".dropped.tsv")] if out else []
    check_outputs(paths, clinvar, fasta)
    if out:
        check_format(Path(out))
    proteins = Proteins(fasta, gene) if fasta else None

    found = scan_clinvar(Path(clinvar))
    wanted = (
        pl.col("gene").cast(pl.String).str.to_uppercase() == gene.upper() if gene else pl.lit(True)
    )
    records, early = found.records.filter(wanted), found.dropped.filter(wanted)
    sequences = None
    if proteins:
        named = {name: proteins.find(name) for name in records["gene"].unique()}
        sequences = {name: f.protein.sequence for name, f in named.items() if isinstance(f, Found)}
    judged = judge_records(records, sequences, rules)
    counts = funnel(early, judged, rules=rules)
    if others := found.records.height + found.dropped.height - sum(counts.values()):
        counts = {f"not named on {gene}": others} | counts
    reasons = ", ".join(f"{rows:,} {reason}" for reason, rows in counts.items())
    if not counts[KEPT]:
        raise SpectralBioError(f"{clinvar} has no labelled missense variant to keep: {reasons}")

    kept = judged.filter(reason=KEPT).select(
        "gene", "variant", "label", "stars", *ID_COLUMNS, "transcript"
    )
    if paths:
        dropped = dropped_rows(early, judged)
        write_together(
            {paths[0]: table_bytes(kept, paths[0].suffix), paths[1]: table_bytes(dropped)}
        )
    for term, rows in found.unknown_terms.items():
        log.warning("unknown classification %r in %d row(s), left unlabelled", term, rows)
    log.info("%s", reasons)
    return kept
