"""The parts of a message in Google's API, and what Gemini CLI and its fork Qwen Code put among the user's."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from ccr.sources.builder import Builder, strings_in
from ccr.sources.wrappers import without_element

_EDITS = ("replace", "edit", "write_file", "notebook_edit")
_TAGS = ("session_context", "hook_context", "qwen:user-prompt-submit-context")
_ATTACHED = "--- Content from referenced files ---"
_INJECTED = (
    *("System: Please continue.", "System: Potential loop detected", "Here is the user's editor context"),
    "Here is a summary of changes in the user's editor context",
)
_SHELL = re.compile(r"I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced[^\n]*\n(.*)", re.DOTALL)


class Function(Struct):
    id: str = ""
    name: str = ""
    args: Any = None
    response: Any = None


class Part(Struct, rename="camel"):
    text: str = ""
    thought: bool = False
    function_call: Function | None = None
    function_response: Function | None = None
    inline_data: _Blob | None = None


class _Blob(Struct, rename="camel"):
    mime_type: str = ""


Content = str | Part | list[str | Part] | None


def parts_of(content: Content) -> list[Part]:
    items = content if isinstance(content, list) else [content or ""]
    return [Part(item) if isinstance(item, str) else item for item in items]


def said(content: Content) -> str:
    return "".join(part.text for part in parts_of(content) if not part.thought)


def typed(content: Content) -> str:
    """Without the agent's context, and without the files that an `@` pulled in."""
    kept = []
    for part in parts_of(content):
        text, attached, _ = part.text.partition(_ATTACHED)
        for tag in _TAGS:
            text = without_element(text, tag)
        if text.strip() and not text.startswith(_INJECTED):
            kept.append(text.strip())
        if attached:
            break
    parts = parts_of(content)
    if kept or any(part.function_response for part in parts):
        return "\n".join(kept)
    return "[Image]" if any(p.inline_data and p.inline_data.mime_type.startswith("image/") for p in parts) else ""


def shell_command(out: Builder, text: str) -> bool:
    """False if the text is not the report of a `!` command."""
    if found := _SHELL.match(text):
        out.command("!" + re.sub(r"\\([\\`])", r"\1", found[1]))
        out.deep("output", found[2])
    return bool(found)


def call(out: Builder, id: str, name: str, args: Any) -> None:
    path = args.get("absolute_path") if isinstance(args, dict) else None  # read_file's, in older releases
    out.call(id, name, args, paths=[path] if isinstance(path, str) else (), edits=name in _EDITS)


def output(parts: Iterable[Part]) -> str:
    return strings_in([part.function_response.response if part.function_response else part.text for part in parts])
