"""Work cut into parts, each kept as a Parquet file, so that a restarted job skips those done."""

import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import polars as pl

from spectralbio.features.cache import entry_key
from spectralbio.features.model import Model
from spectralbio.reference.local.folder import Reference
from spectralbio.scoring.context import FROM_FASTA, with_context
from spectralbio.scoring.protocols import Protocol
from spectralbio.variants import RESIDUES, Edit, Protein, saturate

FORMAT_VERSION = 1
PART_NAMES = f"part-{'[0-9a-f]' * 32}.parquet"
_CHECKSUM_KEY, _CHECKSUM_MARK = "spectralbio.checksum", b"part-sha256:"
_CHECKSUM, _UNSIGNED = re.compile(_CHECKSUM_MARK + b"[0-9a-f]{64}"), _CHECKSUM_MARK + b"0" * 64
_EDIT_COLUMNS = ("wild_type", "position", "mutant")
NAME_COLUMNS = ("gene", "record", "variant", *_EDIT_COLUMNS)


class Part(NamedTuple):
    """Listed substitutions, or a range of positions that stands for all of theirs."""

    protein: Protein
    changes: tuple[Edit, ...] | range

    def substitutions(self) -> Sequence[Edit]:
        if not isinstance(self.changes, range):
            return self.changes
        every = saturate(self.protein.sequence, self.changes)
        return [change for change in every if change.reference in RESIDUES]

    @property
    def identity(self) -> str:
        """Hashed into its file's name, so the spelling is part of the stored format."""
        name, sequence, accession = self.protein.name, self.protein.sequence, self.protein.accession
        changes = repr(self.changes)
        if not isinstance(self.changes, range):
            one = "Substitution(wild_type={!r}, position={}, mutant={!r})"
            listed = [str(e) if e.others else one.format(*_spelt(e)) for e in self.changes]
            changes = f"({', '.join(listed)}{',' * (len(listed) == 1)})"
        return f"Part(protein=Protein({name=}, {sequence=}, {accession=}), changes={changes})"

    @property
    def size(self) -> int:
        return len(self.changes) * (len(RESIDUES) - 1 if isinstance(self.changes, range) else 1)


@dataclass(frozen=True)
class Scorer:
    """What a worker is sent. Its model loads with the first part."""

    protocol: Protocol
    model: Model
    reference: Reference = field(default_factory=Reference.open)

    def files(self, folder: Path, parts: Iterable[Part]) -> dict[Path, Part]:
        method = [self.model.checkpoint.identity, self.model.precision, repr(self.protocol)]
        if self.reference.parts:  # without one, parts keep the names that they were released with
            method.append(self.reference.label)
        return {
            folder / f"part-{entry_key(*method, FORMAT_VERSION, part.identity)}.parquet": part
            for part in parts
        }

    def finished(self, stored: pl.DataFrame, part: Part) -> pl.DataFrame:
        """A protein's table, from that of all its parts, of which `part` is one. Listed
        substitutions get their context later, since it depends on the rows that list them."""
        table = self.protocol.scaled(stored)
        if not isinstance(part.changes, range):
            return table
        codons = [(part.protein.sequence, position) for position in table["position"]]
        return with_context(table, self.reference, [FROM_FASTA] * table.height, codons)

    def __call__(self, part: Part) -> bytes:
        changes = part.substitutions()
        table = (
            substitution_frame(changes)
            .with_columns(
                gene=pl.lit(part.protein.name),
                record=pl.lit(part.protein.accession),
                variant=pl.Series(map(str, changes), dtype=pl.String),
            )
            .select(NAME_COLUMNS)
        )
        return parquet_bytes(
            table.hstack(self.protocol.features({part.protein: changes}, self.model))
        )


def listed_parts(protein: Protein, changes: Iterable[Edit], protocol: Protocol) -> list[Part]:
    blocks: dict[int, list[Edit]] = defaultdict(list)
    for change in changes:
        blocks[change.start // protocol.sites_per_part].append(change)
    return [Part(protein, tuple(sorted(block, key=_spelt))) for block in blocks.values()]


def saturating_parts(protein: Protein, protocol: Protocol) -> list[Part]:
    sequence, step = protein.sequence, protocol.sites_per_part
    first = 2 if sequence[0] == "M" and not protocol.scores_start_loss else 1
    sites = range(first, len(sequence) + 1)
    blocks = (sites[start : start + step] for start in range(0, len(sites), step))
    return [
        Part(protein, block) for block in blocks if any(sequence[p - 1] in RESIDUES for p in block)
    ]


def substitution_frame(changes: Sequence[Edit]) -> pl.DataFrame:
    columns = zip(*map(_spelt, changes), strict=True)
    return pl.DataFrame(dict(zip(_EDIT_COLUMNS, columns, strict=True)))


def _spelt(edit: Edit) -> tuple[str, int, str]:
    return edit.reference, edit.start, edit.alternate


def parquet_bytes(table: pl.DataFrame) -> bytes:
    """Plain Parquet, whose metadata holds a checksum of the file as it is with zeros there."""
    table.write_parquet(buffer := io.BytesIO(), metadata={_CHECKSUM_KEY: _UNSIGNED.decode()})
    return _signed(buffer.getvalue())


def read_part(path: Path) -> pl.DataFrame | None:
    """None if it is absent or damaged. The parts of version 0.1.0 have no checksum."""
    try:
        content = path.read_bytes()
        if _CHECKSUM_KEY.encode() in content or _CHECKSUM.search(content):
            unsigned, places = _CHECKSUM.subn(_UNSIGNED, content)
            if not places or _signed(unsigned) != content:
                return None
        return pl.read_parquet(content)
    except FileNotFoundError, pl.exceptions.PolarsError, pl.exceptions.PanicException:
        return None


def _signed(unsigned: bytes) -> bytes:
    checksum = _CHECKSUM_MARK + hashlib.sha256(unsigned).hexdigest().encode()
    return unsigned.replace(_UNSIGNED, checksum)
