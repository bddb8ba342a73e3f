"""What a change of a coding transcript's RNA does to its protein."""

import math

from spectralbio.reference.local.effects import Effect
from spectralbio.reference.local.transcripts import Transcript, translate_codons
from spectralbio.variants import Edit, trimmed


def protein_effect(
    transcript: Transcript, start: int, stop: int, bases: str
) -> tuple[Effect, Edit | None]:
    """The RNA's bases from index `start` up to `stop` become `bases`."""
    rna, coding = transcript.rna, transcript.coding
    changed = rna[:start] + bases + rna[stop:]
    # Whole ends are compared, since an indel in a repeat can be written on either side of an edge.
    if changed.endswith(rna[coding.start :]) or changed.startswith(rna[: coding.stop]):
        return Effect.UTR, None
    if not transcript.protein:
        return Effect.UNTRANSLATABLE, None
    growth = len(changed) - len(rna)
    first_codon = slice(coding.start, coding.start + 3)
    start_moved = growth and not changed.startswith(rna[: coding.start])
    if start_moved or changed[first_codon] not in (rna[first_codon], "ATG"):
        return Effect.START_LOSS, None

    # Codons are counted from 0, and the first is known to be kept.
    first = max((start - coding.start) // 3, 1)
    old = f"{transcript.protein}*"[first:]
    following = changed[coding.start + 3 * first :]
    if growth % 3 or (growth and stop > coding.stop):
        return _effect_of_new_ending(old, following, bool(growth % 3)), None
    # A deletion that is written from inside the first codon still removes whole later ones.
    touched = min(max(math.ceil((stop - coding.start) / 3) - first, -growth // 3, 0), len(old))
    new = translate_codons(following[: max(3 * touched + growth, 0)], "U" in old[:touched])
    return _effect_in_frame(first + 1, old, touched, new)


def _effect_of_new_ending(old: str, bases: str, is_shifted: bool) -> Effect:
    """As in HGVS, the first residue that differs names the change."""
    for number, was in enumerate(old):
        now = translate_codons(bases[3 * number : 3 * number + 3], was == "U")
        if now == was:
            continue
        if now == "*":
            return Effect.STOP_GAIN
        return Effect.FRAMESHIFT if is_shifted and was != "*" else Effect.STOP_LOSS
    return Effect.SYNONYMOUS


def _effect_in_frame(position: int, old: str, touched: int, new: str) -> tuple[Effect, Edit | None]:
    """The first `touched` residues of `old`, which runs from `position` to the stop, change."""
    new += old[touched:]
    if new.startswith(old):
        return Effect.SYNONYMOUS, None
    if "*" in new[:-1]:
        return Effect.STOP_GAIN, None
    if not new.endswith("*"):
        return Effect.STOP_LOSS, None
    edit = Edit(*trimmed(position, old, new))
    if len(old) != len(new):
        return Effect.INFRAME_INDEL, edit
    return Effect.MISSENSE if len(edit.reference) == 1 else Effect.MULTI_RESIDUE, edit
