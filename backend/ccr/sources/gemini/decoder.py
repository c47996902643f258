"""A session's file is a log of changes to its messages. It is replayed so that none is lost, and none shows twice."""

import os
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.model import Problem, Request
from ccr.sources.builder import ROOT, Builder
from ccr.sources.discovery import Location, digest
from ccr.sources.gemini import layout, parts
from ccr.sources.jsonl import Count, decode_leniently, read_json, read_lines
from ccr.sources.times import seconds
from ccr.sources.wrappers import element

_AFTER_SUMMARY = "Got it. Thanks for the additional context!"


class _Tokens(Struct):
    input: Count = 0
    output: Count = 0
    cached: Count = 0
    thoughts: Count = 0
    tool: Count = 0


class _Call(Struct):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    result: parts.Content = None


class _Thought(Struct):
    subject: str = ""
    description: str = ""


class _Line(Struct, rename="camel"):
    """A message, a header, a change, or the whole of an older file."""

    id: str = ""
    type: str = ""
    timestamp: datetime | None = None
    content: parts.Content = None
    display_content: parts.Content = None
    model: str | None = None
    tokens: _Tokens | None = None
    thoughts: list[_Thought] = []
    tool_calls: list[_Call] = []
    session_id: str = ""
    kind: str = ""
    summary: str | None = None
    messages: list[_Line] | None = None
    remove_ids: list[str] = []
    set: _Line | None = field(default=None, name="$set")
    patch: _Line | None = field(default=None, name="$patch")
    rewind_to: str = field(default="", name="$rewindTo")


class _Answers(Struct):
    answers: dict[str, str] = {}


_LINE = Decoder(_Line)
_KINDS = ("", "user", "gemini", "info", "warning", "error")


def decode(location: Location, out: Builder) -> None:
    files: layout.Files = location.extra
    replay, subagents, is_main = _Replay(), list(files.subagents), False
    for file in files.transcripts:
        lines = _read(file.path, out)
        if lines and lines[0].kind == "subagent":  # some releases kept them beside the sessions
            subagents.append(file)
        else:
            is_main = True
            replay.take(lines)
    replay.tell(out)
    for file in subagents:
        out.subagent(file.path, digest(file), partial(_decode_subagent, file.path))
    out.facts.title, out.facts.hidden = replay.summary, None if is_main else "subagent"
    out.facts.cwd = files.cwd or _folder_among_paths(location.path, out)


def _decode_subagent(path: str, out: Builder) -> None:
    replay = _Replay()
    replay.take(_read(path, out))
    replay.tell(out)


def _read(path: str, out: Builder) -> list[_Line]:
    if path.endswith("l"):
        lines = list(read_lines(path, _LINE, out.tally.problems))
        out.facts.is_understood &= all(line.type in _KINDS for line in lines)
        return lines
    if whole := read_json(path, _LINE):
        return [whole]
    out.tally.problems.append(Problem("bad_file", path, detail="not a JSON object"))
    out.facts.is_understood = False
    return []


def _folder_among_paths(transcript: str, out: Builder) -> str:
    """A folder that only its hash names is usually above a file that a tool was given."""
    name = os.path.basename(layout.project_of(transcript))
    paths = {PurePosixPath(one.text) for one in out.passages if one.role == "path" and one.text.startswith("/")}
    folders = {str(folder) for path in paths for folder in (path, *path.parents)}
    return next((folder for folder in folders if layout.hashed(folder) == name), "")


