"""Reading an agent's SQLite database without disturbing it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

_BUSY_SECONDS = 0.02
_TO_ESCAPE = str.maketrans({"%": "%25", "?": "%3f", "#": "%23"})


@contextmanager
def reading(path: str) -> Iterator[sqlite3.Connection]:
    """Raises OSError for a database that is locked, damaged or of another shape, as for any unreadable file."""
    # A plain read-only connection creates -wal and -shm files, and writes to the latter. With no log beside it the
    # file is complete, and `immutable` reads it without touching anything.
    options = "mode=ro&readonly_shm=1" if os.path.exists(path + "-wal") else "mode=ro&immutable=1"
    try:
        address = f"file://{path.translate(_TO_ESCAPE)}?{options}"
        with closing(sqlite3.connect(address, timeout=_BUSY_SECONDS, uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            yield db
    except sqlite3.Error as error:
        raise OSError(0, str(error), path) from error


def columns(db: sqlite3.Connection, table: str) -> set[str]:
    """Agents add columns as they go."""
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}
