"""The tables, and opening them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from operator import attrgetter

from ccr.sources.discovery import digest

# What is asked about has a column; `summary` is the whole Session. The long values have tables of their own, under the
# same `row`, so that listing skips them. `path` and `stamp` are those of the file that the row came from.
_COLUMNS = {
    "sessions": "store id key version path stamp cwd project title spare_title opening started_at last_active hidden"
    " passage_count checksum problems summary",
    "details": "details",
    "requests": "generation request_keys requests",
    "texts": "outline saved passages",
    "marks": "marks",
    "works": "work",
}
_FLAGS = {"sessions": ", is_retitled DEFAULT 0, is_billed DEFAULT 0, is_sharing DEFAULT 0"}
_SCHEMA = (
    "".join(
        f"CREATE TABLE {table} (row INTEGER PRIMARY KEY, {', '.join(columns.split())}{_FLAGS.get(table, '')});"
        for table, columns in _COLUMNS.items()
    )
    + """
CREATE UNIQUE INDEX keys ON sessions (key);
CREATE INDEX versions ON sessions (store, id, version);
CREATE INDEX ids ON sessions (id COLLATE NOCASE);
CREATE INDEX places ON sessions (project, cwd);
CREATE INDEX ages ON sessions (last_active);
CREATE INDEX openings ON sessions (store, opening, started_at) WHERE opening NOT NULL;
CREATE INDEX unbilled ON sessions (store) WHERE NOT is_billed;
CREATE INDEX sharers ON sessions (row) WHERE is_sharing;
CREATE TABLE spending (row INTEGER, time, model, is_priced, input, output, cache_read, cache_write, cost);
CREATE INDEX spenders ON spending (row);
CREATE TABLE means (row INTEGER PRIMARY KEY, model, of_title, of_checksum, mean);
CREATE TABLE vectors (row INTEGER PRIMARY KEY, digests, vectors);
CREATE TABLE losses (row INTEGER PRIMARY KEY);
CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB NOT NULL);
"""
)
VECTOR_TABLES = ("means", "vectors")
TABLES = (*_COLUMNS, "spending", *VECTOR_TABLES)
INSERTS = {
    f"INSERT OR REPLACE INTO {table} (row, {', '.join(names)}) VALUES (?{', ?' * len(names)})": attrgetter(
        "row", *names
    )
    for table, names in ((table, columns.split()) for table, columns in _COLUMNS.items())
}
"""Each statement, and what gets its values from a scan's result."""
# Whatever decides what the cache holds.
_MADE_BY = ("model.py", "index", "manage", "meaning", "pricing", "search", "sources")
_PAGE_SIZE = "PRAGMA page_size = 16384"  # most values are several kilobytes
FILE_NAME = "index.sqlite"


@cache
def _version() -> int:
    """Follows ccr's own source files, so that a change to a decoder reaches the sessions that are cached."""
    package = os.path.dirname(os.path.dirname(__file__))
    pending, files = [os.path.join(package, name) for name in _MADE_BY], []
    for path in pending:
        if path.endswith(".py"):
            status = os.stat(path)
            files.append((path, status.st_size, status.st_mtime_ns))
        elif os.path.isdir(path) and not path.endswith("__pycache__"):
            pending += (f"{path}/{name}" for name in os.listdir(path))
    return digest(sorted(files)) >> 32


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
        if connection.execute("PRAGMA user_version").fetchone()[0] == _version():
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
        f"{_PAGE_SIZE}; PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} PRAGMA user_version = {_version()}; COMMIT"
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
    if path:
        from urllib.parse import quote

        # Without `immutable`, SQLite wants to create the log even to read. With it, it ignores a log.
        mode = "mode=ro" if os.path.exists(path + "-wal") else "immutable=1"
        with suppress(sqlite3.Error):
            saved = sqlite3.connect(f"file:{quote(path)}?{mode}", uri=True)
            if saved.execute("PRAGMA user_version").fetchone()[0] == _version():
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
