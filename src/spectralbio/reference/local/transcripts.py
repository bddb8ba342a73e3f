"""A MANE transcript, and the ways to number its bases.

A *place* is a genome position times the strand (1 or -1). Places rise from 5' to 3' on either
strand, so nothing else has to know about strands. An *index* counts RNA bases from 0.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise, product

from spectralbio.readers.dna import Site

NEAR_SPLICE_SITE = 3  # bases, on each side of an exon's inner edge
CODONS = dict(
    zip(
        map("".join, product("TCAG", repeat=3)),
        "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
        strict=True,
    )
)
_COMPLEMENTS = str.maketrans("ACGT", "TGCA")

Exon = tuple[int, int]  # its first and last place


@dataclass(frozen=True)
class Transcript:
    gene: str
    refseq: str
    refseq_protein: str
    ensembl: str
    ensembl_protein: str
    is_select: bool  # or else Plus Clinical
    chromosome: str
    strand: int
    exons: tuple[Exon, ...] = field(repr=False)
    coding: range  # indices, with the stop codon; empty for a non-coding transcript
    rna: str = field(repr=False)  # empty if it does not match the exons
    protein: str = field(repr=False)  # empty if there is none, or the RNA does not translate

    @property
    def ids(self) -> tuple[str, ...]:
        every = (self.refseq, self.refseq_protein, self.ensembl, self.ensembl_protein)
        return tuple(filter(None, every))

    def near_splice_site(self, position: int) -> bool:
        """Whether the codon of a 1-based `position` is near an intron."""
        start = self.coding.start + 3 * (position - 1)
        return any(
            start < edge + NEAR_SPLICE_SITE and start + 3 > edge - NEAR_SPLICE_SITE
            for edge in self._exon_indices[1:-1]
        )

    def exons_in(self, start: int, end: int) -> tuple[Exon, ...]:
        first = bisect_left(self.exons, start, key=lambda exon: exon[1])
        return self.exons[first : bisect_right(self.exons, end, key=lambda exon: exon[0])]

    def touches_intron_end(self, start: int, end: int, inside: int, outside: int = 0) -> bool:
        """Whether the places meet an intron's end: `inside` bases of it, `outside` of the exon."""
        for first, last in self.exons_in(start - inside, end + inside):
            if first != self.exons[0][0] and start < first + outside and end >= first - inside:
                return True
            if last != self.exons[-1][1] and start <= last + inside and end > last - outside:
                return True
        return False

    def index(self, place: int) -> int:
        """Of a place in an exon."""
        number = bisect_right(self.exons, place, key=lambda exon: exon[0]) - 1
        return self._exon_indices[number] + place - self.exons[number][0]

    def bases(self, start: int, end: int) -> str:
        """The bases at these places, with N outside the exons."""
        known = ""
        for first, last in self.exons_in(start, end) if self.rna else ():
            first, last = max(first, start), min(last, end)
            known = known.ljust(first - start, "N")
            known += self.rna[self.index(first) : self.index(last) + 1]
        return known.ljust(end - start + 1, "N")

    def place(self, site: Site) -> int | None:
        """None if this transcript has no such `c.` position."""
        if site.after_stop:
            index = self.coding.stop + site.base - 1
        elif site.base > len(self.coding):
            return None
        else:
            index = self.coding.start + site.base - (site.base > 0)
        # Beyond the transcript's ends, the count goes on along the genome.
        number = bisect_right(self._exon_indices, index, 1, len(self.exons)) - 1
        place = self.exons[number][0] + index - self._exon_indices[number]
        if not site.offset:
            return place
        counts_from_an_edge = any(
            place == (last if site.offset > 0 else first) and last < place + site.offset < first
            for (_, last), (first, _) in pairwise(self.exons)
        )
        return place + site.offset if counts_from_an_edge else None

    @cached_property
    def _exon_indices(self) -> list[int]:
        """Where each exon starts in the RNA, and then the RNA's length."""
        return [0, *accumulate(last - first + 1 for first, last in self.exons)]


def reverse_complement(bases: str) -> str:
    return bases.translate(_COMPLEMENTS)[::-1]


def translate_codons(bases: str, selenocysteine: bool = False) -> str:
    table = CODONS | {"TGA": "U"} if selenocysteine else CODONS
    return "".join([table.get(bases[at : at + 3], "X") for at in range(0, len(bases) - 2, 3)])
