"""DNA changes as people and VCFs write them, and the signs of the genome assembly they are on."""

import math
import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from spectralbio.variants import TRANSCRIPT

GRCH38, GRCH37, OTHER_ASSEMBLY = "GRCh38", "GRCh37", "another assembly"
CHROMOSOMES = (*map(str, range(1, 23)), "X", "Y")
NO_ALLELE = (".", "*", "<*>", "<NON_REF>", "<X>")

# In the order of CHROMOSOMES. Each of GRCh37's accessions is one version earlier.
_GRCH38_VERSIONS = (
    *(11, 12, 12, 12, 10, 12, 14, 11, 12, 11, 10, 12),
    *(11, 9, 10, 10, 11, 10, 10, 11, 9, 11, 11, 10),
)
_GRCH37_LENGTHS = (
    *(249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022),
    *(141213431, 135534747, 135006516, 133851895, 115169878, 107349540, 102531392, 90354753),
    *(81195210, 78077248, 59128983, 63025520, 48129895, 51304566, 155270560, 59373566),
)
_ASSEMBLY_NAMES = {
    GRCH37: re.compile(r"GRCH37|HG19|(?<![A-Z\d])B37|HS37|G1K_V37|ASSEMBLY19", re.I),
    GRCH38: re.compile(r"GRCH38|HG38|(?<![A-Z\d])B38|HS38|ASSEMBLY38", re.I),
    OTHER_ASSEMBLY: re.compile(r"HG18|NCBI36|CHM13|GRCM3\d", re.I),
}
# How often REF is wrong by a slip, and how often on the wrong assembly; and the prior odds.
_SLIP, _CHANCE_MISMATCH, _ODDS_OF_GRCH38 = 0.02, 0.75, 4

_ACCESSION = re.compile(r"NC_0000(0[1-9]|1\d|2[0-4])(?:\.(\d+))?")
_ASSEMBLY_TAG = re.compile(r"[ :_(\[-]*(?<![A-Z])(GRCH3[78](\.P\d+)?|HG(18|19|38))[)\]]?")
_NUMBER = r"\d{1,9}"
_SITE = rf"[-*]?{_NUMBER}(?:[-+]{_NUMBER})?"
_EDIT = r"[ACGTN]* ?[>/] ?[ACGTN]+|DEL\w*|DUP\w*|INS\w+|INV\w*|[ACGT]*="
_PROTEIN_PART = r"(?:[ :;,/|(]+P\.[^ ;,]*)?"
_CODING = re.compile(
    rf"(?:(?P<names>.*?)[ :(]+)?C\. ?(?:(?P<start>{_SITE})(?:_(?P<end>{_SITE}))? ?(?P<edit>{_EDIT})"
    rf"|(?P<ref>[ACGT])(?P<site>{_NUMBER})(?P<alt>[ACGT]))\)?{_PROTEIN_PART}"
)
_CHROMOSOME = r"(?P<chromosome>(?:CHR)?(?:\d\d?|[XY]|MT?)|N[CGTW]_\d+(?:\.\d+)?)"
_GENOMIC = re.compile(
    rf"{_CHROMOSOME}[ :]+(?:[GM]\. ?)?(?P<start>{_NUMBER})(?:_(?P<end>{_NUMBER}))?[ :]?"
    rf"(?P<edit>{_EDIT}){_PROTEIN_PART}"
)
_SPDI = re.compile(rf"(NC_\d+\.\d+):({_NUMBER}):([ACGT]*):([ACGT]*)")
_FOUR_FIELDS = re.compile(
    rf"{_CHROMOSOME}[-:_ ](?P<start>{_NUMBER})[-:_ ](?P<ref>[ACGTN]+|-)[-:_ />](?P<alt>\S+)"
)
_BASES = re.compile("[ACGTN]*")
_SYMBOLIC = re.compile(r"<[\w:]+>|.*[\[\]].*|\.[ACGTN]+|[ACGTN]+\.")


