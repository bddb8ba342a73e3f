"""The SQLite file of a part: written once, then only read."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from spectralbio.reference.local.folder import damaged

_FILE = "index.sqlite"


@contextmanager
def creating(folder: Path, schema: str) -> Iterator[sqlite3.Connection]:
    """No journal is kept, since an unfinished part is never used."""
    with closing(sqlite3.connect(folder / _FILE)) as database:
        database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -64000; {schema}")
        yield database
        database.commit()


def has_database(folder: Path) -> bool:
    return (folder / _FILE).exists()


def query(folder: Path, statement: str, *values: object) -> list[Any]:
    """A connection for each query costs little, and is safe across threads and forks."""
    address = f"{(folder / _FILE).as_uri()}?mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            return database.execute(statement, values).fetchall()
    except sqlite3.DatabaseError as error:
        raise damaged(folder / _FILE) from error


def sequence_key(sequence: str) -> bytes:
    return hashlib.sha256(sequence.encode()).digest()[:16]
