"""From a session's manifest and messages to the builder."""

import os
import re
from datetime import datetime
from functools import partial
from typing import Any

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.model import Request
from ccr.sources.builder import Builder, strings_in
from ccr.sources.discovery import Location, bad_file, digest
from ccr.sources.jsonl import Count, load_json, read_json
from ccr.sources.times import seconds, seconds_from_ms
from ccr.sources.wrappers import without_element

_TYPED = re.compile(r"<user_input\b[^>]*>(.*)</user_input>", re.DOTALL)
_COMMAND = re.compile(r'<user_command slash="([^"]*)">.*?</user_command>', re.DOTALL)
_FAILED = re.compile(r'[\[{].*"success": ?false\s*}\s*]?', re.DOTALL)
_OWN_WORDS = ("[SYSTEM]", "[TASK RESUMPTION]", "<hook_context", "The user approved switching to act mode.")


class _Part(Struct):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool = False


class _Metrics(Struct, rename="camel"):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0


class _Model(Struct):
    id: str = ""


class _Marks(Struct, rename="camel"):
    kind: str = ""
    display_role: str = ""
    user_run_span: int | None = None
    summary: str = ""


class _Message(Struct, rename="camel"):
    id: str = ""
    role: str = ""
    content: str | list[_Part] = ""
    ts: float | None = None
    model_info: _Model = field(default_factory=_Model)
    metrics: _Metrics | None = None
    metadata: _Marks = field(default_factory=_Marks)


class _Messages(Struct):
    messages: list[_Message] | None = None
    source_message_count: int = 0
    """In a compaction: how many of the session's messages it stands for."""


class _Fork(Struct, rename="camel"):
    forked_from_session_id: str | None = None
    forked_at: datetime | None = None


class _Git(Struct):
    branch: str | None = None


class _Metadata(Struct):
    title: str | None = None
    git: _Git = field(default_factory=_Git)
    fork: _Fork = field(default_factory=_Fork)


class _Manifest(Struct):
    cwd: str = ""
    model: str = ""
    started_at: datetime | None = None
    metadata: _Metadata = field(default_factory=_Metadata)


_MESSAGES = Decoder(_Messages)


def decode(location: Location, out: Builder) -> None:
    stem = os.path.join(os.path.dirname(location.path), location.id)
    try:
        manifest = load_json(f"{stem}.json", Decoder(_Manifest))
    except OSError as error:
        manifest = _Manifest()
        out.tally.problems.append(bad_file(f"{stem}.json", error))
    facts, metadata = out.facts, manifest.metadata
    facts.cwd, facts.branch, facts.forked_from = manifest.cwd, metadata.git.branch, metadata.fork.forked_from_session_id
    for file in location.extra:
        if file.path == f"{stem}.messages.json":
            _read(file.path, manifest, read_json(f"{stem}.compaction.json", _MESSAGES), out)
        elif file.path.endswith(".messages.json"):
            out.subagent(file.path, digest(file), partial(_read, file.path, manifest, None))
    # Restoring a checkpoint copies the messages before it to a new session, which does not name the old one.
    facts.generation = int(0 < (facts.started_at or 0) < (seconds(manifest.started_at) or 0))
    # Until it is changed, the title is the start of the first prompt.
    title, prompt = metadata.title or "", next(out.prompts(), "")
    if title != prompt.partition("\n")[0].strip()[: max(len(title), 120)]:
        facts.name = title


def _read(path: str, manifest: _Manifest, compaction: _Messages | None, out: Builder) -> None:
    if (messages := load_json(path, _MESSAGES).messages) is None:
        raise OSError(0, "holds no messages", path)
    forked_at = seconds(manifest.metadata.fork.forked_at) or 0
    questions: dict[str, str] = {}
    for number, message in enumerate(messages, 1):
        time, marks = seconds_from_ms(message.ts), message.metadata
        parts = [_Part("text", message.content)] if isinstance(message.content, str) else message.content
        if marks.kind in ("compaction", "compaction_summary"):
            out.compaction(marks.summary)
        elif message.role == "assistant" and not marks.display_role:
            _respond(parts, time, questions, out)
        elif message.role == "user":
            _results(parts, questions, out)
            if marks.user_run_span != 0 and marks.display_role in ("", "user"):
                out.prompt(_typed(parts, is_marked=bool(marks.kind)), time)
                out.attached(sum(part.type == "image" for part in parts))
        if message.model_info.id:
            out.facts.models[message.model_info.id] = None
        if (used := message.metrics) and (time or 0) >= forked_at:
            fresh = max(used.input_tokens - used.cache_read_tokens - used.cache_write_tokens, 0)
            counts = fresh, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens
            request = Request(time or 0, message.model_info.id or manifest.model, *counts)
            out.usage(f"cline {message.id or (path, number)} {message.ts}", request)
        if compaction and number == compaction.source_message_count:
            out.compaction("".join(one.metadata.summary for one in compaction.messages or ()))


def _typed(parts: list[_Part], is_marked: bool) -> str:
    text = "\n".join(part.text for part in parts if part.type == "text")
    if wrapped := _TYPED.search(text):
        text = wrapped[1]
    elif is_marked:
        return ""
    text = _COMMAND.sub(r"/\1", without_element(text, "mode_notice"))
    if text.startswith(_OWN_WORDS):
        return ""
    return text or "[Image]" * any(part.type == "image" for part in parts)


def _respond(parts: list[_Part], time: float | None, questions: dict[str, str], out: Builder) -> None:
    for part in parts:
        out.thinking(part.thinking)
        out.reply(part.text, time)
        if part.type != "tool_use":
            continue
        given = part.input if isinstance(part.input, dict) else {}
        if part.name == "submit_and_exit":
            out.reply(strings_in(given.get("summary")), time)
        elif part.name == "ask_question":
            questions[part.id] = strings_in(given.get("question"))
        command, paths = "", []
        if part.name == "run_commands":
            command = "\n".join(one if isinstance(one, str) else _line(one) for one in _listed(part.input))
        elif part.name == "read_files":
            paths = [strings_in(one.get("path") if isinstance(one, dict) else one) for one in _listed(part.input)]
        edits = part.name in ("editor", "apply_patch")
        out.call(part.id, part.name, part.input, command=command, paths=[*filter(None, paths)], edits=edits)


def _listed(given: Any) -> list[Any]:
    """Cline takes a list under a name, a bare list, or just one."""
    if isinstance(given, dict):
        given = next((given[name] for name in ("commands", "files", "file_paths", "paths") if name in given), given)
    return given if isinstance(given, list) else [given]


def _line(command: Any) -> str:
    """From a program and its arguments."""
    words = [command.get("command"), command.get("args")] if isinstance(command, dict) else command
    return strings_in(words).replace("\n", " ")


def _results(parts: list[_Part], questions: dict[str, str], out: Builder) -> None:
    for part in parts:
        if part.type == "tool_result":
            output = strings_in(part.content)
            outcomes = part.content if isinstance(part.content, list) else ()
            refused = any(isinstance(one, dict) and one.get("success") is False for one in outcomes)
            failed = part.is_error or refused or bool(_FAILED.fullmatch(output))
            out.result(part.tool_use_id, output, failed)
            if part.tool_use_id in questions and not failed:
                out.answer(output, questions.pop(part.tool_use_id))
