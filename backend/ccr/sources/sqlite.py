"""Reading an agent's SQLite database without disturbing it."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from msgspec import Struct, msgpack

from ccr.sources import pids
from ccr.sources.discovery import Discovery, File, Location, bad_file, digest, stat_file
from ccr.sources.times import seconds_from_either

if TYPE_CHECKING:
    from psutil import Process

Connection = sqlite3.Connection
_BYTES_PER_ROW = 2000
_BUSY_SECONDS = 0.02
_PATIENCE_SECONDS = 2.0
# A commit reaches the log before readers see it, and file times are coarse, so a fresh time proves nothing.
_SETTLED_SECONDS = 3
_TO_ESCAPE = str.maketrans({"%": "%25", "?": "%3f", "#": "%23"})
# Besides locks, what a reader meets while the agent makes, recovers or removes the log.
_PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_READONLY)


class BusyError(OSError):
    """The database cannot be read just now, which says nothing about what it holds."""


@contextmanager
def reading(path: str) -> Iterator[Connection]:
    """One consistent view. Raises OSError for a database that is locked, damaged or of another shape."""
    # A plain read-only connection creates -wal and -shm files, and writes to the latter. With no log beside it the
    # file is complete, and `immutable` reads it without touching anything. That takes no lock, hence the last check.
    before = _files(path)
    has_log = any(file.size or os.path.exists(path + "-shm") for file in before[1:])
    options = "mode=ro&readonly_shm=1" if has_log else "mode=ro&immutable=1"
    try:
        address = b"file://" + os.fsencode(f"{path.translate(_TO_ESCAPE)}?{options}")
        with closing(sqlite3.connect(address, timeout=_BUSY_SECONDS, uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("BEGIN")
            yield db
    except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's message may quote a damaged schema
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_CANTOPEN:
            time.sleep(_BUSY_SECONDS)  # an agent that is closing removes -shm a moment before -wal
        is_passing = code in _PASSING or _files(path) != before
        raise (BusyError if is_passing else OSError)(0, str(error), path) from error
    if not has_log and stat_file(path) != before[0]:
        raise BusyError(0, "database changed while it was read", path)


def read[T](path: str, fetch: Callable[[Connection], T], patience: float = _PATIENCE_SECONDS) -> T:
    """`fetch`, called again for up to `patience` seconds while the database is busy."""
    deadline = time.monotonic() + patience
    while True:
        try:
            with reading(path) as db:
                return fetch(db)
        except BusyError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(_BUSY_SECONDS)


def _files(path: str) -> list[File]:
    """The database, and then any log."""
    files = [stat_file(path)]
    for suffix in ("-wal", "-journal"):
        with suppress(OSError):
            files.append(stat_file(path + suffix))
            files[-1].ctime_ns = 0  # as root, SQLite sets a log's owner even to read it
    return files


def columns(db: Connection, table: str) -> set[str]:
    """Agents add columns as they go."""
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}


def selection(db: Connection, table: str, **types: str) -> str:
    """These columns for a SELECT, each cast to its type, with NULL for those that the table lacks."""
    known = columns(db, table)
    return ", ".join(f"CAST({table}.{name} AS {kind})" if name in known else "NULL" for name, kind in types.items())


def session_row(db: Connection, path: str, table: str, id: str, selected: str) -> Any:
    if not (row := db.execute(f"SELECT {selected} FROM {table} WHERE id = ?", (id,)).fetchone()):
        raise FileNotFoundError(0, f"{id} was deleted", path)
    return row


class Entry(Struct, array_like=True, gc=False):
    """A session or a subagent, as discovery sees it. It is remembered, so it holds none of their text."""

    id: str
    parent: str | None
    """Only for a subagent. Empty if it is not known whose."""
    version: int
    rows: int
    """About how many there are to decode."""
    modified: float


_ENTRIES = msgpack.Decoder(list[Entry])


def entries(found: Discovery, path: str, query: Callable[[Connection, list[Entry]], list[Entry]]) -> list[Entry]:
    """What `query` finds, given what it found last time. That stands while the database is unchanged or busy."""
    name = f"{digest(path):x}"
    stamp, packed = found.remembered.get(name) or (None, b"")
    known = _ENTRIES.decode(packed) if packed else []
    try:
        files = _files(path)
        if stamp != digest(files):
            is_settled = max(file.mtime_ns for file in files) / 1e9 < time.time() - _SETTLED_SECONDS
            known = read(path, lambda db: query(db, known), 5 * _BUSY_SECONDS if packed else _PATIENCE_SECONDS)
            stamp, packed = digest(files) if is_settled else None, msgpack.encode(known)
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) and not os.path.exists(path):
            return []
        if not (packed and isinstance(error, BusyError | FileNotFoundError)):
            found.problems.append(bad_file(path, error))
            return []
    found.memo[name] = [stamp, packed]
    return known


def locations(found: Discovery, rows: list[Entry], path: str, stamp: object = None) -> list[Location]:
    """One for each session, and for each subagent whose parent is gone. `extra` has all the subagents below it."""
    ids = {row.id for row in rows}
    children: dict[str | None, list[Entry]] = {}
    for row in rows:
        children.setdefault(row.parent if row.parent in ids else None, []).append(row)
    located = []
    for row in children.pop(None, ()):
        # A query for one id may have left out a subagent's parent.
        if found.only is None or (row.id == found.only and row.parent is None):
            family = [row]
            for member in family:
                family += children.pop(member.id, ())
            version = digest((stamp, path, sorted(member.version for member in family)))
            size = sum(member.rows for member in family) * _BYTES_PER_ROW
            modified = seconds_from_either(row.modified) or 0
            located.append(Location(row.id, version, path, size, modified, family[1:]))
    return located


def opened_with(databases: Iterable[str], executable: str, *options: str) -> dict[str, str]:
    """The ids that follow these options on the command line of a process that has a database open, each with that."""
    in_use = {os.path.realpath(path): path for path in databases if os.path.exists(path + "-shm")}

    def opened(process: Process) -> tuple[str, str] | None:
        arguments = process.cmdline() if executable in process.name() else []
        words = [word for argument in arguments for word in argument.split("=", 1)]
        ids = [words[at + 1] for at, word in enumerate(words[:-1]) if word in options]
        files = process.open_files() if ids and "--fork" not in words else []
        return next(((ids[-1], in_use[file.path]) for file in files if file.path in in_use), None)

    return dict(pids.search(opened, "comm", executable.encode())) if in_use else {}
