"""Score a user's table: every row comes back, in order, with a score or the reason for none."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.grids import claim_name
from spectralbio.reference.local.folder import Reference
from spectralbio.scoring.context import Codons, source_of, with_context
from spectralbio.scoring.placement import Placed
from spectralbio.scoring.protocols import Work
from spectralbio.status import OK, Kind, Status
from spectralbio.variants import Edit, Form, Protein

_FORMS = {form: rank for rank, form in enumerate(Form)}


@dataclass(frozen=True)
class Plan:
    """What will be scored, known before any model loads. A protein's edits are grouped by form."""

    rows: Sequence[Placed]
    work: Work
    notes: Sequence[str]

    def places(self) -> pl.Series:
        """For each input row, the row of its substitution among the distinct ones."""
        pairs = ((protein, change) for protein, changes in self.work.items() for change in changes)
        index: dict[object, int] = {pair: number for number, pair in enumerate(pairs)}
        return pl.Series([index.get((r.protein, r.edit)) for r in self.rows], dtype=pl.UInt32)

    def spread(self, scores: pl.DataFrame) -> pl.DataFrame:
        """From a row per distinct substitution to a row per input row, with its name and status."""
        table = pl.DataFrame(
            [
                pl.Series("gene", [row.gene for row in self.rows], pl.String),
                pl.Series("variant", [row.variant or None for row in self.rows], pl.String),
                *scores.select(pl.all().gather(self.places())),
            ]
        )
        sources = {protein: source_of(protein) for protein in self.work}
        return with_context(
            table,
            Reference.open(),
            [sources[row.protein] if row.protein else None for row in self.rows],
            list(map(_splicing, self.rows)),
        ).with_columns(pl.Series("status", [str(row.status) for row in self.rows], pl.String))


def plan_work(rows: Sequence[Placed], notes: Sequence[str], min_substitutions: int = 1) -> Plan:
    work: dict[Protein, dict[Edit, None]] = defaultdict(dict)
    for row in rows:
        if row.protein and row.edit:
            work[row.protein][row.edit] = None
    too_few = Status(
        Kind.TOO_FEW,
        f"this protocol needs {min_substitutions} or more substitutions of a "
        "protein, and --protocol likelihood does not",
    )
    rows = [
        row._replace(status=too_few, protein=None, edit=None)
        if row.protein and len(work[row.protein]) < min_substitutions
        else row
        for row in rows
    ]
    if not any(row.status == OK for row in rows):
        reasons = _reasons(rows)
        raise SpectralBioError("; ".join([f"nothing can be scored: {reasons}", *notes[:3]]))
    enough = {p: own for p, own in work.items() if len(own) >= min_substitutions}
    by_form = {p: sorted(own, key=lambda edit: _FORMS[edit.form]) for p, own in enough.items()}
    return Plan(rows, by_form, notes)


def with_user_columns(
    ours: pl.DataFrame, theirs: pl.DataFrame, carried: pl.Series | None
) -> pl.DataFrame:
    """A column of the user's that clashes with ours gains `_input`. `carried` goes last."""
    last = [carried] if carried is not None else []
    reserved = {name.casefold() for name in (*ours.columns, *(column.name for column in last))}
    taken = reserved | {name.casefold() for name in theirs.columns}
    columns = [
        column.alias(claim_name(column.name, taken, "_input"))
        if column.name.casefold() in reserved
        else column
        for column in theirs
    ]
    return ours.hstack([*columns, *last])


def status_counts(rows: Sequence[Placed]) -> dict[str, int]:
    return dict(Counter(row.status.kind.value for row in rows).most_common())


def summary(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in Counter(counts).most_common())


def _splicing(row: Placed) -> Codons | bool | None:
    if row.near_splice_site is None and row.protein and row.edit:
        sites = (range(part.start, part.end + 1) for part in row.edit.parts)
        return row.protein.sequence, *chain.from_iterable(sites)
    return row.near_splice_site


def _reasons(rows: Sequence[Placed]) -> str:
    """The counts, and the commonest status that names a remedy."""
    statuses = Counter(row.status for row in rows)
    if len(statuses) == 1:
        return str(rows[0].status)
    advice = [
        status
        for status, _ in statuses.most_common()
        if status.detail and status.kind not in (Kind.MISMATCH, Kind.OUTSIDE)
    ]
    counts = summary(status_counts(rows))
    return f"{counts} ({advice[0]})" if advice else counts
