"""Public benchmarks: AlphaMissense's ClinVar set and ProteinGym's scans."""

import hashlib
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.files import write_text
from spectralbio.reference.fasta import fasta_text
from spectralbio.study import workspace
from spectralbio.study.features.likelihoods import Scored
from spectralbio.study.inputs.authors import Authors
from spectralbio.study.params import Benchmarks, load_params
from spectralbio.study.workspace import BENCHMARKS, INPUTS, KEY, Group, substitution_list
from spectralbio.variants import Protein

_LEAST_MATCHING_SHARE = 0.95  # below this, the labels are numbered on another isoform
POSITION = pl.col("variant").str.extract(r"(\d+)").cast(pl.Int64).alias("position")
FITS = pl.col("sequence").str.slice(pl.col("position") - 1, 1) == pl.col("variant").str.head(1)
OUTCOMES = BENCHMARKS / "outcomes.tsv"
ASSAYS = "assays"


def clinical_labels(inputs: Path) -> pl.DataFrame:
    """gene, variant, position, outcome, alphamissense and ProteinGym's sequence for the gene.

    A protein change counts once, and not at all if it has both labels.
    """
    mane = pl.read_csv(inputs / "mane/MANE.GRCh38.v1.5.summary.txt.gz", separator="\t")
    named = pl.col("MSA_filename").str.extract(r"^refseq-(.+)-[NX]M_")
    sequences = (
        pl.read_csv(inputs / "proteingym/clinical_substitutions.csv")
        .join(mane.select("symbol", DMS_id="RefSeq_prot"), "DMS_id", "left", maintain_order="left")
        .select(gene=pl.coalesce(named, "symbol"), sequence="target_seq")
        .unique("gene", keep="first")
    )
    genes = mane.select(transcript=pl.col("Ensembl_nuc").str.extract(r"(\w+)"), gene="symbol")
    labels = pl.read_csv(inputs / "alphamissense/clinvar_benchmark.csv.gz").select(
        transcript=pl.col("transcript_id").str.extract(r"(\w+)"),
        variant=pl.col("protein_variant").str.extract(r":(.+)"),
        outcome="label",
        alphamissense="AlphaMissense",
    )
    return (
        labels.join(genes, "transcript", maintain_order="left")
        .filter(pl.col("outcome").n_unique().over("gene", "variant") == 1)
        .unique(["gene", "variant"], keep="first", maintain_order=True)
        .join(sequences, "gene", maintain_order="left")
        .with_columns(POSITION)
        .filter(FITS, FITS.mean().over("gene") >= _LEAST_MATCHING_SHARE)
        .drop("transcript")
    )


def assay_measurements(inputs: Path, name: str) -> pl.DataFrame:
    """variant, position, outcome (higher is more damaging) and the assay's own sequence."""
    if not (path := inputs / f"dms/{name}.csv").exists():
        raise SpectralBioError(f"the assay {name} is not pinned: add it to data/pins.tsv")
    known = pl.read_csv(inputs / "proteingym/DMS_substitutions.csv", infer_schema=False)
    sequence = pl.lit(known.filter(DMS_id=name)["target_seq"].item())
    rows = (
        pl.read_csv(path, schema_overrides={"score": pl.Float64})
        .select(variant="mutant", outcome=-pl.col("score"), sequence=sequence)
        .with_columns(POSITION)
    )
    is_single = pl.col("variant").str.contains(r"^[A-Z]\d+[A-Z]$")
    if rows.filter(~(is_single & FITS)).height:
        raise SpectralBioError(f"{path} has rows that are not single changes of its sequence")
    return rows


def published_correlations(inputs: Path) -> pl.DataFrame:
    table = pl.read_csv(inputs / "proteingym/DMS_substitutions_Spearman_DMS_level.csv")
    return table.select(name="DMS ID", esm2_650m="ESM2 (650M)", s3f_msa="S3F-MSA")


def benchmark_sets() -> None:
    """Gather the genes outside the paper's panel, and the assays."""
    settings = load_params().benchmarks
    table = pl.concat([_outside_genes(settings), _assays(settings)], how="diagonal")
    proteins = table.select("gene", "sequence").unique().sort("gene").rows()
    write_text(workspace.BENCHMARK_SEQUENCES, fasta_text(Protein(*row) for row in proteins))
    workspace.write_tsv(OUTCOMES, table.drop("sequence"))

    is_tune = pl.col("set") == "tune"
    is_short = pl.col("sequence").str.len_bytes() <= settings.masked_max_length
    digests = [hashlib.sha256(":".join(row).encode()).hexdigest() for row in table[KEY].rows()]
    drawn = pl.col("digest").rank().over("gene", "outcome") <= settings.covariance_per_class
    for name, rows in {
        Scored.UNMASKED: table,
        Scored.MASKED: table.filter((is_tune & is_short) | (pl.col("set") == ASSAYS)),
        Scored.ONE_AT_A_TIME: table.filter(pl.col("name").is_in(settings.reproduced)),
        Group.OUTSIDE: table.filter(pl.col("set") != ASSAYS),
        Group.TUNE: table.with_columns(digest=pl.Series(digests)).filter(is_tune).filter(drawn),
    }.items():
        workspace.write_substitutions(substitution_list(name, BENCHMARKS), rows)


def _outside_genes(settings: Benchmarks) -> pl.DataFrame:
    fewest = pl.min_horizontal(pl.sum("outcome"), (1 - pl.col("outcome")).sum()).over("gene")
    rows = clinical_labels(INPUTS).filter(
        fewest >= settings.min_per_class, ~pl.col("gene").is_in(list(Authors(INPUTS).ranks))
    )
    splits = pl.Series("set", list(map(split_of, rows["gene"])), pl.String)
    return rows.with_columns(splits, name="gene").sort("gene", maintain_order=True)


def _assays(settings: Benchmarks) -> pl.DataFrame:
    """Assays of one sequence share its scores, under the name of the first."""
    rows = pl.concat(
        assay_measurements(INPUTS, name).with_columns(name=pl.lit(name)) for name in settings.assays
    )
    return rows.with_columns(gene=pl.first("name").over("sequence"), set=pl.lit(ASSAYS))


def split_of(gene: str) -> str:
    return "test" if hashlib.sha256(gene.encode()).digest()[0] % 2 else "tune"
