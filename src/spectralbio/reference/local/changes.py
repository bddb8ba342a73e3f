"""A DNA change's consequence as the Change that a row is judged by."""

from spectralbio.readers.changes import Change, substitution
from spectralbio.reference.local.effects import Consequence, Effect
from spectralbio.status import Kind
from spectralbio.variants import THREE_LETTER, Edit

KINDS = {
    Effect.MULTI_RESIDUE: Kind.MULTI_RESIDUE,
    Effect.INFRAME_INDEL: Kind.INDEL,
    Effect.SYNONYMOUS: Kind.SYNONYMOUS,
    Effect.STOP_GAIN: Kind.STOP_GAIN,
    Effect.STOP_LOSS: Kind.STOP_LOSS,
    Effect.START_LOSS: Kind.START_LOSS,
    Effect.FRAMESHIFT: Kind.FRAMESHIFT,
    Effect.SPLICE_SITE: Kind.SPLICE,
    Effect.INTRONIC: Kind.INTRONIC,
    Effect.UTR: Kind.UTR,
    Effect.NON_CODING: Kind.NON_CODING,
    Effect.OUTSIDE_GENES: Kind.OUTSIDE_GENES,
    Effect.NO_CHANGE: Kind.NO_VARIANT,
    Effect.REF_MISMATCH: Kind.REF_MISMATCH,
    Effect.OTHER_ASSEMBLY: Kind.OTHER_ASSEMBLY,
}
_NAMES = {letter: code.title() for code, letter in THREE_LETTER.items()} | {"U": "Sec", "*": "Ter"}


def as_change(found: Consequence, dna: str) -> Change:
    """`dna` is the change as it was written."""
    transcript, edit = found.transcript, found.edit
    if edit and found.effect is Effect.MISSENSE:
        change = substitution(str(edit), edit)
    else:
        text = protein_hgvs(edit, transcript.protein) if edit and transcript else dna
        change = Change(text, KINDS.get(found.effect, Kind.DNA), detail=found.detail)
    if transcript:
        change = change._replace(
            gene=transcript.gene,
            transcript=transcript.refseq,
            protein_id=transcript.refseq_protein or None,
            protein_length=len(transcript.protein) or None,
            is_main=transcript.is_select,
        )
    return change._replace(
        dna=dna, near_splice_site=None if found.detail else found.near_splice_site
    )


def protein_hgvs(edit: Edit, sequence: str) -> str:
    """Such as p.Phe508del, for an edit that lies as far towards the protein's end as it can."""
    start, old, new = edit
    residues = f"{sequence}*"

    def spelt(letters: str) -> str:
        return "".join(_NAMES.get(letter, "Xaa") for letter in letters)

    def span(first: int, last: int) -> str:
        return "_".join(f"{spelt(residues[at - 1])}{at}" for at in sorted({first, last}))

    if old:
        return f"p.{span(start, start + len(old) - 1)}del{'ins' if new else ''}{spelt(new)}"
    if residues[: start - 1].endswith(new):
        return f"p.{span(start - len(new), start - 1)}dup"
    return f"p.{span(start - 1, start)}ins{spelt(new)}"
