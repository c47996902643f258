"""Tells the builder what happened in a Goose session."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from ccr.model import Problem, Request
from ccr.sources import sqlite
from ccr.sources.builder import CACHED_PART_UNKNOWN, Builder, strings_in
from ccr.sources.discovery import Location
from ccr.sources.goose.store import CREATED
from ccr.sources.jsonl import Count, decode_leniently, first_record, read_lines
from ccr.sources.times import seconds_from_either

_COMMAND = re.compile(r"/(?:compact|summarize|clear|prompts|skills|doctor|status)(?: .*)?")
_AFTER_SUMMARY = "The previous message contains a summary"
_HIDDEN_KINDS = ("scheduled", "hidden")


class Outcome(Struct):
    status: str = ""
    value: Any = None
    error: Any = None


class Part(Struct, rename="camel"):
    type: str = ""
    id: str = ""
    text: str = ""
    thinking: str = ""
    annotations: dict[str, Any] | None = None
    tool_call: Outcome | None = None
    tool_result: Outcome | None = None


class Metadata(Struct, frozen=True, rename="camel"):
    user_visible: bool = True


class Message(Struct):
    role: str = ""
    created: float = 0
    content: list[Part] = []
    metadata: Metadata | None = None


class Header(Struct):
    """A row of `sessions`, or a file's first line."""

    name: str | None = None
    description: str | None = None
    working_dir: str | None = None
    session_type: str | None = None
    archived_at: str | None = None
    model_config_json: str | None = None
    accumulated_input_tokens: Count | None = None
    accumulated_output_tokens: Count | None = None
    accumulated_cache_read_tokens: Count | None = None
    accumulated_cache_write_tokens: Count | None = None


class _Model(Struct):
    model_name: str = ""


_PARTS, _METADATA, _MODEL = Decoder(list[Part]), Decoder(Metadata), Decoder(_Model)
_COLUMNS = {name: "INTEGER" if name.endswith("tokens") else "TEXT" for name in Header.__struct_fields__}
_LEDGER = """
    SELECT CAST(created_timestamp AS REAL), CAST(model AS TEXT), {} FROM usage_ledger
    WHERE session_id = ? AND model IS NOT NULL ORDER BY id
""".format(", ".join(f"CAST({kind}_tokens AS INTEGER)" for kind in ("input", "output", "cache_read", "cache_write")))
# The older session that shares the latest prompt with this one. A fork's copies keep their ids and times.
_ORIGINAL = f"""
    SELECT sessions.id FROM messages AS own
    CROSS JOIN messages AS other USING (message_id, created_timestamp)
    CROSS JOIN sessions ON sessions.id = other.session_id
    WHERE own.session_id = ?1 AND own.role = 'user' AND ({CREATED}, sessions.rowid) < (?2, ?3)
    ORDER BY own.id DESC, {CREATED}, sessions.rowid LIMIT 1
"""


def decode(location: Location, out: Builder) -> None:
    if location.extra is not None:
        _from_database(location.path, location.id, out)
        for child in location.extra:
            out.subagent(location.path, child.version, partial(_from_database, location.path, child.id))
        return
    with open(location.path, "rb") as stream:
        if (header := first_record(stream, Decoder(Header))) is None:
            raise OSError(0, "not a session", location.path)
    _session(out, location.id, header, list(read_lines(location.path, Decoder(Message), out.tally.problems)))


def _from_database(path: str, id: str, out: Builder) -> None:
    def fetch(db: sqlite.Connection) -> tuple[Any, list[Any], Any, list[Any]]:
        about = f"{CREATED}, rowid, {sqlite.selection(db, 'sessions', **_COLUMNS)}"
        row = sqlite.session_row(db, path, "sessions", id, about)
        wanted = {"role": "TEXT", "created_timestamp": "REAL", "content_json": "BLOB", "metadata_json": "BLOB"}
        query = f"SELECT {sqlite.selection(db, 'messages', **wanted)} FROM messages WHERE session_id = ? ORDER BY id"
        has_ids = "message_id" in sqlite.columns(db, "messages")
        original = has_ids and db.execute(_ORIGINAL, (id, *row[:2])).fetchone()
        ledger = db.execute(_LEDGER, (id,)).fetchall() if sqlite.columns(db, "usage_ledger") else []
        return row, db.execute(query, (id,)).fetchall(), original, ledger

    (created, _, *fields), rows, original, ledger = sqlite.read(path, fetch)
    facts, messages = out.facts, []
    facts.started_at, facts.forked_from = seconds_from_either(created), original[0] if original else None
    facts.size = sum(len(row[2] or b"") for row in rows)
    for role, time, content, metadata in rows:
        if (parts := decode_leniently(content or b"", _PARTS)) is None:
            facts.is_understood = False
            out.tally.problems.append(Problem("bad_file", path, detail=f"a message of {id} is damaged"))
        else:
            messages.append(Message(role, time or 0, parts, metadata and decode_leniently(metadata, _METADATA)))
    _session(out, f"{id} {created}", Header(*fields), messages, ledger)


