"""Tells the builder what happened in an opencode session."""

import re
from functools import partial

from ccr.model import Request
from ccr.sources import sqlite
from ccr.sources.builder import Builder, strings_in
from ccr.sources.discovery import Location
from ccr.sources.opencode import records
from ccr.sources.opencode.records import Message, Part, State, Tokens
from ccr.sources.times import seconds_from_ms

_PLACEHOLDER = re.compile(r"(?:New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z(?: \(fork #\d+\))?")
# `opencode run` quotes an argument that holds a space, and adds what was piped in on the next line.
_QUOTED = re.compile(r'"((?:\\"|[^"])*+)"(?=\n|\Z)')
_RUN_BY_USER = "The following tool was executed by the user"
_FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: "
_EDITORS = ("edit", "multiedit", "write", "patch", "apply_patch")


def decode(location: Location, out: Builder) -> None:
    _session(location.path, location.id, out)
    for one in location.extra:
        child, path = one if isinstance(one, tuple) else (one, location.path)
        out.subagent(path, child.version, partial(_session, path, child.id))


def _session(path: str, id: str, out: Builder) -> None:
    if path.endswith(".json"):
        stored = records.from_files(path, id)
    else:
        stored = sqlite.read(path, lambda db: records.from_database(db, path, id))
    facts, info = out.facts, stored.info
    facts.cwd, facts.size, facts.forked_from = info.directory, stored.size, stored.forked_from
    facts.title = None if _PLACEHOLDER.fullmatch(info.title) else info.title
    facts.hidden = "subagent" if info.parent else "archived" if info.time.archived else None
    facts.is_understood = not stored.problems
    out.tally.problems += stored.problems

    undone_to, is_users_command = None, False
    for message, parts in stored.messages:
        if info.revert and message.id == info.revert.message:
            undone_to = out.draft.current
        is_copy = 0 < message.time.created < info.time.created
        facts.generation |= is_copy
        if message.role == "user":
            is_users_command = any(part.synthetic and part.text == _RUN_BY_USER for part in parts)
            out.prompt(_typed(parts), seconds_from_ms(message.time.created))
        elif message.role == "assistant":
            _response(out, message, parts, is_users_command)
            is_users_command = False
            if not is_copy:
                _usage(out, message, parts)
    out.touch(seconds_from_ms(info.time.created))
    if undone_to is not None:
        out.draft.current = undone_to


def _typed(parts: list[Part]) -> str:
    own = [part for part in parts if not (part.synthetic or part.ignored)]
    text = "\n".join(filter(None, (part.text if part.type == "text" else part.prompt for part in own)))
    if (quoted := _QUOTED.match(text)) and " " in quoted[1]:
        text = quoted[1].replace('\\"', '"') + text[quoted.end() :].rstrip("\n")
    return text or " ".join(f"[{part.filename or 'File'}]" for part in own if part.type == "file")


def _response(out: Builder, message: Message, parts: list[Part], is_users_command: bool) -> None:
    if message.summary is True:
        out.compaction("\n".join(part.text for part in parts if part.type == "text"))
        return
    time = seconds_from_ms(message.time.created)
    if message.model and parts and not is_users_command:
        out.facts.models[message.model] = None
    for number, part in enumerate(parts):
        if part.type == "text" and not (part.synthetic or part.ignored):
            out.reply(part.text, time)
        elif part.type == "reasoning":
            out.thinking(part.text)
        elif part.type == "tool" and part.state:
            out.touch(time)
            match part.state.input:
                case {"command": str(command)} if is_users_command:
                    out.command(f"!{command}")
                    out.deep("output", part.state.output)
                case _:
                    _tool(out, f"{message.id} {number}", part.tool, part.state)


def _tool(out: Builder, id: str, name: str, state: State) -> None:
    out.call(id, name, state.input, edits=name in _EDITORS)
    if state.status in ("completed", "error"):
        out.result(id, state.output or state.error, state.status == "error" or bool(state.metadata.get("exit")))
    out.answer(state.error.partition(_FEEDBACK)[2])
    match name, state.input, state.metadata:
        case "question", {"questions": list(questions)}, {"answers": list(answers)}:
            for asked, answer in zip(questions, answers, strict=False):
                out.answer(strings_in(answer), str(asked.get("question", "")) if isinstance(asked, dict) else "")


def _usage(out: Builder, message: Message, parts: list[Part]) -> None:
    """Early releases made several requests for one message, and left only the last one's tokens on it."""
    steps = [part.tokens for part in parts if part.type == "step-finish" and part.tokens]
    for number, tokens in enumerate(steps or [message.tokens or Tokens()]):
        cache, output = tokens.cache, tokens.output
        counted = tokens.input + output + cache.read + cache.write
        # Reasoning was once a part of `output`, as most providers report it.
        if (tokens.total > counted) if tokens.total else (tokens.reasoning > output or "gemini" in message.model):
            output += tokens.reasoning
        if counted or output:
            time = seconds_from_ms(message.time.created) or 0
            request = Request(time, message.model, tokens.input, output, cache.read, cache.write)
            out.usage(f"{message.id} {number}", request)
