"""Time the support scan of a generated variant_summary beside a chunked pandas reader."""

import gzip
import io
import resource
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
import typer
from engine import in_new_process

from spectralbio.reference.clinvar import scan_clinvar
from spectralbio.reference.cohort import count_support
from spectralbio.study.params import load_params
from spectralbio.variants import THREE_LETTER

Support = dict[tuple[str, bool], int]
CODES = [code.title() for code in THREE_LETTER]
PATHOGENIC = ["Pathogenic", "Likely pathogenic", "Pathogenic/Likely pathogenic"]
BENIGN = ["Benign", "Likely benign", "Benign/Likely benign"]
OTHER = ["Uncertain significance"] * 7 + ["Conflicting classifications of pathogenicity", "-"]
REVIEWS = ["criteria provided, single submitter"] * 3 + ["no assertion criteria provided"]
BLOCK = 100_000


def made_up_rows(first: int, rng: np.random.Generator) -> pl.DataFrame:
    """Each variant on two assemblies, in 43 columns; about half are missense."""

    def pick(options: list[str]) -> pl.Expr:
        return pl.lit(pl.Series(options).gather(rng.integers(0, len(options), BLOCK)))

    def number(below: int) -> pl.Expr:
        return pl.lit(pl.Series(rng.integers(2, below, BLOCK)))

    serial = pl.int_range(first, first + BLOCK)
    gene = pl.lit(pl.Series((rng.random(BLOCK // 20) ** 2 * 19_000).astype(int).repeat(20)))
    site, start = number(3000), gene * 10_000 + number(9999)
    protein = pl.format(" (p.{}{}{})", pick(CODES), site, pick([*CODES, "Ter", *["="] * 7]))
    columns = {
        "#AlleleID": serial,
        "Type": pick(["single nucleotide variant"] * 11 + ["Deletion"]),
        "Name": pl.format(
            "NM_{}.4(GENE{}):c.{}G>A{}",
            *(gene, gene, site * 3, pl.when(number(10) < 8).then(protein).otherwise(pl.lit(""))),
        ),
        "GeneID": gene,
        "GeneSymbol": pl.format("GENE{}", gene),
        "HGNC_ID": pl.format("HGNC:{}", gene),
        "ClinicalSignificance": pick(PATHOGENIC + BENIGN + OTHER),
        "LastEvaluated": pl.format("Feb {}, 20{}", number(28), number(26)),
        "RS# (dbSNP)": number(2_000_000_000),
        "RCVaccession": pl.format("RCV00{}|RCV00{}", number(9_000_000), number(9_000_000)),
        "PhenotypeIDS": pl.format("MONDO:MONDO:00{},MedGen:C{},OMIM:6{}|MedGen:C36", *[gene] * 3),
        "PhenotypeList": pl.format("Hereditary disorder of gene {}, type 1|not provided", gene),
        "OriginSimple": pick(["germline"] * 30 + ["somatic", "unknown"]),
        "ChromosomeAccession": pl.format("NC_0000{}.11", gene % 23),
        "Start": start,
        "Stop": start,
        "ReviewStatus": pick(REVIEWS),
        "OtherIDs": pl.format("ClinGen:CA{}", number(400_000_000)),
        "VariationID": serial,
        "PositionVCF": start,
        "SCVsForAggregateGermlineClassification": pl.format("SCV00{}", number(9_000_000)),
    }
    rows = pl.select(**columns, **{f"Unused{n}": pl.lit("na") for n in range(42 - len(columns))})
    both = pl.concat(rows.with_columns(Assembly=pl.lit(name)) for name in ("GRCh37", "GRCh38"))
    return both.sort("#AlleleID")


def generate(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    with gzip.open(path, "wb", compresslevel=1) as stream:
        for first in range(0, rows // 2, BLOCK):
            text = io.BytesIO()
            made_up_rows(first, rng).write_csv(text, separator="\t", include_header=not first)
            stream.write(text.getvalue())


def ours(path: Path) -> Support:
    counts = count_support(scan_clinvar(path).records, load_params().cohort)
    return {
        (gene, label): n
        for gene, *ns in counts.rows()
        for label, n in zip((True, False), ns, strict=True)
        if n
    }


def chunked_pandas(path: Path) -> Support:
    import pandas as pd

    code, counts = "|".join(CODES), Counter[tuple[str, bool]]()
    columns = ["Type", "Name", "GeneSymbol", "ClinicalSignificance", "OriginSimple", "Assembly"]
    for rows in pd.read_csv(path, sep="\t", usecols=columns, dtype=str, chunksize=250_000):
        rows = rows[
            (rows.Assembly == "GRCh38")
            & (rows.Type == "single nucleotide variant")
            & (rows.OriginSimple == "germline")
            & rows.ClinicalSignificance.isin(PATHOGENIC + BENIGN)
        ]
        change = rows.Name.str.extract(rf"\(p\.({code})\d+({code})\)")
        rows = rows[change[0].notna() & (change[0] != change[1])]
        counts.update(zip(rows.GeneSymbol, rows.ClinicalSignificance.isin(PATHOGENIC), strict=True))
    return dict(counts)


def measured(reader: Callable[[Path], Support], path: Path) -> tuple[Support, float, float]:
    started = time.perf_counter()
    counts = reader(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return counts, time.perf_counter() - started, peak / 1e6


def main(folder: Path, rows: list[int] = [1_000_000, 9_000_000]) -> None:  # noqa: B006
    """Target for 9 million rows: 90 s and 2 GB on 2 cores. FOLDER keeps the generated files."""
    for count in rows:
        path, results = folder / f"variant_summary_{count}.txt.gz", []
        if not path.exists():
            in_new_process(generate, path, count)
        for reader in (ours, chunked_pandas):
            counts, seconds, gigabytes = in_new_process(measured, reader, path)
            results.append(counts)
            size = f"{count:,} rows, {path.stat().st_size / 1e6:.0f} MB"
            print(f"{size}: {reader.__name__:14} {seconds:5.1f} s {gigabytes:.2f} GB")
        if results[0] != results[1]:
            raise SystemExit("the two readers disagree")


if __name__ == "__main__":
    typer.run(main)
