"""Which variants train the calibrated score, and which are kept to judge it."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from spectralbio.files import write_text
from spectralbio.reference.fasta import Fasta, fasta_text
from spectralbio.study import workspace
from spectralbio.study.inputs.benchmarks import ASSAYS, FITS, OUTCOMES, POSITION, clinical_labels
from spectralbio.study.params import Training, load_params
from spectralbio.study.workspace import INPUTS, read_tsv
from spectralbio.variants import RESIDUES, Edit, Protein, parse_substitution

HOMOLOG_PINS = Path("data/homolog_pins.tsv")
FOLDER = Path("data/training")
ROWS = FOLDER / "outcomes.tsv"
SEQUENCES = FOLDER / "sequences.fasta"
TRAIN, HELD_OUT = "train", "held_out"  # the two lists of substitutions, each with its own features
_COLUMNS = ("set", "name", "symbol", "sequence", "variant", "position", "outcome", "alphamissense")


def training_sets() -> None:
    """Gather the training genes, and the test genes, the panel, the scans and humsavar."""
    params = load_params()
    settings, benchmarks = params.training, _benchmarks(params.training)
    judged = pl.concat([benchmarks.filter(pl.col("set") != "tune"), _panel()], how="diagonal")
    train = _training_genes(benchmarks, judged, settings)
    humsavar = _humsavar().pipe(_apart_from, train)
    parts = [train, _unlabelled(train, settings), judged, humsavar]
    table = pl.concat(parts, how="diagonal_relaxed").select(_COLUMNS)
    # A gene can come on several sequences, so each is named for its content. A list of
    # substitutions then fixes its sequences too.
    names = {one: hashlib.sha256(one.encode()).hexdigest()[:6] for one in set(table["sequence"])}
    table = table.with_columns(gene=pl.col("symbol") + "." + pl.col("sequence").replace(names))
    table = table.filter(pl.lit(bool(settings.models)))

    proteins = table.select("gene", "sequence").unique().sort("gene").rows()
    write_text(SEQUENCES, fasta_text(Protein(*row) for row in proteins))
    workspace.write_tsv(ROWS, table.drop("sequence"))
    is_train = pl.col("set") == TRAIN
    for name, rows in {TRAIN: table.filter(is_train), HELD_OUT: table.filter(~is_train)}.items():
        workspace.write_substitutions(workspace.substitution_list(name, FOLDER), rows)


def listed_proteins(name: str) -> Iterator[tuple[Protein, pl.DataFrame, list[Edit]]]:
    """Each protein of a list, with its rows and their substitutions."""
    rows = read_tsv(workspace.substitution_list(name, FOLDER))
    proteins = {one.name: one for one in Fasta(SEQUENCES).every()} if rows.height else {}
    for own in rows.partition_by("gene", maintain_order=True):
        yield proteins[own["gene"][0]], own, list(map(parse_substitution, own["variant"]))


def symbol_of(protein: Protein) -> str:
    return protein.name.rpartition(".")[0]


def _benchmarks(settings: Training) -> pl.DataFrame:
    sequences = {one.name: one.sequence for one in Fasta(workspace.BENCHMARK_SEQUENCES).every()}
    of_assay = pl.col("gene").str.extract("^([^_]+)").replace(settings.assay_genes)
    return read_tsv(OUTCOMES).with_columns(
        sequence=pl.col("gene").replace_strict(sequences),
        symbol=pl.when(set=ASSAYS).then(of_assay).otherwise("gene"),
    )


def _panel() -> pl.DataFrame:
    cohort = workspace.read_cohort(workspace.PAPER_COHORT)
    return cohort.variants.select(
        "variant",
        "position",
        set=pl.lit("panel"),
        name="gene",
        symbol="gene",
        sequence=pl.col("gene").replace_strict(cohort.facts.sequences),
        outcome=pl.col("label").cast(pl.Float64),
    )


def _training_genes(
    benchmarks: pl.DataFrame, judged: pl.DataFrame, settings: Training
) -> pl.DataFrame:
    fewest = pl.min_horizontal(pl.sum("outcome"), (1 - pl.col("outcome")).sum()).over("gene")
    is_tune = pl.col("gene").is_in(benchmarks.filter(set="tune")["gene"].to_list())
    has_mammals = pl.col("gene").is_in(read_tsv(HOMOLOG_PINS)["gene"].drop_nulls().to_list())
    return (
        clinical_labels(INPUTS)
        .filter(is_tune | (has_mammals & (fewest >= settings.min_per_class)))
        .filter(pl.col("position") > 1)  # the commands do not score a lost start
        .with_columns(set=pl.lit(TRAIN), name="gene", symbol="gene")
        .pipe(_apart_from, judged)
        .sort("gene", maintain_order=True)
    )


def _apart_from(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Some genes, such as the three for calmodulin, share one protein."""
    return rows.filter(
        ~pl.col(c).is_in(others[c].unique().to_list()) for c in ("symbol", "sequence")
    )


def _unlabelled(train: pl.DataFrame, settings: Training) -> pl.DataFrame:
    rows = []
    for symbol, sequence in train.select("symbol", "sequence").unique(maintain_order=True).rows():
        rng = np.random.default_rng(list(symbol.encode()))
        sites = [site for site, own in enumerate(sequence, 1) if site > 1 and own in RESIDUES]
        for site in rng.choice(sites, settings.unlabelled_per_gene).tolist():
            mutant = rng.choice(list(RESIDUES.replace(sequence[site - 1], "")))
            rows.append(
                (TRAIN, symbol, symbol, sequence, f"{sequence[site - 1]}{site}{mutant}", site)
            )
    return pl.DataFrame(rows, _COLUMNS[:6], orient="row")


def _humsavar() -> pl.DataFrame:
    """The variants whose RefSeq protein ProteinGym has."""
    sequences = pl.read_csv(INPUTS / "proteingym/clinical_substitutions.csv")
    return (
        pl.read_csv(INPUTS / "humsavar/added_2021_2025.csv", infer_schema=False)
        .join(sequences, left_on="RefSeq Protein ID", right_on="DMS_id", maintain_order="left")
        .select(
            set=pl.lit("humsavar"),
            name="Main gene name",
            symbol="Main gene name",
            sequence="target_seq",
            variant="Variant",
            outcome=(pl.col("BinaryClinicalSignificance") == "P").cast(pl.Float64),
        )
        .with_columns(POSITION)
        .filter(FITS, pl.col("variant").str.tail(1).is_in(list(RESIDUES)))
        .filter(pl.col("outcome").n_unique().over("symbol", "variant") == 1)
        .unique(["symbol", "variant"], keep="first", maintain_order=True)
    )
