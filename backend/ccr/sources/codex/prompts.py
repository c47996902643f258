"""Telling what the user typed from the text that Codex and its editors add."""

import re

from msgspec import Raw
from msgspec.json import Decoder

from ccr.sources.codex.records import Part
from ccr.sources.jsonl import decode_leniently

_INJECTED = (
    "<user_instructions>",
    "<environment_context>",
    "# AGENTS.md instructions for ",
    "<user_shell_command>",
    "<user_action>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<goal_context>",
    "<codex_internal_context",
    "<skill>",
    "<image ",
    "<image>",
    "</image>",
)
# The shorter heading could be the user's own, unless the text opens as the app's context does.
_CONTEXT = re.compile(
    r"(?:.*?\n)??## My request for Codex:|\s*# (?:Files mentioned|Context from|In app browser).*?\n## My request:", re.S
)
_PARTS = Decoder(list[Part])


def parts_of(content: Raw) -> list[Part]:
    return (decode_leniently(content, _PARTS) if content else None) or []


def joined(parts: list[Part] | None) -> str:
    return "\n".join(part.text for part in parts or () if part.text)


def typed_text(parts: list[Part] | None) -> str:
    """A prompt without the open files and selections that an editor put in front of it."""
    text = joined(parts)
    if "## My request" in text and (context := _CONTEXT.match(text)):
        text = text[context.end() :].strip()
    if text and not text.isspace():
        return text
    return "[Image]" if any("image" in part.type for part in parts or ()) else ""


def is_injected(text: str) -> bool:
    return text.lstrip().startswith(_INJECTED)


def folder_named_in(text: str) -> str:
    return text.partition("<cwd>")[2].partition("</cwd>")[0] if text.startswith("<environment_context>") else ""
