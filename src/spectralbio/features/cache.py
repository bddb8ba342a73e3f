"""A content-addressed store of float32 arrays, one file each.

An entry is a checksum followed by the values. It appears by an atomic rename, so concurrent and
killed runs need no locks, and one that fails its checksum counts as absent.
"""

import hashlib
from pathlib import Path

import numpy as np

from spectralbio.features.layout import FEATURE_VERSION, Rows
from spectralbio.files import cache_root, write_bytes

FORMAT_VERSION = 1
_DIGEST_BYTES = 16


def entry_key(weights: str, precision: str, *inputs: str | float) -> str:
    """Name a result by everything that determines it."""
    parts = (FEATURE_VERSION, weights, precision, *inputs)
    return _digest("\n".join(map(str, parts)).encode()).hex()


class FeatureCache:
    def __init__(self) -> None:
        self._folder = cache_root() / f"features-v{FORMAT_VERSION}"

    def get(self, key: str) -> Rows | None:
        try:
            content = self._path(key).read_bytes()
        except FileNotFoundError:
            return None
        checksum, values = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        return np.frombuffer(values, "<f4") if checksum == _digest(key.encode() + values) else None

    def put(self, key: str, row: Rows) -> None:
        values = row.astype("<f4").tobytes()
        write_bytes(self._path(key), _digest(key.encode() + values) + values)

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / key[2:]


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_DIGEST_BYTES]
