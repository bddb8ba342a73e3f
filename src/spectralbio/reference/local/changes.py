"""A DNA change's consequence as the Change that a row is judged by."""

from spectralbio.readers.changes import Change, substitution
from spectralbio.reference.local.effects import Consequence, Effect
from spectralbio.status import Kind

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


def as_change(found: Consequence, dna: str) -> Change:
    """`dna` is the change as it was written."""
    transcript, edit = found.transcript, found.edit
    if edit and found.effect is Effect.MISSENSE:
        change = substitution(str(edit), edit)
    else:
        edit = edit.canonical(transcript.protein) if edit and transcript else None
        kind = KINDS.get(found.effect, Kind.DNA)
        change = Change(str(edit or dna), kind, edit, detail=found.detail)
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
