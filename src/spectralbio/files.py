"""Where our files live, and writing files whole or not at all."""

import json
import math
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import platformdirs

from spectralbio.errors import SpectralBioError

PACKAGE_DATA = Path(__file__).parent / "data"
_DECIMALS = 8
_NUMBERS = re.compile(r"\[\n[-+.,e\d\s\[\]]*\]")


def cache_root() -> Path:
    root = os.environ.get("SPECTRALBIO_CACHE") or platformdirs.user_cache_dir("spectralbio")
    return Path(root).expanduser()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block finishes. It keeps the mode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if path.exists():
            scratch.touch(0o600)  # as private as the file may be, while it is written
        yield scratch
        with suppress(FileNotFoundError):
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_together(contents: Mapping[Path, bytes | Iterable[bytes]]) -> None:
    """No file is replaced until all of them are on disk."""
    with ExitStack() as stack:
        for path, content in contents.items():
            try:
                with stack.enter_context(replacing(path)).open("wb") as file:
                    file.writelines([content] if isinstance(content, bytes) else content)
            except OSError as error:
                raise SpectralBioError(f"cannot write {path}: {error.strerror}") from error


def check_writable(path: Path) -> None:
    """Fail now, and not after an hour of scoring."""
    existing = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not existing.is_dir():
        problem = "it is a folder" if path.is_dir() else f"{existing} is a file"
        raise SpectralBioError(f"cannot write {path}: {problem}")
    if not os.access(existing, os.W_OK):
        raise SpectralBioError(f"cannot write {path}: no permission")


def write_bytes(path: Path, content: bytes | Iterable[bytes]) -> None:
    write_together({path: content})


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def to_plain(value: object, key: str = "") -> Any:
    """Dataclasses to JSON values, rounded so that another CPU writes the same bytes."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {name: to_plain(item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, float) and not key.endswith("_unrounded"):
        return round(value, _DECIMALS) + 0.0 if math.isfinite(value) else None
    return value


def json_bytes(value: object) -> bytes:
    """Indented, but with each list of numbers on one line."""
    text = json.dumps(to_plain(value), indent=1, ensure_ascii=False)
    return f"{_NUMBERS.sub(lambda found: ''.join(found[0].split()), text)}\n".encode()


def write_json(path: Path, value: object) -> None:
    write_bytes(path, json_bytes(value))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
