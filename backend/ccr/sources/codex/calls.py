"""What a tool call did. The shell tool has had three names and two shapes, and patches also arrive through it."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from ccr.model import Edit
from ccr.sources import edits
from ccr.sources.builder import strings_in
from ccr.sources.codex.records import Change, Payload

PATCH_APPLIED = "Success. Updated the following files"
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_FAILURES = ("apply_patch verification failed", "patch rejected", "exec command rejected", "Script failed", "aborted")


class Call(NamedTuple):
    given: Any
    """The tool's whole input."""
    command: str
    cwd: str
    patch: list[Edit]


def describe(payload: Payload, cwd: str) -> Call:
    given = _decoded(payload.arguments) or payload.input or payload.action or ""
    fields = given if isinstance(given, dict) else {}
    command = command_text(fields.get("cmd") or fields.get("command"))
    if isinstance(workdir := fields.get("workdir"), str):
        cwd = os.path.join(cwd, workdir)
    is_patch = payload.name == "apply_patch" or edits.PATCH in command
    patch = edits.in_patch(strings_in(given), cwd) if is_patch else []
    return Call(given, "" if patch else command, cwd, patch)


def reported(changes: dict[str, Change], cwd: str) -> Iterator[Edit]:
    for name, change in changes.items():
        path = edits.resolved(change.move_path or name, cwd)
        if change.move_path:
            yield Edit(edits.resolved(name, cwd), "", "")
        if change.type in ("add", "delete"):
            yield Edit(path, None, change.content) if change.type == "add" else Edit(path, change.content, "")
        else:
            yield from edits.in_hunks(change.unified_diff, path)


def command_text(command: Any) -> str:
    """A command as the model wrote it, without the `bash -lc` round it."""
    match command:
        case str():
            return command
        case [str(), "-c" | "-lc", str(script)]:
            return script
        case list():
            return shlex.join(map(str, command))
    return ""


def questions_in(given: Any) -> dict[str, str]:
    """What `request_user_input` asks, by id."""
    match given:
        case {"questions": list(asked)}:
            return {str(one.get("id")): str(one.get("question", "")) for one in asked if isinstance(one, dict)}
    return {}


def answers_in(output: str, questions: dict[str, str]) -> list[tuple[str, str]]:
    match _decoded(output):
        case {"answers": dict(answers)}:
            return [(questions.get(id, ""), strings_in(answer)) for id, answer in answers.items()]
    return []


def outcome(output: Any) -> tuple[str, bool]:
    """A tool's output as text, and whether it failed."""
    match _decoded(output):
        case {"output": str(text), "metadata": {"exit_code": code}}:
            return text, bool(code)
        case {"content": str(text), "success": success}:
            return text, success is False
    if isinstance(output, list):
        output = "\n".join(str(part["text"]) for part in output if isinstance(part, dict) and "text" in part)
    text = strings_in(output)
    exited = _EXIT_CODE.search(text[:400].partition("\nOutput:")[0])
    return text, bool(int(exited[1])) if exited else text.startswith(_FAILURES)


def _decoded(value: Any) -> Any:
    """Arguments, and the older outputs, are JSON inside a string."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError, RecursionError, msgspec.MsgspecError):
            return msgspec.json.decode(value)
    return value
