"""A session's messages and their parts, which have the same shapes in the database and in the older files."""

import os
from collections import defaultdict
from glob import escape, glob
from typing import Any

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.model import Problem
from ccr.sources import sqlite
from ccr.sources.jsonl import Count, decode_leniently, load_json, read_json


class Cache(Struct, frozen=True):
    read: Count = 0
    write: Count = 0


class Tokens(Struct):
    total: Count | None = None
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    cache: Cache = Cache()


class Times(Struct, frozen=True):
    created: float = 0
    archived: float | None = None


class State(Struct):
    status: str = ""
    input: Any = None
    output: str = ""
    error: str = ""
    metadata: dict[str, Any] = {}


class Part(Struct):
    type: str = ""
    text: str = ""
    synthetic: bool = False
    ignored: bool = False
    prompt: str = ""
    filename: str = ""
    tool: str = ""
    state: State | None = None
    tokens: Tokens | None = None


class Message(Struct, rename={"model": "modelID"}):
    id: str = ""
    role: str = ""
    time: Times = Times()
    model: str = ""
    summary: bool | dict[str, Any] | None = None
    tokens: Tokens | None = None


class Revert(Struct, rename={"message": "messageID"}):
    message: str = ""


class Info(Struct, rename={"parent": "parentID"}):
    title: str = ""
    directory: str = ""
    parent: str | None = None
    time: Times = Times()
    revert: Revert | None = None


class Stored(Struct):
    info: Info
    messages: list[tuple[Message, list[Part]]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    size: int = 0
    forked_from: str | None = None


_MESSAGE, _PART, _REVERT = Decoder(Message), Decoder(Part), Decoder(Revert)
# A fork's copies keep their times, and nothing else points to where they came from.
_ORIGINAL = """
    SELECT session.id FROM session CROSS JOIN message ON session_id = session.id AND message.time_created = ?1
    WHERE session.time_created <= ?1 ORDER BY session.time_created LIMIT 1
"""


def from_database(db: sqlite.Connection, path: str, id: str) -> Stored:
    wanted = {"title": "TEXT", "directory": "TEXT", "parent_id": "TEXT", "time_created": "REAL"}
    selected = sqlite.selection(db, "session", **wanted, time_archived="REAL", revert="BLOB")
    title, folder, parent, created, archived, revert = sqlite.session_row(db, path, "session", id, selected)
    times = Times(created or 0, archived)
    stored = Stored(Info(title or "", folder or "", parent, times, revert and decode_leniently(revert, _REVERT)))

    def decoded[T](name: str, data: bytes | None, decoder: Decoder[T]) -> T | None:
        stored.size += len(data or b"")
        if (record := decode_leniently(data or b"", decoder)) is None:
            stored.problems.append(Problem("bad_file", path, detail=f"{name} of {id} is damaged"))
        return record

    parts = defaultdict(list)
    query = "SELECT id, message_id, CAST(data AS BLOB) FROM part WHERE session_id = ?"
    for name, owner, data in db.execute(query, (id,)):
        if part := decoded(name, data, _PART):
            parts[owner].append((str(name), part))
    query = "SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY time_created, id"
    for name, data in db.execute(query, (id,)):
        if message := decoded(name, data, _MESSAGE):
            message.id = str(name)
            stored.messages.append((message, [part for _, part in sorted(parts[name], key=lambda pair: pair[0])]))
    if copied := [message.time.created for message, _ in stored.messages if 0 < message.time.created < times.created]:
        (stored.forked_from,) = db.execute(_ORIGINAL, (copied[-1],)).fetchone() or (None,)
    newer = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user'"
    if not stored.messages and sqlite.columns(db, "session_message") and db.execute(newer, (id,)).fetchone():
        stored.problems.append(Problem("bad_file", path, detail=f"{id} is in a newer format"))
    return stored


def from_files(path: str, id: str) -> Stored:
    storage = os.path.dirname(os.path.dirname(os.path.dirname(path)))
    stored = Stored(load_json(path, Decoder(Info)))

    def each[T](folder: str, decoder: Decoder[T]) -> list[tuple[str, T]]:
        records = []
        for file in sorted(glob(escape(f"{storage}/{folder}") + "/*.json")):
            if (record := read_json(file, decoder)) is None:
                stored.problems.append(Problem("bad_file", file, detail="not a JSON object"))
            else:
                stored.size += os.path.getsize(file)
                records.append((os.path.basename(file).removesuffix(".json"), record))
        return records

    for name, message in sorted(each(f"message/{id}", _MESSAGE), key=lambda pair: pair[1].time.created):
        message.id = name
        stored.messages.append((message, [part for _, part in each(f"part/{name}", _PART)]))
    return stored
