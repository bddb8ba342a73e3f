"""Proteins, substitutions, and protein changes as people write them. Positions are 1-based."""

import re
from typing import NamedTuple

RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
THREE_LETTER = dict(
    zip(
        "ALA CYS ASP GLU PHE GLY HIS ILE LYS LEU MET ASN PRO GLN ARG SER THR VAL TRP TYR".split(),  # noqa: SIM905
        RESIDUES,
        strict=True,
    )
)

OK = "ok"
STOP_GAIN = "stop-gain"
START_LOSS = "start-loss"
SYNONYMOUS = "synonymous"
FRAMESHIFT = "frameshift"
STOP_LOSS = "stop-loss"
INDEL = "insertion or deletion"
MULTI_RESIDUE = "multi-residue"
NON_STANDARD = "non-standard residue"
NO_PROTEIN_CHANGE = "no protein change"
NO_VARIANT = "no variant given"
UNREADABLE = "unreadable: expected a change such as R175H or p.Arg175His"

ACCESSION = re.compile(r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})(-\d+)?", re.I)
TRANSCRIPT = re.compile(r"([NX][MP]_\d+|ENS[TP]\d+)(\.\d+)?", re.I)
SYMBOL = re.compile(r"[A-Z][A-Z\d-]{0,24}", re.I)
INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060\ufeff]")  # pasted in from web pages

_CODES = THREE_LETTER | {"TER": "*", "STOP": "*", "X": "*", "SEC": "U", "PYL": "O", "XAA": "X"}
_CODE = "|".join([*_CODES, "[A-Z*]"])
_THEN_NUCLEOTIDES = r"\)? ?\(C\.\d[^ (),;]*"
_ONE_SITE = re.compile(rf"({_CODE}) ?(\d{{1,9}}) ?({_CODE}|[=?])(?:{_THEN_NUCLEOTIDES})?")
_SEVERAL_SITES = re.compile(rf"(?:{_CODE})\d+\S*?([;:,+/_ ] ?(P\.)?(?:{_CODE})\d+\S*)")
_OTHER_KINDS = (
    (re.compile(rf"(?:{_CODE})\d+(?:{_CODE})?FS\S*"), FRAMESHIFT),
    (re.compile(rf"(?:TER|\*)\d+(?:{_CODE})?EXT\S*"), STOP_LOSS),
    (re.compile(rf"0\??|(?:MET|M)1(?:{_CODE})?EXT\S*"), START_LOSS),
    (re.compile(rf"=|_(WT|SY)|(?:{_CODE})\d+_(?:{_CODE})\d+="), SYNONYMOUS),
    (re.compile(r"\?"), NO_PROTEIN_CHANGE),
    (re.compile(rf"(?:{_CODE})\d+(_(?:{_CODE})\d+)?DELINS\S+"), MULTI_RESIDUE),
    (re.compile(rf"(?:{_CODE})\d+(_(?:{_CODE})\d+)?(DEL|DUP|INS|-|\[)\S*"), INDEL),
    (_SEVERAL_SITES, MULTI_RESIDUE),
)
_PREFIX = re.compile(r"(?P<name>[\w.|-]+?)(?:\((?P<gene>[\w.-]+)\))?(?: ?: ?| +)(?P<rest>\S.*)")
_NUCLEOTIDES = re.compile(r"[CGMNR]\.[-*(\[\d]", re.I)
_PROTEIN_PART = re.compile(r"[ (:;,/|]P\.(.+)", re.I)
# These human genes are spelt like substitutions, so C1R:V50D is not a double mutant.
_GENE_LIKE_A_CHANGE = re.compile("A2M|B2M|C1[DRS]|C4[AB]|C8[ABG]|F11R|F13B|F2R|S100[BGPZ]", re.I)
_LONGEST_CHANGE = 1000


class Protein(NamedTuple):
    name: str
    sequence: str
    accession: str = ""


class Substitution(NamedTuple):
    wild_type: str
    position: int
    mutant: str

    def __str__(self) -> str:
        return f"{self.wild_type}{self.position}{self.mutant}"

    def mismatch(self, sequence: str) -> str | None:
        """Why this is not a change of `sequence`, if it is not."""
        if not 1 <= self.position <= len(sequence):
            return f"position {self.position} is outside the protein (1-{len(sequence)})"
        if (found := sequence[self.position - 1]) != self.wild_type:
            return f"position {self.position} is {found}, not {self.wild_type}"
        return None