def _session(out: Builder, name: str, header: Header, messages: list[Message], ledger: Sequence[Any] = ()) -> None:
    facts, kind, created = out.facts, header.session_type, out.facts.started_at or 0
    facts.cwd, title = header.working_dir or "", header.name or header.description
    facts.title = None if title in ("CLI Session", "New Chat", "Delegated task") else title
    if kind == "sub_agent" or kind in _HIDDEN_KINDS or header.archived_at:
        facts.hidden = "subagent" if kind == "sub_agent" else "archived" if header.archived_at else "headless"

    unseen, prompt, is_after_summary, responses = "", "", False, []
    for message in messages:
        time, text = (
            seconds_from_either(message.created),
            "\n".join(part.text for part in message.content if _is_shown_text(part)),
        )
        if message.metadata and not message.metadata.user_visible:
            if is_after_summary := message.role == "assistant" and _AFTER_SUMMARY in text:
                out.compaction(unseen)
            unseen = text
            continue
        if message.role == "user":
            _tools(out, message)
            if _COMMAND.fullmatch(text.strip()):
                out.command(text.strip())
            # A compaction in mid-turn repeats the prompt.
            elif not (is_after_summary and text == prompt):
                images = sum(part.type == "image" for part in message.content)
                prompt = text if out.prompt(text or "[Image]" * bool(images), time) else prompt
                out.attached(images)
        elif message.role == "assistant":
            out.thinking("\n".join(part.thinking for part in message.content if part.thinking))
            out.reply(text, time)
            _tools(out, message)
            out.touch(time)
            if message.created >= created:
                responses.append(time or 0.0)
        is_after_summary = False
    _usage(out, name, header, responses or [0.0], ledger)


def _is_shown_text(part: Part) -> bool:
    return part.type == "text" and (part.annotations or {}).get("audience") != ["assistant"]


def _tools(out: Builder, message: Message) -> None:
    for part in message.content:
        match part.type, part.tool_call and part.tool_call.value:
            case "toolRequest" | "frontendToolRequest", {"name": str(name), **call}:
                tool, given = name.rpartition("__")[2], call.get("arguments")
                match tool, given:
                    case "text_editor", {"command": action, "path": str(path)}:
                        out.call(part.id, name, given, paths=[path], edits=action != "view")
                    case _:
                        out.call(part.id, name, given, edits=tool in ("edit", "write"))
        if result := part.tool_result:
            value = result.value if isinstance(result.value, dict) else {"content": result.value}
            blocks = value["content"] if isinstance(value.get("content"), list) else []
            # The same output may be there twice, for the user and for the model.
            texts = dict.fromkeys(strings_in(block.get("text")) for block in blocks if isinstance(block, dict))
            failed = result.status == "error" or bool(value.get("isError"))
            out.result(part.id, "\n".join(texts) or strings_in(result.error), failed)


def _usage(out: Builder, name: str, header: Header, times: list[float], ledger: Sequence[Any]) -> None:
    """Each request in the ledger, and then whatever more the session's sums have, which is from before it."""

    def spend(name: str, model: str, counts: list[int | None], times: list[float]) -> None:
        input, output, read, written = (count or 0 for count in counts)
        mode = CACHED_PART_UNKNOWN if counts[2:] == [None, None] else ""
        out.usage_in_all(name, Request(0, model, input - read - written, output, read, written, mode=mode), times)

    rest = [header.accumulated_input_tokens, header.accumulated_output_tokens]
    rest += header.accumulated_cache_read_tokens, header.accumulated_cache_write_tokens
    for number, (time, model, *counts) in enumerate(ledger):
        spend(f"{name} #{number}", model, counts, [seconds_from_either(time or 0) or 0])
        rest = [(left or 0) - (count or 0) or None for left, count in zip(rest, counts, strict=True)]
    config = decode_leniently((header.model_config_json or "").encode(), _MODEL)
    spend(name, config.model_name if config else "", rest, times)
