"""What a row says has changed, and on what; and changes as people write them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, Self

from spectralbio.readers.dna import GenomeChange, parse_dna
from spectralbio.readers.indels import read_allele, read_indel
from spectralbio.readers.residues import CODE, CODES
from spectralbio.status import INSTALL_COMMAND, Kind, Status
from spectralbio.variants import GENE_ID, RESIDUES, TRANSCRIPT, UNSTATED, Edit, Form, Site

INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060\ufeff]")  # pasted in from web pages
BLANKS = ("", "NA", "N/A", "#N/A", "-", ".")
_NO_VARIANT = (*BLANKS, "WT", "WILD TYPE", "WILD-TYPE", "WILDTYPE", "NONE")
_THEN_NUCLEOTIDES = r"\)? ?\(C\.\d[^ (),;]*"
_ONE_SITE = re.compile(rf"({CODE}) ?(\d{{1,9}}) ?({CODE}|[=?])(?:{_THEN_NUCLEOTIDES})?")
_SEVERAL_SITES = re.compile(rf"(?:{CODE})\d+\S*?([-;:,+/_ ] ?[\[()]?(P\.)?(?:{CODE})\d+\S*)")
_OTHER_KINDS = (
    (re.compile(rf"(?:{CODE})\d+(?:{CODE})?FS\S*"), Kind.FRAMESHIFT),
    (re.compile(rf"(?:TER|\*)\d+(?:{CODE})?EXT\S*"), Kind.STOP_LOSS),
    (re.compile(rf"P\.\(?0\??|(?:MET|M)1(?:{CODE})?EXT\S*"), Kind.START_LOSS),
    (re.compile(rf"=|_(WT|SY)|(?:{CODE})\d+_(?:{CODE})\d+="), Kind.SYNONYMOUS),
    (re.compile(rf"(?:{CODE})\d+_?SPL(ICE)?"), Kind.SPLICE),
    (re.compile(r"\?"), Kind.NO_PROTEIN_CHANGE),
    (re.compile(rf"(?:{CODE})\d+(_(?:{CODE})\d+)?((DEL|DUP|INS|\[)\S*|-)"), Kind.INDEL),
    (_SEVERAL_SITES, Kind.MULTI_RESIDUE),
)
_CHROMOSOME = r"(CHR)?(\d\d?|[XY]|MT?)"
_NUCLEOTIDES = re.compile(
    r"[CGMNR]\.([-*(\[\d]|[ACGT]\d)|\d[-+\d]* ?[ACGT]+ ?> ?[ACGT]+\b"
    rf"|{_CHROMOSOME}[-:_ ]\d+[-:_ ]?[ACGT]+[-:_/> ][ACGT]+$",
    re.I,
)
_PROTEIN_PART = re.compile(r"[ (:;,/|](P\..+)", re.I)
_END_OF_NAMES = re.compile(r" ?: ?|[ _-]")
_NAME = re.compile(r"[\w.|-]+")
_NOT_A_GENE = re.compile(
    rf"{_CHROMOSOME}|N[CGTW]_[\d.]+|LRG_\w+|GRCH\d+\S*|HG(18|19|38)|EXON\d+", re.I
)
_BARE_SITE = re.compile(rf"(P\.)?({CODE})\d+", re.I)
# These human genes are spelt like substitutions, so C1R:V50D is not a double mutant.
_GENE_LIKE_A_CHANGE = re.compile("A2M|B2M|C1[DRS]|C4[AB]|C8[ABG]|F11R|F13B|F2R|S100[BGPZ]", re.I)
_LONGEST_CHANGE, _LONGEST_NAMES = 1000, 100
_ADVICE = {
    Kind.UNREADABLE: "expected a change such as R175H or p.Arg175His",
    Kind.DNA: f"run `{INSTALL_COMMAND}`, or add the protein change with VEP or SnpEff",
}
_NOT_CODING = (
    *(Kind.NO_PROTEIN_CHANGE, Kind.NO_VARIANT, Kind.DNA, Kind.OTHER_ASSEMBLY),
    *(Kind.INTRONIC, Kind.UTR, Kind.NON_CODING, Kind.OUTSIDE_GENES),
)


class Change(NamedTuple):
    """A variant on one transcript. `kind` is Kind.OK for a missense change. Only that, an indel
    or a change of several residues has an `edit`."""

    text: str
    kind: Kind
    edit: Edit | None = None
    gene: str | None = None
    transcript: str | None = None  # or the protein's id, if that is all there is
    protein_id: str | None = None  # where the transcript has one too
    gene_id: str | None = None
    gene_is_blank: bool = False  # there is a place for the gene, and it is empty
    protein_length: int | None = None  # as an annotator gives it
    is_main: bool = False  # an annotator flags this transcript as its gene's main one
    silent_site: Site | None = None  # the wild type of a change that is not missense
    dna: str | None = None  # as written: c.524G>A, chr17:g.7675088C>T or 17-7675088-C-T
    offset: int = 0  # already added to the positions
    detail: str = ""
    near_splice_site: bool | None = None  # known once we have translated `dna`

    @property
    def status(self) -> Status:
        return Status(self.kind, self.detail or _ADVICE.get(self.kind, ""))

    @property
    def label(self) -> str:
        return str(self.edit) if self.kind is Kind.OK and self.edit else self.text

    @property
    def is_coding(self) -> bool:
        """Whether it says anything about the protein."""
        return self.kind not in _NOT_CODING

    @property
    def site(self) -> Site | None:
        if self.edit and (residue := self.edit.reference[0]) != UNSTATED:
            return Site(self.edit.start, residue)
        return self.silent_site

    @property
    def transcript_ids(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.transcript, self.protein_id)))

    def named(self, names: Iterable[str]) -> Self:
        """Each name goes where its form says. Those that the change already has stay."""
        gene, gene_id, ids = self.gene, self.gene_id, list(self.transcript_ids)
        for name in names:
            if TRANSCRIPT.fullmatch(name):
                ids.append(name.upper())
            elif GENE_ID.fullmatch(name):
                gene_id = gene_id or name.upper()
            elif name.upper() not in BLANKS:
                gene = gene or name
        protein = next(filter(_is_protein_id, ids), None)
        transcript = next((name for name in ids if not _is_protein_id(name)), None)
        return self._replace(
            gene=gene,
            gene_id=gene_id,
            transcript=transcript or protein,
            protein_id=transcript and protein,
        )

    def with_offset(self, offset: int) -> Self:
        edit, site, step = self.edit, self.silent_site, offset - self.offset
        return self._replace(
            edit=edit and edit.moved(step),
            silent_site=site and site._replace(position=site.position + step),
            offset=offset,
        )


def substitution(text: str, edit: Edit) -> Change:
    """The change of one residue, whatever kind it turns out to be."""
    if (kind := _kind_of(edit)) is Kind.OK:
        return Change(text, kind, edit)
    site = Site(edit.start, edit.reference) if edit.reference in RESIDUES else None
    return Change(text, kind, silent_site=site)


def wider_change(text: str, edit: Edit) -> Change:
    """An indel or several substitutions, whatever kind they turn out to be."""
    if edit.form is Form.MISSENSE:
        return substitution(text, edit)
    old = "".join(part.reference for part in edit.parts)
    new = "".join(part.alternate for part in edit.parts)
    if ("*" in old) != ("*" in new):
        return Change(text, Kind.STOP_GAIN if "*" in new else Kind.STOP_LOSS)
    kind = Kind.INDEL if edit.form is Form.INDEL else Kind.MULTI_RESIDUE
    return Change(text, kind, edit if set(old + new) <= {*RESIDUES, UNSTATED} else None)


def parse_change(text: str) -> Change:
    """Read `R175H`, `p.(Arg175His)`, `TP53:R175H`, `NP_000537.3:p.Arg175His` or a ClinVar name."""
    text = text.strip()
    if text.upper() in _NO_VARIANT:
        return Change(text, Kind.NO_VARIANT)
    if len(text) > _LONGEST_CHANGE:
        return Change(text, Kind.UNREADABLE)
    words = " ".join(INVISIBLE.sub("", text).split())
    whole = _parse_unnamed(text, words)
    if whole.kind in (Kind.UNREADABLE, Kind.MULTI_RESIDUE):
        for end in _END_OF_NAMES.finditer(words, 1, _LONGEST_NAMES):
            if (names := _names(words[: end.start()], joined=end[0] in "_-")) is None:
                continue
            if (change := _parse_unnamed(text, words[end.end() :])).kind != Kind.UNREADABLE:
                return change.named(names)
    is_dna = whole.kind is Kind.UNREADABLE and isinstance(parse_dna(words), GenomeChange)
    return Change(text, Kind.DNA, dna=text) if is_dna else whole


def _is_protein_id(name: str) -> bool:
    return name.startswith(("NP_", "XP_", "ENSP"))


@lru_cache(maxsize=50_000)  # a gene's rows all start alike
def _names(prefix: str, *, joined: bool) -> tuple[str, ...] | None:
    """The gene and ids that stand before a change, or None if this is something else."""
    words = re.findall(r"[^():\s]+", prefix)
    names = tuple(word for word in words if not _NOT_A_GENE.fullmatch(word))
    genes = [name for name in names if not (TRANSCRIPT.fullmatch(name) or GENE_ID.fullmatch(name))]
    if not words or len(genes) > 1 or (joined and _BARE_SITE.fullmatch(words[-1])):
        return None
    return names if all(map(_could_be_a_gene, genes)) else None


def _could_be_a_gene(word: str) -> bool:
    if not _NAME.fullmatch(word) or word.upper() == "P.":
        return False
    is_change = _parse_unnamed(word, word).kind != Kind.UNREADABLE
    return not is_change or bool(_GENE_LIKE_A_CHANGE.fullmatch(word))


def _parse_unnamed(text: str, words: str) -> Change:
    if not _NUCLEOTIDES.match(words):
        return _parse_protein_part(text, words)
    if (protein := _PROTEIN_PART.search(words)) and protein[1].strip("pP.() ") != "?":
        dna = words[: protein.start()].rstrip(" (:;,/|")
        return _parse_protein_part(text, protein[1])._replace(dna=dna)
    return Change(text, Kind.DNA, dna=text)


def _parse_protein_part(text: str, words: str) -> Change:
    # A bare 0 is a number, and p.0 is no protein at all.
    written = re.sub(r"^\(? ?[pP]\.(?!\(?0)", "", words).replace("%3D", "=")
    words = re.sub(r"^P\.(?!\(?0)", "", words.upper().strip("()[] "))
    words = words.strip("()[] ").replace("%3D", "=")
    if site := _ONE_SITE.fullmatch(words):
        wild_type, mutant = (CODES.get(code, code) for code in (site[1], site[3]))
        return substitution(text, Edit(int(site[2]), wild_type, mutant))
    if edit := read_indel(written.strip("()[] ")) or read_allele(written.rstrip(") ")):
        return wider_change(text, edit)
    kinds = (kind for form, kind in _OTHER_KINDS if form.fullmatch(words))
    return Change(text, next(kinds, Kind.UNREADABLE))


def _kind_of(change: Edit) -> Kind:
    if change.alternate in ("=", change.reference):
        return Kind.SYNONYMOUS
    if change.reference == "*":
        return Kind.STOP_LOSS
    if change.alternate == "*":
        return Kind.STOP_GAIN
    if change.alternate == "?":
        return Kind.START_LOSS if change.start == 1 else Kind.NO_PROTEIN_CHANGE
    return (
        Kind.OK
        if change.reference in RESIDUES and change.alternate in RESIDUES
        else Kind.NON_STANDARD
    )
