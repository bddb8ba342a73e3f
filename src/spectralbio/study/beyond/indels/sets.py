"""IndeLLM's labelled indels: one file to choose and train on, and one to measure on."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from spectralbio.constants import fingerprint, stretches_of
from spectralbio.readers.indels import read_indel
from spectralbio.study.params import load_params
from spectralbio.study.workspace import INPUTS, KEY, read_tsv, write_tsv
from spectralbio.variants import LONGEST_EDIT, Edit

FOLDER = Path("data/indels")
ROWS = FOLDER / "outcomes.tsv"
VAL, TEST = "val", "test"


def indel_list(name: str) -> Path:
    return FOLDER / f"{name}.tsv"


def indel_sets() -> None:
    """Name each pair of sequences as an indel. `scored` marks those that the commands score."""
    rows = []
    for name in (VAL, TEST):
        given = pl.read_csv(INPUTS / f"indels/{name}.csv")
        for wild_type, mutant, *rest in given["wt_seq", "mut_seq", "label", "Provean"].rows():
            core = Edit(1, wild_type, mutant).trimmed()
            scored = max(len(core.reference), len(core.alternate)) <= LONGEST_EDIT
            scored &= not (core.start == 1 and wild_type.startswith("M"))
            edit = core.canonical(wild_type)
            rows.append((name, fingerprint(wild_type), str(edit), wild_type, scored, *rest))
    columns = ["set", *KEY, "sequence", "scored", "outcome", "provean"]
    table = pl.DataFrame(rows, columns, orient="row")
    table = table.with_columns(
        pl.col("outcome").cast(pl.Float64), protein=protein_numbers(table["sequence"])
    )
    table = table.filter(pl.lit(bool(load_params().training.models)))
    write_tsv(ROWS, table)
    for name in (VAL, TEST):
        own = table.filter("scored", set=name).select(*KEY, "sequence")
        write_tsv(indel_list(name), own.unique().sort(KEY))


def protein_numbers(sequences: Iterable[str]) -> pl.Series:
    """The files cut long proteins around each indel, and name them by two kinds of id. So
    sequences count as one protein if a chain of shared stretches links them."""
    parents, first_with = list[int](), dict[str, int]()

    def root(number: int) -> int:
        while parents[number] != number:
            number = parents[number]
        return number

    for number, sequence in enumerate(sequences):
        parents.append(number)
        for other in {first_with.setdefault(one, number) for one in stretches_of(sequence)}:
            parents[root(other)] = number
    return pl.Series(map(root, range(len(parents))), dtype=pl.Int64)


def listed_indels(name: str) -> Iterator[tuple[str, pl.DataFrame, list[Edit]]]:
    """Each sequence of a list, with its rows and their indels."""
    for own in read_tsv(indel_list(name)).partition_by("gene", maintain_order=True):
        sequence = own["sequence"][0]
        stated = filter(None, map(read_indel, own["variant"]))
        yield sequence, own.select(KEY), [edit.canonical(sequence) or edit for edit in stated]
