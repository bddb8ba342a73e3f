"""Installing the reference. New parts are built beside the old ones, then the manifest turns."""

import hashlib
import re
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from spectralbio.errors import SpectralBioError
from spectralbio.progress import log
from spectralbio.reference.local.folder import INSTALL_COMMAND, Part, Reference, reference_folder
from spectralbio.reference.local.parts import MANE_RELEASE, RECIPES, RELEASE_IN_NAME, Recipe
from spectralbio.reference.local.sources import SourceError
from spectralbio.reference.web import download

_SUBFOLDER = re.compile(r"[a-z]+-[0-9a-f]{16}")


def install(source: Path | None = None) -> Reference:
    """Download and build every part, or build those whose files the folder `source` holds."""
    given = _files_in(source) if source else None
    folder = reference_folder()
    with _sole_writer(folder):
        parts = {part.name: part for part in _installed_parts()}
        try:
            for recipe in given or RECIPES:
                parts[recipe.name] = (
                    _build(recipe, given[recipe], folder) if given else _fetch(recipe, folder)
                )
            reference = Reference(folder, tuple(parts[r.name] for r in RECIPES if r.name in parts))
            reference.save()
        finally:
            _remove_unused(folder)
        if not given:
            for recipe in RECIPES:
                for path in _downloads(recipe, folder).values():
                    path.unlink()
    return reference


def status() -> str:
    """The folder, and each part with its release and the SHA-256 of its files."""
    reference = Reference.open()
    installed = {part.name: part for part in reference.parts}
    lines = [f"folder: {reference.folder}", f"reference: {reference.label}"]
    for recipe in RECIPES:
        part = installed.get(recipe.name)
        if part and any((reference.folder / part.subfolder).glob("*")):
            lines.append(f"{part.name}: {part.release}")
            lines += [f"  {sha256}  {name}" for name, sha256 in part.files.items()]
        else:
            state = "its files are gone" if part else "not installed"
            lines.append(f"{recipe.name}: {state}; run `{INSTALL_COMMAND}`")
    return "\n".join(lines)


@contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / "install.lock", timeout=0):
            yield
    except filelock.Timeout as error:
        raise SpectralBioError(f"another install is writing {folder}: wait for it") from error
    except (OSError, sqlite3.OperationalError) as error:
        raise SpectralBioError(
            f"cannot install in {folder} ({error}): "
            "make room or allow access, or set SPECTRALBIO_REFERENCE to another folder"
        ) from error


def _installed_parts() -> tuple[Part, ...]:
    """Installing is the remedy for a damaged manifest, so that must not stop it."""
    with suppress(SpectralBioError):
        return Reference.open().parts
    return ()


def _remove_unused(folder: Path) -> None:
    """Parts that were replaced, and those left by a failed or killed install."""
    used = {part.subfolder for part in _installed_parts()}
    for path in folder.iterdir():
        if _SUBFOLDER.fullmatch(path.name) and path.name not in used:
            shutil.rmtree(path, ignore_errors=True)


def _files_in(source: Path) -> dict[Recipe, list[Path]]:
    if not source.is_dir():
        raise SpectralBioError(f"{source} is not a folder: give the folder that holds the files")
    # Some browsers unzip what they download.
    present = {f"{path.name.removesuffix('.gz')}.gz": path for path in sorted(source.iterdir())}
    releases = {release for name in present for release in RELEASE_IN_NAME.findall(name)}
    newest_first = sorted(releases | {MANE_RELEASE}, key=lambda r: [-int(n) for n in r.split(".")])
    found = {}
    for recipe in RECIPES:
        begun = [names for names in map(recipe.names, newest_first) if present.keys() & names]
        if whole := [names for names in begun if present.keys() >= set(names)]:
            found[recipe] = [present[name] for name in whole[0]]
        elif begun:
            missing = " and ".join(name for name in begun[0] if name not in present)
            raise SpectralBioError(f"{source} lacks {missing}: a part needs all of its files")
    if not found:
        wanted = ", ".join(name for recipe in RECIPES for name in recipe.names())
        raise SpectralBioError(f"{source} holds no reference file: their names are {wanted}")
    return found


def _downloads(recipe: Recipe, folder: Path) -> dict[str, Path]:
    return {f"{recipe.address}/{name}": folder / "downloads" / name for name in recipe.names()}


def _fetch(recipe: Recipe, folder: Path) -> Part:
    """Downloads stay until the whole install succeeds, so a rerun resumes."""
    downloads = _downloads(recipe, folder)
    for url, path in downloads.items():
        log.info("Downloading %s", url)
        if not download(url, path):
            raise SpectralBioError(
                f"there is no file at {url}: get it elsewhere, and install with --from"
            )
    try:
        return _build(recipe, list(downloads.values()), folder)
    except SourceError as error:
        error.path.unlink()
        raise


def _build(recipe: Recipe, files: list[Path], folder: Path) -> Part:
    subfolder = folder / f"{recipe.name}-{secrets.token_hex(8)}"
    subfolder.mkdir()
    release = recipe.build(files, subfolder)
    hashes = {path.name: _sha256(path) for path in files}
    first, *others = hashes.values()
    combined = hashlib.sha256("".join(hashes.values()).encode()).hexdigest() if others else first
    return Part(recipe.name, release, combined, hashes, subfolder.name)


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
