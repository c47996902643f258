"""From a session's `state.json`, and each of its agents' `wire.jsonl`, to the builder."""

import html
from functools import partial
from typing import Any

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.model import Problem, Request
from ccr.sources.builder import Builder
from ccr.sources.chat import Function
from ccr.sources.discovery import Location, digest
from ccr.sources.jsonl import Count, decode_leniently, read_json, read_lines
from ccr.sources.times import seconds_from_ms
from ccr.sources.wrappers import element

EDITS = ("Edit", "Write", "WriteFile", "StrReplaceFile")


class Part(Struct):
    type: str = ""
    text: str = ""
    think: str = ""
    meta: dict[str, Any] | None = None


Content = str | list[Part] | None


class _Origin(Struct, rename="camel"):
    kind: str = "user"
    trigger: str = ""
    phase: str = ""
    skill_name: str = ""
    skill_args: str | None = None
    command_name: str = ""
    command_args: str | None = None
    skill_activations: list[Any] = []


class Call(Function):
    id: str = ""
    function: Function | None = None
    """Protocol 1.0 has the name and the arguments in here."""


class Message(Struct, rename="camel"):
    role: str = ""
    content: Content = None
    origin: _Origin = field(default_factory=_Origin)
    tool_calls: list[Call] | None = None
    tool_call_id: str | None = None
    is_error: bool = False


class _Result(Struct, rename="camel"):
    output: Content = None
    is_error: bool = False


class _Event(Struct, rename="camel"):
    type: str = ""
    part: Part = field(default_factory=Part)
    tool_call_id: str = ""
    name: str = ""
    args: Any = None
    result: _Result = field(default_factory=_Result)
    model: str = ""


class _Usage(Struct, rename="camel"):
    input_other: Count = 0
    output: Count = 0
    input_cache_read: Count = 0
    input_cache_creation: Count = 0


class _Record(Struct, rename="camel"):
    type: str = ""
    time: float | None = None
    input: Content = None
    origin: _Origin | None = None
    turn_id: int | str | None = None
    from_turn_id: int | str | None = None
    message: Message | str | None = None
    event: _Event | None = None
    model: str = ""
    usage: _Usage | None = None
    summary: Message | str = ""
    count: int = 0


class _State(Struct, rename="camel"):
    cwd: str = ""
    work_dir: str = ""
    title: str | None = None
    title_kind: str = ""
    is_custom_title: bool = False
    custom_title: str | None = None
    archived: bool = False
    forked_from: str | None = None
    created_at: float | str | None = None
    updated_at: float | str | None = None


class _Answers(Struct):
    answers: dict[str, str] = {}


_BOOKKEEPING = ("metadata", "agent", "change", "config", "environment", "permission", "plugin", "profile", "tool")
_RECORD = Decoder(_Record)


def decode(location: Location, out: Builder) -> None:
    folder, files = location.extra
    facts, path = out.facts, f"{folder}/state.json"
    if (state := read_json(path, Decoder(_State))) is None:
        state = _State()
        out.tally.problems.append(Problem("bad_file", path, detail="not a JSON object"))
    facts.cwd, facts.forked_from = state.cwd or state.work_dir, state.forked_from
    facts.hidden = "archived" if state.archived else None
    facts.name = state.title if state.is_custom_title or state.title_kind == "custom" else state.custom_title
    # Any other title is the start of the first prompt.
    facts.title = state.title if state.title_kind == "generated" or state.forked_from else None
    for file in files:
        if file.path == f"{folder}/agents/main/wire.jsonl":
            _Wire(out).read(file.path)
        elif file.path != path:
            out.subagent(file.path, digest(file), partial(_subagent, file.path))
    facts.is_understood &= location.path.endswith("/main/wire.jsonl")
    if not facts.last_active:  # an imported session's records have no times
        for moment in (state.created_at, state.updated_at):
            out.touch(None if isinstance(moment, str) else seconds_from_ms(moment))


def _subagent(path: str, out: Builder) -> None:
    _Wire(out, is_subagent=True).read(path)


def text_of(content: Content) -> str:
    return "\n".join(part.text for part in content if part.text) if isinstance(content, list) else content or ""


def typed_in(content: Content, skills: int = 0) -> str:
    """Without the notes on attachments and the skills' instructions. Unmarked ones of those come first."""
    if isinstance(content, list):
        own = [part for part in content if (part.meta or {}).get("source") != "skill activation"]
        own = own[skills:] if len(own) == len(content) else own
        said = text_of([part for part in own if not part.text.startswith("<system>")])
        return said or "[Image]" * any(part.type.startswith("image") for part in own)
    return "" if not content or content.startswith("<system>") else content


