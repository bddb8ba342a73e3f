"""The installed reference: where it is, what it holds, and its parts, opened when first used."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import platformdirs

from spectralbio.errors import SpectralBioError
from spectralbio.files import read_json, write_json
from spectralbio.status import INSTALL_COMMAND as INSTALL_COMMAND
from spectralbio.variants import Protein

if TYPE_CHECKING:
    from spectralbio.reference.local.mammals import Mammals
    from spectralbio.reference.local.mane import Mane
    from spectralbio.reference.swissprot import SwissProt

# We write nowhere else, so a user's files can share the folder. The number is the stored format.
_OWN_FOLDER = "spectralbio-reference-v1"
_MANIFEST = "manifest.json"


class Part(NamedTuple):
    name: str  # mane, mammals or swissprot
    release: str
    sha256: str  # of the part's one file, or of its files' hashes in order
    files: dict[str, str]  # each source file's name and SHA-256
    subfolder: str


@dataclass(frozen=True)
class Reference:
    """It holds only names, so it is cheap to open and to send to another process."""

    folder: Path
    parts: tuple[Part, ...] = ()

    @classmethod
    def open(cls) -> Self:
        """The installed reference, which has no parts if nothing is installed."""
        folder = reference_folder()
        try:
            return cls(folder, tuple(Part(**part) for part in read_json(folder / _MANIFEST)))
        except FileNotFoundError, NotADirectoryError:
            return cls(folder)
        except (OSError, ValueError, TypeError) as error:
            raise damaged(folder / _MANIFEST) from error

    def save(self) -> None:
        """The one step that changes which parts are installed."""
        write_json(self.folder / _MANIFEST, [part._asdict() for part in self.parts])

    def __hash__(self) -> int:
        return hash((self.folder, self.label))

    @property
    def label(self) -> str:
        """A name for outputs, fit for a VCF's INFO, such as `mane-1.5-3fa2b1c4`."""
        return "+".join(f"{p.name}-{p.release}-{p.sha256[:8]}" for p in self.parts) or "none"

    @property
    def mane(self) -> Mane | None:
        if not (folder := self._folder_of("mane")):
            return None
        from spectralbio.reference.local.mane import Mane

        return Mane(folder)

    @property
    def mammals(self) -> Mammals | None:
        if not (folder := self._folder_of("mammals")):
            return None
        from spectralbio.reference.local.mammals import Mammals

        return Mammals(folder, self.mane)

    @property
    def swissprot(self) -> SwissProt | None:
        if not (folder := self._folder_of("swissprot")):
            return None
        from spectralbio.reference.swissprot import SwissProt

        return SwissProt(folder)

    def canonical(self, gene: str) -> list[Protein]:
        """UniProt's canonical sequences of a human gene, if Swiss-Prot is installed."""
        if not (folder := self._folder_of("swissprot")):
            return []
        from spectralbio.reference.local.canonical import canonical_proteins

        return canonical_proteins(folder, gene)

    def _folder_of(self, name: str) -> Path | None:
        folder = next((self.folder / p.subfolder for p in self.parts if p.name == name), None)
        if folder and not folder.is_dir():
            raise damaged(folder)
        return folder


def reference_folder() -> Path:
    """Not in the cache, which is safe to delete."""
    root = os.environ.get("SPECTRALBIO_REFERENCE") or platformdirs.user_data_dir("spectralbio")
    return Path(root).expanduser().absolute() / _OWN_FOLDER


def damaged(path: Path) -> SpectralBioError:
    return SpectralBioError(
        f"the reference's {path} is damaged or gone: "
        f"rerun if it was being replaced, or else run `{INSTALL_COMMAND}`"
    )
