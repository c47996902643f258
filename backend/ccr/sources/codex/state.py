"""What Codex knows of a thread besides its rollouts: its name, its folder, and which rollout is current.

All of it is optional. A database that is missing, locked, damaged or of another shape costs only these facts.
"""

import os
import re
import sqlite3
from contextlib import closing, suppress
from typing import NamedTuple

from msgspec import Struct
from msgspec.json import Decoder

from ccr import paths
from ccr.sources.jsonl import Records

_BUSY_SECONDS = 0.02
_DATABASE_NAME = re.compile(r"state_([0-9]+)\.sqlite")
_TO_ESCAPE = str.maketrans({"%": "%25", "?": "%3f", "#": "%23"})


class Row(NamedTuple):
    name: str | None = None
    title: str | None = None
    """Only when it is not just the first prompt: an older thread's name is kept here."""
    cwd: str | None = None
    rollout_path: str | None = None


class _Naming(Struct, gc=False):
    id: str = ""
    thread_name: str = ""


def logged_names(home: str) -> dict[str, str]:
    path = os.path.join(home, "session_index.jsonl")
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as stream:
            return {line.id: line.thread_name for batch in Records(stream, path, Decoder(_Naming)) for line in batch}
    return {}


def rows(home: str) -> dict[str, Row]:
    path = _database(home)
    if path is None:
        return {}
    # A plain read-only connection creates -wal and -shm files, and writes to the latter. With no log beside it the
    # file is complete, and `immutable` reads it without touching anything.
    options = "mode=ro&readonly_shm=1" if os.path.exists(path + "-wal") else "immutable=1"
    try:
        address = f"file://{path.translate(_TO_ESCAPE)}?{options}"
        with closing(sqlite3.connect(address, timeout=_BUSY_SECONDS, uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            columns = {column[1] for column in db.execute("PRAGMA table_info(threads)")}
            wanted = ", ".join(_text_of(name, columns) for name in Row._fields)
            return {row[0]: Row._make(row[1:]) for row in db.execute(f"SELECT id, {wanted} FROM threads")}
    except sqlite3.Error:
        return {}


def _text_of(column: str, columns: set[str]) -> str:
    if column not in columns or (column == "title" and "first_user_message" not in columns):
        return "NULL"
    value = "nullif(title, first_user_message)" if column == "title" else column
    return f"CAST({value} AS TEXT)"


def _database(home: str) -> str | None:
    folder = _configured_folder(home) or paths.from_env("CODEX_SQLITE_HOME", home)
    try:
        versions = {int(named[1]): named[0] for named in map(_DATABASE_NAME.fullmatch, os.listdir(folder)) if named}
    except (OSError, ValueError):
        return None
    path = os.path.join(folder, versions[max(versions)]) if versions else None
    return path if path and os.path.isfile(path) else None


def _configured_folder(home: str) -> str | None:
    path = os.path.join(home, "config.toml")
    if not os.path.isfile(path):
        return None
    with suppress(OSError, ValueError), open(path, encoding="utf-8") as file:
        text = file.read()
        if "sqlite_home" in text:
            import tomllib

            folder = tomllib.loads(text).get("sqlite_home")
            return os.path.join(home, os.path.expanduser(folder)) if isinstance(folder, str) else None
    return None