def say(out: Builder, content: Content, time: float | None = None) -> None:
    for part in content if isinstance(content, list) else [Part(text=content or "")]:
        out.thinking(part.think)
        out.reply(part.text, time)


def replay(out: Builder, message: Message) -> None:
    """A whole reply or result, as in a session that was imported."""
    if message.role == "assistant":
        say(out, message.content)
        for call in message.tool_calls or ():
            function = call.function or call
            out.call(call.id, function.name, function.given(), edits=function.name in EDITS)
    elif message.role == "tool":
        output = text_of(message.content)
        out.result(message.tool_call_id or "", output, message.is_error or output.startswith("<system>ERROR"))


class _Wire:
    def __init__(self, out: Builder, is_subagent: bool = False) -> None:
        self.out, self.is_subagent = out, is_subagent
        self.awaits_echo = False
        """A turn's prompt is recorded again as it joins the context."""
        self.before: dict[int | str | None, int] = {}
        """By turn, the node that it followed."""
        self.questions: set[str] = set()
        self.models: dict[str, str] = {}
        """By the alias in the configuration, which is all that a usage record has."""
        self.spent: list[Request] = []

    def read(self, path: str) -> None:
        out, kinds = self.out, set()
        for record in read_lines(path, _RECORD, out.tally.problems):
            kinds.add(record.type)
            self._take(record, seconds_from_ms(record.time))
        out.facts.is_understood = bool(out.passages) or all(kind.startswith(_BOOKKEEPING) for kind in kinds)
        for request in self.spent:
            request.model = self.models.get(request.model, request.model)
            out.usage(f"kimi {request.time} {request.output}", request)

    def _take(self, record: _Record, time: float | None) -> None:
        out, message = self.out, record.message
        match record.type:
            case "context.append_loop_event" if record.event:
                self._event(record.event, time)
            case "turn.prompt":
                self.before[record.turn_id] = out.draft.current
                self.awaits_echo = out.prompt(self._typed(record.input, record.origin or _Origin()), time)
            case "context.append_message" if isinstance(message, Message):
                self._message(message, time)
            case "usage.record" if usage := record.usage:
                counts = usage.input_other, usage.output, usage.input_cache_read, usage.input_cache_creation
                self.spent.append(Request(time or 0, record.model, *counts))
            case "context.apply_compaction":
                out.compaction(record.summary if isinstance(record.summary, str) else text_of(record.summary.content))
            case "context.undo":
                out.undo(record.count)
            # The count may leave out prompts that cut into a turn.
            case "context.undone" if record.from_turn_id is not None:
                out.draft.current = self.before.get(record.from_turn_id, out.draft.current)
            case "forked":
                self.spent.clear()

    def _typed(self, content: Content, origin: _Origin) -> str:
        if origin.trigger == "user-slash":
            name = f"skill:{origin.skill_name}" if origin.skill_name else origin.command_name
            return f"/{name} {origin.skill_args or origin.command_args or ''}".rstrip()
        is_job = self.is_subagent and origin.kind == "system_trigger"
        return typed_in(content, len(origin.skill_activations)) if origin.kind == "user" or is_job else ""

    def _message(self, message: Message, time: float | None) -> None:
        if message.role != "user":
            replay(self.out, message)
        elif message.origin.kind == "shell_command" and message.origin.phase == "input":
            self.out.command("!" + html.unescape(element(text_of(message.content), "bash-input")))
        elif text := self._typed(message.content, message.origin):
            if not self.awaits_echo:
                self.out.prompt(text, time)
            self.awaits_echo = False

    def _event(self, event: _Event, time: float | None) -> None:
        out, id = self.out, event.tool_call_id
        self.awaits_echo = False
        if event.type == "content.part":
            say(out, [event.part], time)
        elif event.type == "tool.call":
            out.call(id, event.name, event.args, edits=event.name in EDITS)
            if event.name == "AskUserQuestion":
                self.questions.add(id)
        elif event.type == "tool.result":
            output = text_of(event.result.output)
            out.result(id, output, event.result.is_error)
            if id in self.questions and (given := decode_leniently(output.encode(), Decoder(_Answers))):
                for question, answer in given.answers.items():
                    out.answer(answer, question)
        elif event.type == "step.end" and event.model:
            out.facts.models[event.model] = None
            if self.spent:
                self.models.setdefault(self.spent[-1].model, event.model)
