"""Which of a VCF record's annotations belong to which of its alternate alleles."""

from collections.abc import Sequence

from spectralbio.readers.annotations import Annotation


def by_allele(
    notes: Sequence[Annotation], position: str, reference: str, alternates: Sequence[str]
) -> list[list[Annotation]]:
    """Even a lone allele must be named, since splitting a record copies all its annotations."""
    reference, alternates = reference.upper(), [allele.upper() for allele in alternates]
    ways = [_spellings(position, reference, allele) for allele in alternates]
    if _numbers_hold(notes, ways):
        numbers = map(str, range(1, len(alternates) + 1))
        return [[note for note in notes if note.allele_number == number] for number in numbers]
    written = {part for note in notes for part in note.allele.upper().split("+")}
    # An annotator spells all of a record's alleles in one way.
    spelt = max(zip(*ways, strict=True), key=lambda way: len(written.intersection(way)))

    def belongs(note: Annotation, allele: str) -> bool:
        if note.allele:
            return allele in note.allele.upper().split("+")
        says_nothing_of_it = not (note.change or note.amino_acids)
        return says_nothing_of_it or (len(alternates) == 1 and not note.allele_number)

    return [[note for note in notes if belongs(note, allele)] for allele in spelt]


def _spellings(position: str, reference: str, allele: str) -> tuple[str, ...]:
    """In full; without a shared first base, as VEP does beside an indel; without all that is
    shared, as its --minimal does; and as bcftools writes it."""
    start = _shared_start(reference, allele)
    end = _shared_start(reference[start:][::-1], allele[start:][::-1])
    return (
        allele,
        (allele[1:] or "-") if start else allele,
        allele[start : len(allele) - end] or "-",
        f"{position}{reference}>{allele}",
    )


def _shared_start(one: str, other: str) -> int:
    shortest = min(len(one), len(other))
    return next((i for i in range(shortest) if one[i] != other[i]), shortest)


def _numbers_hold(notes: Sequence[Annotation], ways: Sequence[tuple[str, ...]]) -> bool:
    """VEP's ALLELE_NUM is the sure link, until the record is split or loses an allele."""
    numbered = {str(number): own for number, own in enumerate(ways, 1)}
    return all(
        note.allele_number in numbered
        and note.allele.upper() in ("", *numbered[note.allele_number])
        for note in notes
    )
