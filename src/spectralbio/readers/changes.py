"""Protein changes as people write them."""

import re
from typing import NamedTuple

from spectralbio.status import Kind, Status
from spectralbio.variants import RESIDUES, THREE_LETTER, TRANSCRIPT, Edit

INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060\ufeff]")  # pasted in from web pages
_CODES = THREE_LETTER | {"TER": "*", "STOP": "*", "X": "*", "SEC": "U", "PYL": "O", "XAA": "X"}
_CODE = "|".join([*_CODES, "[A-Z*]"])
_THEN_NUCLEOTIDES = r"\)? ?\(C\.\d[^ (),;]*"
_ONE_SITE = re.compile(rf"({_CODE}) ?(\d{{1,9}}) ?({_CODE}|[=?])(?:{_THEN_NUCLEOTIDES})?")
_SEVERAL_SITES = re.compile(rf"(?:{_CODE})\d+\S*?([;:,+/_ ] ?(P\.)?(?:{_CODE})\d+\S*)")
_OTHER_KINDS = (
    (re.compile(rf"(?:{_CODE})\d+(?:{_CODE})?FS\S*"), Kind.FRAMESHIFT),
    (re.compile(rf"(?:TER|\*)\d+(?:{_CODE})?EXT\S*"), Kind.STOP_LOSS),
    (re.compile(rf"0\??|(?:MET|M)1(?:{_CODE})?EXT\S*"), Kind.START_LOSS),
    (re.compile(rf"=|_(WT|SY)|(?:{_CODE})\d+_(?:{_CODE})\d+="), Kind.SYNONYMOUS),
    (re.compile(r"\?"), Kind.NO_PROTEIN_CHANGE),
    (re.compile(rf"(?:{_CODE})\d+(_(?:{_CODE})\d+)?DELINS\S+"), Kind.MULTI_RESIDUE),
    (re.compile(rf"(?:{_CODE})\d+(_(?:{_CODE})\d+)?(DEL|DUP|INS|-|\[)\S*"), Kind.INDEL),
    (_SEVERAL_SITES, Kind.MULTI_RESIDUE),
)
_PREFIX = re.compile(r"(?P<name>[\w.|-]+?)(?:\((?P<gene>[\w.-]+)\))?(?: ?: ?| +)(?P<rest>\S.*)")
_NUCLEOTIDES = re.compile(r"[CGMNR]\.[-*(\[\d]", re.I)
_PROTEIN_PART = re.compile(r"[ (:;,/|]P\.(.+)", re.I)
# These human genes are spelt like substitutions, so C1R:V50D is not a double mutant.
_GENE_LIKE_A_CHANGE = re.compile("A2M|B2M|C1[DRS]|C4[AB]|C8[ABG]|F11R|F13B|F2R|S100[BGPZ]", re.I)
_LONGEST_CHANGE = 1000


class Change(NamedTuple):
    """A parsed variant. `kind` is Kind.OK when `edit` is a missense change."""

    text: str
    kind: Kind
    edit: Edit | None = None
    gene: str | None = None
    transcript: str | None = None
    protein_length: int | None = None  # as an annotator gives it
    is_minor: bool = False  # an annotator flags another transcript of the gene as its main one

    @property
    def status(self) -> Status:
        hint = "expected a change such as R175H or p.Arg175His"
        return Status(self.kind, hint if self.kind is Kind.UNREADABLE else "")


def residue_code(text: str) -> str | None:
    """The one-letter code of a residue written with one letter or three."""
    text = text.strip().upper()
    return _CODES.get(text, text) if re.fullmatch(_CODE, text) else None


def parse_change(text: str) -> Change:
    """Read `R175H`, `p.(Arg175His)`, `TP53:R175H`, `NP_000537.3:p.Arg175His` or a ClinVar name."""
    text = text.strip()
    if text.upper() in ("", "NA", "N/A", "-", "."):
        return Change(text, Kind.NO_VARIANT)
    if len(text) > _LONGEST_CHANGE:
        return Change(text, Kind.UNREADABLE)
    rest, gene, transcript = " ".join(INVISIBLE.sub("", text).split()), None, None
    kind, edit = _parse_protein_part(rest)
    named = _PREFIX.fullmatch(rest) if kind in (Kind.UNREADABLE, Kind.MULTI_RESIDUE) else None
    if named and _is_name(named["name"], kind):
        rest, gene = named["rest"], named["gene"]
        if TRANSCRIPT.fullmatch(named["name"]):
            transcript = named["name"].upper()
        else:
            gene = gene or named["name"]
        kind, edit = _parse_protein_part(rest)
    if kind == Kind.UNREADABLE and _NUCLEOTIDES.match(rest):
        protein = _PROTEIN_PART.search(rest)
        if not protein:
            return Change(text, Kind.NO_PROTEIN_CHANGE, None, gene, transcript)
        kind, edit = _parse_protein_part(protein[1])
    if kind == Kind.UNREADABLE:
        return Change(text, Kind.UNREADABLE)
    return Change(text, kind, edit, gene, transcript)


def _is_name(word: str, kind_of_whole: Kind) -> bool:
    if kind_of_whole == Kind.MULTI_RESIDUE:
        return (
            bool(_GENE_LIKE_A_CHANGE.fullmatch(word))
            or _parse_protein_part(word)[0] == Kind.UNREADABLE
        )
    is_change = _parse_protein_part(word)[0] == Kind.OK and not _GENE_LIKE_A_CHANGE.fullmatch(word)
    return not is_change and word.upper() != "P." and not _NUCLEOTIDES.match(word)


def _parse_protein_part(text: str) -> tuple[Kind, Edit | None]:
    text = text.upper().strip("()[] ").removeprefix("P.").strip("()[] ").replace("%3D", "=")
    if site := _ONE_SITE.fullmatch(text):
        wild_type, mutant = (_CODES.get(code, code) for code in (site[1], site[3]))
        edit = Edit(int(site[2]), wild_type, mutant)
        kind = _kind_of(edit)
        return kind, edit if kind == Kind.OK else None
    return next(
        (kind for form, kind in _OTHER_KINDS if form.fullmatch(text)), Kind.UNREADABLE
    ), None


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
