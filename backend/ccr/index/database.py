"""The tables, and opening them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from zlib import crc32

from ccr import __version__

# A session's rows in every table share its `slot`. The long values have their own tables, so that listing skips them.
_SCHEMA = """
CREATE TABLE sessions (
    slot INTEGER PRIMARY KEY, store TEXT NOT NULL, id TEXT NOT NULL, signature INTEGER NOT NULL,
    summary BLOB NOT NULL, folded_size INTEGER NOT NULL, original_size INTEGER NOT NULL,
    bill BLOB, shares_requests INTEGER NOT NULL DEFAULT 0,
    UNIQUE (store, id)
);
CREATE INDEX sharers ON sessions (slot) WHERE shares_requests;
CREATE INDEX signatures ON sessions (store, id, signature);
CREATE INDEX unbilled ON sessions (store) WHERE bill IS NULL;
CREATE TABLE details (slot INTEGER PRIMARY KEY, details BLOB NOT NULL);
CREATE TABLE progress (slot INTEGER PRIMARY KEY, problems BLOB NOT NULL, requests BLOB NOT NULL, state BLOB NOT NULL);
CREATE TABLE request_keys (
    slot INTEGER PRIMARY KEY, generation INTEGER, started_at REAL, last_active REAL, keys BLOB NOT NULL
);
CREATE TABLE spending (slot INTEGER PRIMARY KEY, spending BLOB NOT NULL);
CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB NOT NULL);
"""
SESSION_TABLES = ("sessions", "details", "progress", "request_keys", "spending")
_VERSION = crc32((__version__ + _SCHEMA).encode()) >> 1
_PAGE_SIZE = "PRAGMA page_size = 16384"  # most values are several kilobytes
FILE_NAME = "index.sqlite"


def connect(path: str) -> sqlite3.Connection:
    # The dashboard calls from several threads, one at a time.
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    # A lost write costs only a rebuild; a trashed session's text must not linger in free pages.
    connection.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
    return connection


def open_current(path: str) -> sqlite3.Connection | None:
    """The database, unless it is missing, damaged or of another version."""
    if not os.path.isfile(path):
        return None
    try:
        connection = connect(path)
        if connection.execute("PRAGMA user_version").fetchone()[0] == _VERSION:
            return connection
        connection.close()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    return None


def create(path: str) -> sqlite3.Connection:
    """An empty database in place of whatever was there. Call it with the write lock."""
    delete(path)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    connection = connect(path)
    connection.executescript(
        f"{_PAGE_SIZE}; PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} PRAGMA user_version = {_VERSION}; COMMIT"
    )
    return connection


def delete(path: str) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            os.unlink(path + suffix)


def in_memory(path: str | None) -> sqlite3.Connection:
    """A database that needs no disk, starting from a copy of the one at `path` if that can be read."""
    connection = connect(":memory:")
    connection.execute(_PAGE_SIZE)
    if path and not os.path.exists(path + "-wal"):
        from urllib.parse import quote

        # Without `immutable`, SQLite wants to create the log even to read.
        with suppress(sqlite3.Error):
            saved = sqlite3.connect(f"file:{quote(path)}?immutable=1", uri=True)
            if saved.execute("PRAGMA user_version").fetchone()[0] == _VERSION:
                saved.backup(connection)
                saved.close()
                return connection
    connection.executescript(_SCHEMA)
    return connection


def is_damage(error: sqlite3.Error) -> bool:
    """Whether rebuilding would help, as it would not with a full or read-only disk."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield
