"""The sessions of the Python `kimi-cli`: `wire.jsonl` has what it showed, and `context.jsonl` what the model saw."""

import os
from hashlib import md5
from typing import Any

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.model import Request
from ccr.sources.builder import Builder
from ccr.sources.chat import Function
from ccr.sources.discovery import Location
from ccr.sources.jsonl import Count, read_json, read_lines
from ccr.sources.kimi.decoder import EDITS, Call, Content, Message, replay, text_of, typed_in
from ccr.sources.times import seconds_from_ms


class _Usage(Struct):
    input_other: Count = 0
    output: Count = 0
    input_cache_read: Count = 0
    input_cache_creation: Count = 0


class _Returned(Struct):
    output: Content = None
    is_error: bool = False


class _Payload(Struct):
    user_input: Content = None
    text: str = ""
    think: str = ""
    id: str = ""
    function: Function | None = None
    tool_call_id: str = ""
    return_value: _Returned | None = None
    token_usage: _Usage | None = None
    event: _Event | None = None


class _Event(Struct):
    type: str = ""
    payload: _Payload = field(default_factory=_Payload)


class _Line(Struct):
    """Of either file."""

    timestamp: float = 0
    message: _Event | None = None
    role: str = ""
    content: Content = None
    tool_calls: list[Call] | None = None
    tool_call_id: str | None = None


class _Settings(Struct):
    """`kimi.json`, or a session's `state.json`."""

    work_dirs: list[dict[str, Any]] = []
    custom_title: str | None = None
    archived: bool = False


def decode(location: Location, out: Builder) -> None:
    project = os.path.dirname(path := location.extra)
    shared = read_json(f"{os.path.dirname(os.path.dirname(project))}/kimi.json", Decoder(_Settings)) or _Settings()
    for folder in (str(one.get("path")) for one in shared.work_dirs):
        if md5(folder.encode(), usedforsecurity=False).hexdigest() == os.path.basename(project):
            out.facts.cwd = folder
    for log in filter(os.path.isfile, (f"{path}/wire.jsonl", f"{path}/context.jsonl", path)):
        if not out.passages:
            _read(log, out)
    state = read_json(f"{path}/state.json", Decoder(_Settings)) or _Settings()
    out.facts.hidden = "archived" if state.archived else None
    if not next(out.prompts(), "").startswith((state.custom_title or "").rstrip("….")):
        out.facts.name = state.custom_title


def _read(path: str, out: Builder) -> None:
    aside = out.aside()
    for line in read_lines(path, Decoder(_Line), out.tally.problems):
        if event := line.message:
            inner = event.payload.event
            _show(inner or event, seconds_from_ms(line.timestamp * 1000), aside if inner else out)
        elif line.role == "user":
            out.prompt(typed_in(line.content))
        else:
            replay(out, Message(line.role, line.content, tool_calls=line.tool_calls, tool_call_id=line.tool_call_id))


def _show(event: _Event, time: float | None, out: Builder) -> None:
    payload = event.payload
    if event.type in ("TurnBegin", "SteerInput"):
        out.prompt(typed_in(payload.user_input), time)
    elif event.type == "ContentPart":
        out.thinking(payload.think)
        out.reply(payload.text, time)
    elif event.type == "ToolCall" and (function := payload.function):
        out.call(payload.id, function.name, function.given(), edits=function.name in EDITS)
    elif returned := payload.return_value:
        out.result(payload.tool_call_id, text_of(returned.output), returned.is_error)
    elif event.type == "CompactionEnd":
        out.compaction()
    elif used := payload.token_usage:
        counts = used.input_other, used.output, used.input_cache_read, used.input_cache_creation
        out.usage(f"kimi {time}", Request(time or 0, "", *counts))