class _Replay:
    """Changes to a message's content are passed over: they only reshape or shorten it for the model."""

    def __init__(self) -> None:
        self.summary: str | None = None
        self._events: list[_Line] = []
        """Messages and rewinds."""
        self._positions: dict[str, int] = {}
        """Among those, by id. A copy has its original's."""
        self._live: list[str] = []
        """The ids that Gemini still holds."""

    def take(self, lines: list[_Line]) -> None:
        """One file. A message is followed by a `$set`, unless it is part of a history that is being written anew."""
        new: dict[str, _Line] = {}
        earlier = set(self._live)
        for line in lines:
            header = line.set or line
            self.summary = header.summary or self.summary
            if line.id in self._positions:
                if line.model or line.tokens or line.tool_calls:
                    self._events[self._positions[line.id]] = line
            elif line.id:
                new[line.id] = line
            else:
                removed, listed = set(line.patch.remove_ids if line.patch else ()), header.messages or ()
                if line.set and header.messages is not None:
                    removed = set(self._live) - earlier - {one.id for one in listed}
                new |= {one.id: one for one in listed if one.id not in self._positions}
                self._settle(list(new.values()), removed)
                new = {}
                if line.rewind_to:
                    self._rewind(line.rewind_to)
        self._settle(list(new.values()), set())

    def _settle(self, new: list[_Line], removed: set[str]) -> None:
        is_compaction = False
        for summary, reply in pairwise(new):
            if not reply.model and parts.said(reply.content) == _AFTER_SUMMARY:
                summary.type, reply.type, is_compaction = "summary", "info", True
        if removed or is_compaction:
            copied = set(self._match_copies(new, [id for id in self._live if is_compaction or id in removed]))
            # What goes from the end was taken back. What goes from the start only left the model's context.
            end = len(self._live)
            while end and self._live[end - 1] in removed and self._live[end - 1] not in copied:
                end -= 1
            if end < len(self._live) and not is_compaction:
                self._rewind(self._live[end])
            self._live = [id for id in self._live if id not in removed]
        for message in new:
            self._live.append(message.id)
            if self._positions.setdefault(message.id, len(self._events)) == len(self._events):
                self._events.append(message)

    def _match_copies(self, new: list[_Line], originals: list[str]) -> Iterator[str]:
        """Yields the ids of those that came back under new ones."""
        by_text = defaultdict(list)
        for id in originals:
            original = self._events[self._positions[id]]
            by_text[original.type, parts.typed(original.content)].append(id)
        for message in reversed(new):
            if not message.model and (ids := by_text[message.type, parts.typed(message.content)]):
                self._positions[message.id] = self._positions[ids[-1]]
                yield ids.pop()

    def _rewind(self, id: str) -> None:
        self._events.append(_Line(rewind_to=id))
        del self._live[self._live.index(id) if id in self._live else 0 :]

    def tell(self, out: Builder) -> None:
        turn_before: dict[int | None, int] = {}
        for position, event in enumerate(self._events):
            turn_before[position] = out.draft.current
            if event.rewind_to:
                out.draft.current = turn_before.get(self._positions.get(event.rewind_to), ROOT)
            elif event.type == "summary":
                out.compaction(element(parts.said(event.content), "state_snapshot") or parts.said(event.content))
            elif event.type == "user":
                _user(event, out)
            elif event.type in ("gemini", "qwen"):
                _response(event, out)


def _user(message: _Line, out: Builder) -> None:
    text = parts.typed(message.display_content) or parts.typed(message.content)
    if text.startswith("<state_snapshot>"):
        out.compaction(element(text, "state_snapshot"))
    elif "User steering update:\n<user_input>" in text:
        out.answer(element(text, "user_input"))
    elif any(part.function_response for part in parts.parts_of(message.content)):
        out.deep("output", text)
    elif not parts.shell_command(out, text):
        out.prompt(text, seconds(message.timestamp))


def _response(message: _Line, out: Builder) -> None:
    time = seconds(message.timestamp)
    if message.model:
        out.facts.models[message.model] = None
    if used := message.tokens:
        fresh = max(used.input - used.cached, 0) + used.tool
        request = Request(time or 0, message.model or "", fresh, used.output + used.thoughts, used.cached, 0)
        out.usage(message.id, request)
    for thought in message.thoughts:
        out.thinking(f"{thought.subject}\n{thought.description}".strip())
    out.reply(parts.said(message.content), time)
    for call in message.tool_calls:
        parts.call(out, call.id, call.name, call.args)
        output = parts.output(parts.parts_of(call.result))
        out.result(call.id, output, failed=call.status != "success")
        out.touch(time)
        if call.name == "ask_user":
            for answer in (decode_leniently(output.encode(), Decoder(_Answers)) or _Answers()).answers.values():
                out.answer(answer)
