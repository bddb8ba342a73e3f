"""A content-addressed store of float32 arrays, in one SQLite file.

An entry is a checksum followed by the values, and one that fails its checksum counts as absent. A
batch is one transaction, so concurrent and killed runs leave only whole entries.
"""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

import numpy as np

from spectralbio.errors import SpectralBioError
from spectralbio.features.layout import FEATURE_VERSION, Rows
from spectralbio.files import cache_root

_DIGEST_BYTES = 16
_PATIENCE_SECONDS = 120
_CREATE = "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, entry BLOB)"


def entry_key(weights: str, arithmetic: str, *inputs: str | float) -> str:
    """Name a result by everything that determines it."""
    parts = (FEATURE_VERSION, weights, arithmetic, *inputs)
    return _digest("\n".join(map(str, parts)).encode()).hex()


class FeatureCache:
    def __init__(self) -> None:
        self._path = cache_root() / "features-v2.sqlite"
        self._version_1 = cache_root() / "features-v1"  # a file for each entry

    def get(self, keys: Collection[str]) -> dict[str, Rows]:
        """The entries that are here."""
        found = {
            key: row
            for key, entry in self._entries(keys)
            if (row := _opened(key, entry)) is not None
        }
        for key in set(keys) - found.keys() if self._version_1.is_dir() else ():
            with suppress(FileNotFoundError):
                entry = (self._version_1 / key[:2] / key[2:]).read_bytes()
                if (row := _opened(key, entry)) is not None:
                    found[key] = row
        return found

    def put(self, rows: Mapping[str, Rows]) -> None:
        values = {key: row.astype("<f4").tobytes() for key, row in rows.items()}
        entries = [(key, _digest(key.encode() + one) + one) for key, one in values.items()]
        with self._database() as database:
            database.execute(_CREATE)
            database.executemany("REPLACE INTO entries VALUES (?, ?)", entries)

    def _entries(self, keys: Collection[str]) -> Iterator[tuple[str, bytes]]:
        if self._path.exists():
            with self._database() as database:
                database.execute(_CREATE)
                query = (
                    "SELECT key, entry FROM entries WHERE key IN (SELECT value FROM json_each(?))"
                )
                yield from database.execute(query, [json.dumps(list(keys))])

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            database = sqlite3.connect(self._path, timeout=_PATIENCE_SECONDS)
            with closing(database), database:
                yield database
        except sqlite3.OperationalError as error:
            raise SpectralBioError(
                f"cannot use the cache {self._path} ({error}): make room, or set SPECTRALBIO_CACHE"
            ) from error
        except sqlite3.DatabaseError:
            self._path.unlink(missing_ok=True)  # it is damaged, and all of it can be computed again


def _opened(key: str, entry: bytes) -> Rows | None:
    checksum, values = entry[:_DIGEST_BYTES], entry[_DIGEST_BYTES:]
    return np.frombuffer(values, "<f4") if checksum == _digest(key.encode() + values) else None


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_DIGEST_BYTES]