class Operation(Enum):
    REPLACE = auto()  # substitutions, deletions and delins
    INSERT = auto()  # between `start` and `end`, which are neighbours
    DUPLICATE = auto()
    INVERT = auto()
    NONE = auto()  # `=`, or a VCF's `*` or `.`
    UNSPECIFIED = auto()  # the new bases are not given, as in `<DEL>` or `ins12`


class Bases(NamedTuple):
    operation: Operation
    reference: str = ""  # empty if not stated
    alternate: str = ""


class Site(NamedTuple):
    """A `c.` position: `-14` is Site(-14), `93+1` is Site(93, 1), `*6` is Site(6, 0, True)."""

    base: int
    offset: int = 0
    after_stop: bool = False


class CodingChange(NamedTuple):
    start: Site
    end: Site
    bases: Bases
    gene: str | None = None
    transcript: str | None = None


class GenomeChange(NamedTuple):
    """Positions are 1-based and inclusive; bases are the forward strand's."""

    chromosome: str
    start: int
    end: int
    bases: Bases
    assembly: str | None = None  # if the text names one


def parse_dna(text: str) -> CodingChange | GenomeChange | None:
    """Read `BRCA1:c.5095C>T`, `chr17:g.43063931G>A`, `17-43063931-G-A` and their like."""
    text = " ".join(text.upper().split())
    untagged = _ASSEMBLY_TAG.sub("", text).lstrip(" :_-")
    if coding := _CODING.fullmatch(untagged):
        return _coding_change(coding)
    change = _genome_change(re.sub(r"(?<=\d),(?=\d{3})", "", untagged))
    return change and change._replace(assembly=change.assembly or assembly_named(text))


def parse_allele(chromosome: str, position: int | str, ref: str, alt: str) -> GenomeChange | None:
    """One allele of a VCF or a table. As in a MAF, a `ref` of `-` inserts after `position`."""
    ref, alt, digits = ref.strip().upper(), alt.strip().upper(), str(position).strip()
    if not (re.fullmatch(_NUMBER, digits) and int(digits) and chromosome.strip() and ref and alt):
        return None
    start, ref, alt = int(digits), "" if ref == "-" else ref, "" if alt == "-" else alt
    if not (_BASES.fullmatch(ref) and (ref or alt)):
        return None
    if alt in NO_ALLELE:
        bases = Bases(Operation.NONE, ref)
    elif _BASES.fullmatch(alt):
        bases = _with_new_bases(Operation.REPLACE if ref else Operation.INSERT, ref, alt)
    elif _SYMBOLIC.fullmatch(alt):
        bases = Bases(Operation.UNSPECIFIED, ref)
    else:
        return None
    name, assembly = parse_chromosome(chromosome)
    return GenomeChange(name, start, start + len(ref) - 1 if ref else start + 1, bases, assembly)


@lru_cache(maxsize=4096)
def parse_chromosome(text: str) -> tuple[str, str | None]:
    """The plain name, such as `17`, and the assembly if an accession's version tells it."""
    name = text.strip().upper().removeprefix("CHR")
    if not (accession := _ACCESSION.fullmatch(name)):
        return {"23": "X", "24": "Y", "M": "MT"}.get(name, name), None
    index = int(accession[1]) - 1
    if not accession[2]:
        return CHROMOSOMES[index], None
    versions_behind = _GRCH38_VERSIONS[index] - int(accession[2])
    return CHROMOSOMES[index], {0: GRCH38, 1: GRCH37}.get(versions_behind, OTHER_ASSEMBLY)


def assembly_named(text: str) -> str | None:
    """The one assembly that a text names, as in a MAF's `NCBI_Build`."""
    named = [name for name, pattern in _ASSEMBLY_NAMES.items() if pattern.search(text)]
    return named[0] if len(named) == 1 else None


