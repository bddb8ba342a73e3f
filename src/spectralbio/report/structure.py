"""A copy of a user's PDB or mmCIF file with site scores as B-factors, and nothing else changed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import gemmi

from spectralbio.errors import SpectralBioError
from spectralbio.readers.content import read_blocks
from spectralbio.report.chains import Residue, positions_of
from spectralbio.variants import Protein

UNSCORED = -99.0  # an atom's own B-factor would pass for a score
_REMARK = f"B-factors are SpectralBio site scores; {UNSCORED:.0f} is no score"
STRUCTURE_MARK = rb"(?s).*B-factors are SpectralBio site scores"
_ATOM_RECORDS = ("ATOM  ", "HETATM")
_B_FACTOR = "_atom_site.B_iso_or_equiv"
# The depositors' names, which viewers show, or else the archive's.
_CIF_FIELDS = (
    ("auth_asym_id", "label_asym_id"),
    ("auth_seq_id", "label_seq_id"),
    ("pdbx_PDB_ins_code",),
    ("label_comp_id", "auth_comp_id"),
    ("label_atom_id", "auth_atom_id"),
)


class _Atom(NamedTuple):
    chain: str
    number: str
    insertion: str
    residue: str
    name: str

    @property
    def site(self) -> tuple[str, Residue] | None:
        if (letter := _letter(self.residue)) and re.fullmatch(r"-?\d+", self.number):
            return self.chain, Residue(int(self.number), self.insertion, letter)
        return None


@dataclass(frozen=True)
class Structure:
    text: str
    is_cif: bool
    positions: list[int | None]  # in the protein, for each atom of the file
    summary: str

    @property
    def file_name(self) -> str:
        return "structure.cif" if self.is_cif else "structure.pdb"

    def with_scores(self, scores: Mapping[int, float]) -> bytes:
        values = [scores.get(position or 0, UNSCORED) for position in self.positions]
        return (_cif_with if self.is_cif else _pdb_with)(self.text, values).encode(
            _encoding(self.is_cif)
        )


def read_structure(path: Path, protein: Protein, first: int, last: int) -> Structure:
    """Matched to the protein now, so that the wrong file is refused before anything is scored."""
    content = b"".join(read_blocks(path))
    is_cif = bool(re.search(rb"(?m)^\s*_atom_site\.", content))
    try:
        text = content.decode(_encoding(is_cif))
        atoms = list(_cif_atoms(text) if is_cif else _pdb_atoms(text))
    except (ValueError, RuntimeError) as error:
        reason = " ".join(str(error).split())[:120]
        raise SpectralBioError(f"{path} is not an mmCIF file that can be read: {reason}") from error
    chains: dict[str, dict[Residue, None]] = defaultdict(dict)
    # A free amino acid among the ligands has no place in the sequence, and the match leaves it out.
    for chain, residue in filter(None, (atom.site for atom in atoms if atom.name == "CA")):
        chains[chain][residue] = None
    if not chains:
        raise SpectralBioError(f"{path} has no protein atoms: give a PDB or mmCIF file")

    match = cache(lambda residues: positions_of(residues, protein.sequence))
    found, said = dict[tuple[str, Residue], int](), []
    for chain, residues in chains.items():
        own = {r: at for r, at in match(tuple(residues)).items() if first <= at <= last}
        found |= {(chain, residue): at for residue, at in own.items()}
        if own:
            changed = sum(r.letter != protein.sequence[at - 1] for r, at in own.items())
            said.append(
                f"chain {chain or '(unnamed)'} has {len(own):,} residues within "
                f"{min(own.values())}-{max(own.values())}"
                + f", of which {changed} differ from the sequence"
                * bool(changed)
            )
    if not found:
        raise SpectralBioError(
            f"no chain of {path} has the sequence of {protein.name} {first}-{last}: "
            "give a structure of this protein, or of this region"
        )
    positions = [found.get(site) if (site := atom.site) else None for atom in atoms]
    return Structure(text, is_cif, positions, f"{path.name}: {'; '.join(said)}")


def _encoding(is_cif: bool) -> str:
    """PDB's columns count bytes, and Latin-1 gives each byte back as it was."""
    return "utf-8" if is_cif else "latin-1"


@cache
def _letter(name: str) -> str | None:
    """A modified residue, such as selenomethionine, counts as its parent."""
    known = gemmi.find_tabulated_residue(name)
    return known.one_letter_code.upper().strip() or "X" if known and known.is_amino_acid() else None


def _pdb_lines(text: str) -> list[str]:
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def _pdb_atoms(text: str) -> Iterator[_Atom]:
    for line in _pdb_lines(text):
        if line.startswith(_ATOM_RECORDS):
            fields = line[20:22], line[22:26], line[26:27], line[17:20], line[12:16]
            yield _Atom(*map(str.strip, fields))


def _pdb_with(text: str, values: list[float]) -> str:
    lines, remaining = _pdb_lines(text), iter(values)
    for number, line in enumerate(lines):
        if line.startswith(_ATOM_RECORDS):
            record = line.rstrip("\r\n")
            lines[number] = (
                f"{record[:60]:60}{next(remaining):6.2f}{record[66:]}{line[len(record) :]}"
            )
    if _REMARK not in text:
        lines.insert(text.startswith("HEADER"), f"REMARK 999 {_REMARK}\n")
    return "".join(lines)


def _atom_block(document: gemmi.cif.Document) -> gemmi.cif.Block:
    for block in document:
        if block.find_values("_atom_site.Cartn_x"):
            return block
    raise ValueError("it has no coordinates")


def _cif_atoms(text: str) -> Iterator[_Atom]:
    block = _atom_block(gemmi.cif.read_string(text))
    blank = [""] * len(block.find_values("_atom_site.Cartn_x"))

    def column(names: tuple[str, ...]) -> list[str]:
        given = (block.find_values(f"_atom_site.{name}") for name in names)
        return list(map(gemmi.cif.as_string, next(filter(None, given), blank)))

    return map(_Atom, *map(column, _CIF_FIELDS), strict=True)


def _cif_with(text: str, values: list[float]) -> str:
    document = gemmi.cif.read_string(text)
    block = _atom_block(document)
    if not block.find_values(_B_FACTOR):
        block.find_loop("_atom_site.Cartn_x").get_loop().add_columns([_B_FACTOR], "?")
    column = block.find_values(_B_FACTOR)
    for row, value in enumerate(values):
        column[row] = f"{value:.3f}"
    return f"# {_REMARK}\n{document.as_string()}"