class Change(NamedTuple):
    """A parsed variant. `kind` is OK when `substitution` is a missense change."""

    text: str
    kind: str
    substitution: Substitution | None = None
    gene: str | None = None
    transcript: str | None = None
    protein_length: int | None = None  # as an annotator gives it
    is_minor: bool = False  # an annotator flags another transcript of the gene as its main one


def saturate(sequence: str, positions: range) -> list[Substitution]:
    return [
        Substitution(sequence[position - 1], position, mutant)
        for position in positions
        for mutant in RESIDUES
        if mutant != sequence[position - 1]
    ]


def unversioned(transcript: str) -> str:
    return transcript.partition(".")[0].upper()


def residue_code(text: str) -> str | None:
    """The one-letter code of a residue written with one letter or three."""
    text = text.strip().upper()
    return _CODES.get(text, text) if re.fullmatch(_CODE, text) else None


def parse_change(text: str) -> Change:
    """Read `R175H`, `p.(Arg175His)`, `TP53:R175H`, `NP_000537.3:p.Arg175His` or a ClinVar name."""
    text = text.strip()
    if text.upper() in ("", "NA", "N/A", "-", "."):
        return Change(text, NO_VARIANT)
    if len(text) > _LONGEST_CHANGE:
        return Change(text, UNREADABLE)
    rest, gene, transcript = " ".join(INVISIBLE.sub("", text).split()), None, None
    kind, substitution = _parse_protein_part(rest)
    named = _PREFIX.fullmatch(rest) if kind in (UNREADABLE, MULTI_RESIDUE) else None
    if named and _is_name(named["name"], kind):
        rest, gene = named["rest"], named["gene"]
        if TRANSCRIPT.fullmatch(named["name"]):
            transcript = named["name"].upper()
        else:
            gene = gene or named["name"]
        kind, substitution = _parse_protein_part(rest)
    if kind == UNREADABLE and _NUCLEOTIDES.match(rest):
        protein = _PROTEIN_PART.search(rest)
        if not protein:
            return Change(text, NO_PROTEIN_CHANGE, None, gene, transcript)
        kind, substitution = _parse_protein_part(protein[1])
    if kind == UNREADABLE:
        return Change(text, UNREADABLE)
    return Change(text, kind, substitution, gene, transcript)


def parse_substitution(text: str) -> Substitution:
    """Read back what `str(Substitution)` wrote."""
    return Substitution(text[0], int(text[1:-1]), text[-1])


def _is_name(word: str, kind_of_whole: str) -> bool:
    if kind_of_whole == MULTI_RESIDUE:
        return (
            bool(_GENE_LIKE_A_CHANGE.fullmatch(word)) or _parse_protein_part(word)[0] == UNREADABLE
        )
    is_change = _parse_protein_part(word)[0] == OK and not _GENE_LIKE_A_CHANGE.fullmatch(word)
    return not is_change and word.upper() != "P." and not _NUCLEOTIDES.match(word)


def _parse_protein_part(text: str) -> tuple[str, Substitution | None]:
    text = text.upper().strip("()[] ").removeprefix("P.").strip("()[] ").replace("%3D", "=")
    if site := _ONE_SITE.fullmatch(text):
        wild_type, mutant = (_CODES.get(code, code) for code in (site[1], site[3]))
        substitution = Substitution(wild_type, int(site[2]), mutant)
        kind = _kind_of(substitution)
        return kind, substitution if kind == OK else None
    return next((kind for form, kind in _OTHER_KINDS if form.fullmatch(text)), UNREADABLE), None


def _kind_of(change: Substitution) -> str:
    if change.mutant in ("=", change.wild_type):
        return SYNONYMOUS
    if change.wild_type == "*":
        return STOP_LOSS
    if change.mutant == "*":
        return STOP_GAIN
    if change.mutant == "?":
        return START_LOSS if change.position == 1 else NO_PROTEIN_CHANGE
    return OK if change.wild_type in RESIDUES and change.mutant in RESIDUES else NON_STANDARD