def assembly_of_header(lines: Iterable[str]) -> str | None:
    """What a VCF's header tells. Contigs come first: a lifted file may keep its old `reference`."""
    named, has_other_lengths = None, False
    for line in lines:
        if line.startswith("##contig="):
            fields = dict(re.findall(r"(\w+)=([^,<>]+)", line))
            name, assembly = parse_chromosome(fields.get("ID", ""))
            if name not in CHROMOSOMES:
                continue
            if fields.get("length") == str(_GRCH37_LENGTHS[CHROMOSOMES.index(name)]):
                return GRCH37
            has_other_lengths |= "length" in fields
            named = assembly or assembly_named(fields.get("assembly", "")) or named
        elif line.lower().startswith(("##reference=", "##assembly=")):
            named = named or assembly_named(line)
    return None if named == GRCH37 and has_other_lengths else named


def is_another_assembly(fitting: int, mismatched: int) -> bool:
    """Whether REF checks of distinct genome changes make GRCh37 likelier than a few slips."""
    evidence = mismatched * math.log(_CHANCE_MISMATCH / _SLIP)
    evidence += fitting * math.log((1 - _CHANCE_MISMATCH) / (1 - _SLIP))
    return evidence > math.log(_ODDS_OF_GRCH38)


def _coding_change(found: re.Match[str]) -> CodingChange | None:
    first = found["start"] or found["site"]  # ANNOVAR writes c.G524A
    start, end = _site(first), _site(found["end"] or first)
    bases = _bases(found["edit"] or f"{found['ref']}>{found['alt']}")
    names = re.findall(r"[^ :()|]+", found["names"] or "")
    # Two changes in one text are not a name and a change.
    if not (bases and start.base and end.base) or any(name.startswith("C.") for name in names):
        return None
    transcript = next((n for n in names if TRANSCRIPT.fullmatch(n) or n.startswith("LRG_")), None)
    genes = (n for n in names if n != transcript and not re.match(r"N[CG]_|EXON\d|P\.", n))
    return CodingChange(start, end, bases, next(genes, None), transcript)


def _site(text: str) -> Site:
    base, *offset = re.findall(r"[-+]?\d+", text)
    return Site(int(base), int(offset[0]) if offset else 0, text.startswith("*"))


def _genome_change(text: str) -> GenomeChange | None:
    if spdi := _SPDI.fullmatch(text):
        accession, bases_before, ref, alt = spdi.groups()
        return parse_allele(accession, int(bases_before) + bool(ref), ref or "-", alt or "-")
    if fields := _FOUR_FIELDS.fullmatch(text):
        return parse_allele(*fields.group("chromosome", "start", "ref", "alt"))
    if not (found := _GENOMIC.fullmatch(text)) or not (bases := _bases(found["edit"])):
        return None
    start = int(found["start"])
    end = int(found["end"] or start + max(len(bases.reference) - 1, 0))
    name, assembly = parse_chromosome(found["chromosome"])
    return GenomeChange(name, start, end, bases, assembly) if 0 < start <= end else None


def _bases(edit: str) -> Bases | None:
    """A count in place of the old bases, as in `del3`, is kept as so many Ns."""
    if edit.endswith("="):
        return Bases(Operation.NONE, edit[:-1])
    if found := re.fullmatch(r"([ACGTN]+) ?[>/] ?([ACGTN]+)", edit):
        return _with_new_bases(Operation.REPLACE, found[1], found[2])
    found = re.fullmatch(r"(?:(DEL|DUP|INV)([ACGTN]*|\d{1,6}))?(?:INS([ACGTN]+|\d+))?", edit)
    if not found or (found[1] in ("DUP", "INV") and found[3]):
        return None
    word, old, new = found.groups("")
    operation = {"DEL": Operation.REPLACE, "DUP": Operation.DUPLICATE, "INV": Operation.INVERT}
    old = "N" * int(old) if old.isdigit() else old
    return _with_new_bases(operation.get(word, Operation.INSERT), old, new)


def _with_new_bases(operation: Operation, old: str, new: str) -> Bases:
    return Bases(Operation.UNSPECIFIED, old) if new.strip("ACGT") else Bases(operation, old, new)
