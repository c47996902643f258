"""From a Pi session's entries to events. They form a tree, except in version 1, where they have no ids."""

import os
import re
from datetime import datetime
from typing import Any

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.model import Request
from ccr.sources.appending import Log
from ccr.sources.builder import Builder
from ccr.sources.discovery import Location
from ccr.sources.jsonl import Count
from ccr.sources.pi.store import FILE_NAME
from ccr.sources.times import seconds
from ccr.sources.tree import Tree

_SKILL = re.compile(r'<skill name="([^"]+)" location="[^"]+">\n.*?\n</skill>(?:\n\n|\Z)', re.DOTALL)
_ATTACHED = re.compile(r'<file name="([^"\n]+)">(?:[^\n]*?|\n.*?\n)</file>\n', re.DOTALL)


class _Usage(Struct, rename="camel", gc=False):
    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    cache_write_1h: Count = field(default=0, name="cacheWrite1h")


class _Part(Struct, gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    arguments: Any = None
    status: str = ""


class _Nested(Struct, gc=False):
    """The tools that another tool called, as a script does."""

    calls: list[_Part] = []


class _Message(Struct, rename="camel", gc=False):
    role: str = ""
    content: str | list[_Part] = ""
    model: str = ""
    usage: _Usage | None = None
    tool_call_id: str = ""
    is_error: bool = False
    nested_calls: _Nested | None = None
    command: str = ""
    output: str = ""

    def text(self) -> str:
        return self.content if isinstance(self.content, str) else "\n".join(p.text for p in self.content if p.text)


class _Entry(_Message, rename="camel", gc=False):
    type: str = ""
    id: str = ""
    parent_id: str | None = ""
    timestamp: datetime | None = None
    message: _Message | None = None
    cwd: str = ""
    parent_session: str = ""
    branched_from: str = ""
    name: str = ""
    summary: str = ""


class _State(Struct):
    tree: Tree = field(default_factory=Tree)
    has_header: bool = False
    has_unknown: bool = False
    model: str = ""
    forked_at: float = 0


def decode(location: Location, out: Builder) -> None:
    log = Log(path := location.path, out)
    state = log.resume(_State) or _State()
    for entries in log.records(Decoder(_Entry)):
        for entry in entries:
            _read(entry, state, out)
    log.save(state)
    if not (state.has_header or out.passages) and os.path.getsize(path):
        raise OSError(0, "no session header", path)
    out.facts.is_understood = state.has_header and not (log.is_torn or state.has_unknown)


def _read(entry: _Entry, state: _State, out: Builder) -> None:
    time, facts = seconds(entry.timestamp), out.facts
    if entry.type == "session":
        state.has_header, facts.cwd, facts.started_at = True, entry.cwd, time
        if parent := entry.parent_session or entry.branched_from:
            named = FILE_NAME.fullmatch(os.path.basename(parent))
            state.forked_at, facts.generation, facts.forked_from = time or 0, 1, named[1] if named else None
        return
    if not state.tree.enter(out, entry.id or f"#{len(state.tree.points)}", entry.parent_id):
        return
    if entry.message:
        _read_message(entry.message, time, state, out)
    elif entry.type == "session_info":
        facts.name = entry.name
    elif entry.type in ("compaction", "branch_summary"):
        out.compaction(entry.summary)
    elif entry.type == "custom_message":
        out.deep("output", entry.text())
    elif entry.type not in ("model_change", "thinking_level_change", "label", "custom"):
        state.has_unknown = True
    payer = entry.message or entry
    used = payer.usage
    if used and used != _Usage() and not 0 < (time or 0) < state.forked_at:
        counts = used.input, used.output, used.cache_read, used.cache_write, min(used.cache_write_1h, used.cache_write)
        out.usage(f"{time} {entry.id}", Request(time or 0, payer.model or state.model, *counts))


def _read_message(message: _Message, time: float | None, state: _State, out: Builder) -> None:
    if message.role == "user":
        state.tree.prompt(out, _as_typed(message.text()) or ("[Image]" if message.content else ""), time)
        out.attached(sum(part.type == "image" for part in message.content if not isinstance(part, str)))
    elif message.role == "assistant":
        state.tree.response(out, state.tree.previous)
        if message.model:
            state.model, out.facts.models[message.model] = message.model, None
        for part in [_Part(text=message.content)] if isinstance(message.content, str) else message.content:
            out.thinking(part.thinking)
            out.reply(part.text, time)
            if part.type == "toolCall":
                _call(part, out)
    elif message.role == "toolResult":
        out.result(message.tool_call_id, message.text(), message.is_error)
        for call in message.nested_calls.calls if message.nested_calls else ():
            _call(call, out)
            out.result(call.id, failed=call.status != "ok")
    elif message.role == "bashExecution":
        out.command(f"!{message.command}")
        out.deep("output", message.output)
    elif message.role in ("custom", "hookMessage"):
        out.deep("output", message.text())


def _call(part: _Part, out: Builder) -> None:
    path = part.arguments.get("path") if isinstance(part.arguments, dict) else None
    if part.name in ("read", "edit", "write") and path and isinstance(path, str):
        path = os.path.expanduser(path) if path.startswith("~/") else path.removeprefix("@")
        path = os.path.normpath(os.path.join(out.facts.cwd, path))
        out.call(part.id, part.name, part.arguments, paths=[path], edits=part.name != "read")
    else:
        out.call(part.id, part.name, part.arguments)


def _as_typed(text: str) -> str:
    """Pi puts the whole text of a `/skill:NAME` or an `@FILE` in its place."""
    if skill := _SKILL.match(text):
        return f"/skill:{skill[1]} {text[skill.end() :]}".strip()
    names, start = "", 0
    while attached := _ATTACHED.match(text, start):
        names, start = f"{names}@{attached[1]} ", attached.end()
    return names + text[start:]
