"""Tells the builder what happened in a Crush session. Crush keeps no sum of tokens, so there is no usage."""

import re
from functools import partial
from typing import Any

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.model import Problem
from ccr.sources import sqlite
from ccr.sources.builder import Builder
from ccr.sources.discovery import Location
from ccr.sources.jsonl import decode_leniently
from ccr.sources.times import seconds_from_either

_EDITORS = ("edit", "multiedit", "write")
_PLACEHOLDERS = ("New Session", "Untitled Session", "New Agent Session")
_REPEATED_PROMPT = "The previous session was interrupted because it got too long, the initial user request was: `"
_ANSWER = re.compile(r"^User provided: (.*?)(?=\n\nQ\d+: |\Z)", re.MULTILINE | re.DOTALL)
_COLUMNS = {"role": "TEXT", "created_at": "REAL", "model": "TEXT", "id": "TEXT", "is_summary_message": "INTEGER"}


class Data(Struct):
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: str = ""
    tool_call_id: str = ""
    content: str = ""
    is_error: bool = False
    command: str = ""
    output: str = ""


class Part(Struct):
    type: str = ""
    data: Data = field(default_factory=Data)


_PARTS, _INPUT = Decoder(list[Part]), Decoder(dict[str, Any])


def decode(location: Location, out: Builder) -> None:
    out.facts.cwd, subagents = location.extra
    _session(location.path, location.id, out)
    for child in subagents:
        # Early releases wrote each title in a session of its own.
        if not child.id.startswith("title-"):
            out.subagent(location.path, child.version, partial(_session, location.path, child.id))


def _session(path: str, id: str, out: Builder) -> None:
    def fetch(db: sqlite.Connection) -> tuple[Any, list[Any]]:
        about = sqlite.selection(db, "sessions", title="TEXT", parent_session_id="TEXT", summary_message_id="TEXT")
        selected = sqlite.selection(db, "messages", **_COLUMNS, parts="BLOB")
        query = f"SELECT {selected} FROM messages WHERE session_id = ? ORDER BY created_at, rowid"
        return sqlite.session_row(db, path, "sessions", id, about), db.execute(query, (id,)).fetchall()

    (title, parent, last_summary), rows = sqlite.read(path, fetch)
    facts = out.facts
    facts.title, facts.hidden = None if title in _PLACEHOLDERS else title, "subagent" if parent else None
    facts.size = sum(len(row[-1] or b"") for row in rows)
    for role, created, model, name, is_summary, data in rows:
        if (parts := decode_leniently(data or b"", _PARTS)) is None:
            facts.is_understood = False
            out.tally.problems.append(Problem("bad_file", path, detail=f"a message of {id} is damaged"))
            continue
        time = seconds_from_either(created)
        text = "\n".join(part.data.text for part in parts if part.type == "text")
        if is_summary or (last_summary and name == last_summary):
            out.compaction(text)
            continue
        if role == "user" and not text.startswith(_REPEATED_PROMPT):
            images = sum(part.type in ("binary", "image_url") for part in parts)
            out.prompt(text or "[File]" * bool(images), time)
            out.attached(images if text else 0)
        elif role == "assistant" and model:
            facts.models[model] = None
        for part in parts:
            _part(out, role, part.type, part.data, time)
        out.touch(time)


def _part(out: Builder, role: str, kind: str, data: Data, time: float | None) -> None:
    if kind == "text" and role == "assistant":
        out.reply(data.text, time)
    elif kind == "reasoning":
        out.thinking(data.thinking)
    elif kind == "tool_call":
        given = decode_leniently(data.input.encode(), _INPUT) or data.input
        out.call(data.id, data.name, given, edits=data.name in _EDITORS)
    elif kind == "tool_result":
        out.result(data.tool_call_id, data.content, data.is_error)
        for answer in _ANSWER.findall(data.content) if data.name == "question" else ():
            out.answer(answer)
    elif kind == "shell_command":
        out.command(f"!{data.command}")
        out.deep("output", data.output)
