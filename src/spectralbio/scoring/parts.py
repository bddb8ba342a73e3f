"""Work cut into parts, each kept as a Parquet file, so that a restarted job skips those done."""

import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from spectralbio.features.cache import entry_key
from spectralbio.features.model import Model
from spectralbio.scoring.protocols import Protocol
from spectralbio.variants import RESIDUES, Protein, Substitution, saturate

FORMAT_VERSION = 1
PART_NAMES = f"part-{'[0-9a-f]' * 32}.parquet"
NAME_COLUMNS = ("gene", "record", "variant", *Substitution._fields)


class Part(NamedTuple):
    """Listed substitutions, or a range of positions that stands for all of theirs."""

    protein: Protein
    changes: tuple[Substitution, ...] | range

    def substitutions(self) -> Sequence[Substitution]:
        if not isinstance(self.changes, range):
            return self.changes
        every = saturate(self.protein.sequence, self.changes)
        return [change for change in every if change.wild_type in RESIDUES]

    @property
    def size(self) -> int:
        return len(self.changes) * (len(RESIDUES) - 1 if isinstance(self.changes, range) else 1)


@dataclass(frozen=True)
class Scorer:
    """What a worker is sent. Its model loads with the first part."""

    protocol: Protocol
    model: Model

    def files(self, folder: Path, parts: Iterable[Part]) -> dict[Path, Part]:
        method = (self.model.checkpoint.identity, self.model.precision, repr(self.protocol))
        return {
            folder / f"part-{entry_key(*method, FORMAT_VERSION, repr(part))}.parquet": part
            for part in parts
        }

    def __call__(self, part: Part) -> bytes:
        changes = part.substitutions()
        table = (
            substitution_frame(changes)
            .with_columns(
                gene=pl.lit(part.protein.name),
                record=pl.lit(part.protein.accession),
                variant=pl.concat_str(Substitution._fields),
            )
            .select(NAME_COLUMNS)
        )
        return parquet_bytes(
            table.hstack(self.protocol.features({part.protein: changes}, self.model))
        )


def listed_parts(
    protein: Protein, changes: Iterable[Substitution], protocol: Protocol
) -> list[Part]:
    blocks: dict[int, list[Substitution]] = defaultdict(list)
    for change in changes:
        blocks[change.position // protocol.sites_per_part].append(change)
    return [Part(protein, tuple(sorted(block))) for block in blocks.values()]


def saturating_parts(protein: Protein, protocol: Protocol) -> list[Part]:
    sequence, step = protein.sequence, protocol.sites_per_part
    first = 2 if sequence[0] == "M" and not protocol.scores_start_loss else 1
    sites = range(first, len(sequence) + 1)
    blocks = (sites[start : start + step] for start in range(0, len(sites), step))
    return [
        Part(protein, block) for block in blocks if any(sequence[p - 1] in RESIDUES for p in block)
    ]


def substitution_frame(changes: Sequence[Substitution]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(Substitution._fields, zip(*changes, strict=True), strict=True)))


def parquet_bytes(table: pl.DataFrame) -> bytes:
    table.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def read_part(path: Path) -> pl.DataFrame | None:
    """None if it is absent or damaged."""
    try:
        return pl.read_parquet(path.read_bytes())
    except (FileNotFoundError, pl.exceptions.PolarsError):
        return None
