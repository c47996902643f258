"""Telling what the user typed from the text that Codex and its editors add."""

from ccr.sources.codex.records import Part

_INJECTED = (
    "<user_instructions>",
    "<environment_context>",
    "# AGENTS.md instructions for ",
    "<user_shell_command>",
    "<user_action>",
    "<turn_aborted>",
    "<subagent_notification>",
)
_REQUEST_HEADING = "\n## My request for Codex:"


def joined(parts: list[Part] | None) -> str:
    return "\n".join(part.text for part in parts or () if part.text)


def typed_text(parts: list[Part] | None) -> str:
    """A prompt without the open files and selections that an editor put in front of it."""
    text = joined(parts)
    _, found, request = ("\n" + text).partition(_REQUEST_HEADING)
    text = request.strip() if found else text
    if text and not text.isspace():
        return text
    return "[Image]" if any("image" in part.type for part in parts or ()) else ""


def is_injected(text: str) -> bool:
    """For the older shapes, in which Codex's own messages look like prompts."""
    return text.lstrip().startswith(_INJECTED)


def folder_named_in(text: str) -> str:
    return text.partition("<cwd>")[2].partition("</cwd>")[0] if text.startswith("<environment_context>") else ""
