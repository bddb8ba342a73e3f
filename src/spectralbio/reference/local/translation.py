"""Place a DNA change on one transcript: in an exon, at a splice site or in an intron."""

from collections.abc import Iterator

from spectralbio.readers.dna import Bases, CodingChange, GenomeChange, Operation
from spectralbio.reference.local.coding import protein_effect
from spectralbio.reference.local.effects import Consequence, Effect
from spectralbio.reference.local.transcripts import NEAR_SPLICE_SITE, Transcript, reverse_complement
from spectralbio.variants import Edit, trimmed, unversioned

_SPLICE_SITE = 2  # bases at each end of an intron
_SHOWN_BASES = 20


def on_genome(transcript: Transcript, change: GenomeChange) -> Consequence:
    if transcript.strand > 0:
        return _consequence(transcript, change.start, change.end, change.bases)
    operation, old, new = change.bases
    bases = Bases(operation, reverse_complement(old), reverse_complement(new))
    return _consequence(transcript, -change.end, -change.start, bases, is_reversed=True)


def on_cdna(transcript: Transcript, change: CodingChange) -> Consequence:
    if not transcript.coding:
        return Consequence(Effect.NON_CODING, transcript)
    start, end = transcript.place(change.start), transcript.place(change.end)
    if start is None or end is None or start > end:
        detail = f"{transcript.refseq} has no such position"
        return Consequence(Effect.BAD_POSITION, transcript, detail=detail)
    found = _consequence(transcript, start, end, change.bases)
    named = change.transcript
    if named and named != unversioned(named) and named not in transcript.ids:
        ours = next(name for name in transcript.ids if unversioned(name) == unversioned(named))
        if not found.ref_fits:
            detail = f"MANE has {ours}, not {named}, and no stated base shows that they agree"
            return Consequence(Effect.UNKNOWN_VERSION, transcript, detail=detail)
    return found


def _consequence(
    transcript: Transcript, start: int, end: int, bases: Bases, is_reversed: bool = False
) -> Consequence:
    """`start` and `end` are places, and the bases are on the transcript's strand."""
    operation, stated, _ = bases
    length = 2 if operation is Operation.INSERT else len(stated)
    if length and length != end - start + 1:
        detail = f"the positions span {end - start + 1} bases, but the change needs {length}"
        return Consequence(Effect.BAD_POSITION, transcript, detail=detail)
    known = transcript.bases(start, end) if stated else ""
    checks = [pair[0] == pair[1] for pair in zip(known, stated, strict=True) if "N" not in pair]
    if not all(checks):
        ours, theirs = (reverse_complement(b) if is_reversed else b for b in (known, stated))
        detail = f"the reference has {ours[:_SHOWN_BASES]}, not {theirs[:_SHOWN_BASES]}"
        return Consequence(Effect.REF_MISMATCH, transcript, ref_fits=False, detail=detail)
    fits = True if checks else None
    if operation is Operation.NONE or (stated and stated == bases.alternate):
        return Consequence(Effect.NO_CHANGE, transcript, ref_fits=fits)
    if operation is Operation.UNSPECIFIED:
        detail = "the new bases are not given"
        return Consequence(Effect.UNSPECIFIED, transcript, ref_fits=fits, detail=detail)
    start, end, new = _replacement(transcript, start, end, bases)
    effect, edit = _effect(transcript, start, end, new)
    near = transcript.touches_intron_end(start, end, NEAR_SPLICE_SITE, NEAR_SPLICE_SITE)
    detail = f"{transcript.refseq} does not translate" if effect is Effect.UNTRANSLATABLE else ""
    return Consequence(effect, transcript, edit, near, fits, detail)


def _replacement(
    transcript: Transcript, start: int, end: int, bases: Bases
) -> tuple[int, int, str]:
    """The fewest places that change, and their new bases. An insertion ends before it starts."""
    operation, old, new = bases
    if operation is Operation.INSERT:
        return end, start, new
    if _is_in_one_exon(transcript, start, end):
        old = transcript.bases(start, end)
    elif operation is not Operation.REPLACE or not old or "N" in old:
        return start, end, new
    if operation is Operation.DUPLICATE:
        return end + 1, end, old
    if operation is Operation.INVERT:
        new = reverse_complement(old)
    # An indel in a repeat can be written at several places. If one is in an exon, the intron is
    # whole, so that one tells what happens.
    options = [trimmed(start, old, new), *_written_in_exons(transcript, start, old, new)]
    spans = [(start, start + len(old) - 1, new) for start, old, new in options]
    return next((span for span in spans if _is_in_one_exon(transcript, *span[:2])), spans[0])


def _written_in_exons(
    transcript: Transcript, start: int, old: str, new: str
) -> Iterator[tuple[int, str, str]]:
    """The same change, moved as far as it goes into each exon that it meets from outside."""
    end = start + len(old) - 1
    for first, last in transcript.exons_in(start - 1, end + 1):
        if start < first:
            after = transcript.bases(end + 1, min(last, end + len(old) + len(new)))
            yield trimmed(start, old + after, new + after)
        if end > last:
            before = transcript.bases(max(first, start - len(old) - len(new)), start - 1)
            kept, shorter, replacement = trimmed(0, (before + old)[::-1], (before + new)[::-1])
            yield end - kept - len(shorter) + 1, shorter[::-1], replacement[::-1]


def _is_in_one_exon(transcript: Transcript, start: int, end: int) -> bool:
    """An insertion at an exon's edge is in it, since the intron stays whole."""
    exons = transcript.exons_in(start - 1, end + 1)
    return any(first <= start and end <= last for first, last in exons)


def _effect(transcript: Transcript, start: int, end: int, new: str) -> tuple[Effect, Edit | None]:
    if start > end and not new:
        return Effect.NO_CHANGE, None
    if start > transcript.exons[-1][1] or end < transcript.exons[0][0]:
        return Effect.OUTSIDE_GENES, None
    is_exonic = _is_in_one_exon(transcript, start, end)
    if not is_exonic and transcript.touches_intron_end(start, end, _SPLICE_SITE):
        return Effect.SPLICE_SITE, None
    if not (exons := transcript.exons_in(start - is_exonic, end + is_exonic)):
        return Effect.INTRONIC, None
    if not transcript.coding:
        return Effect.NON_CODING, None
    first = exons[0][0]
    index, stop = (transcript.index(first) + place - first for place in (start, end + 1))
    if stop <= transcript.coding.start or index >= transcript.coding.stop:
        return Effect.UTR, None
    if not transcript.rna:
        return Effect.UNTRANSLATABLE, None
    if not is_exonic:  # it runs off an end of the transcript
        return Effect.START_LOSS if index <= transcript.coding.start else Effect.STOP_LOSS, None
    return protein_effect(transcript, index, stop, new)
