"""What Codex knows of a thread besides its rollouts: its name, its folder, and which rollout is current.

All of it is optional. A database that is missing, locked, damaged or of another shape costs only these facts.
"""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct
from msgspec.json import Decoder

from ccr import paths
from ccr.sources import sqlite
from ccr.sources.agent import Account
from ccr.sources.jsonl import Records

_DATABASE_NAME = re.compile(r"state_([0-9]+)\.sqlite")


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


def rows(account: Account, only: str | None) -> dict[str, Row]:
    if path := _database(account):
        with suppress(OSError), sqlite.reading(path) as db:
            columns = sqlite.columns(db, "threads")
            query = f"SELECT id, {', '.join(_text_of(name, columns) for name in Row._fields)} FROM threads"
            found = db.execute(f"{query} WHERE id = ?", (only,)) if only else db.execute(query)
            return {row[0]: Row._make(row[1:]) for row in found}
    return {}


def _text_of(column: str, columns: set[str]) -> str:
    if column not in columns or (column == "title" and "first_user_message" not in columns):
        return "NULL"
    value = "nullif(title, first_user_message)" if column == "title" else column
    return f"CAST({value} AS TEXT)"


def _database(account: Account) -> str | None:
    home = account.folder
    folder = _configured_folder(home) or (paths.from_env("CODEX_SQLITE_HOME", home) if account.is_current else home)
    try:
        versions = {int(named[1]): named[0] for named in map(_DATABASE_NAME.fullmatch, os.listdir(folder)) if named}
    except OSError, ValueError:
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
