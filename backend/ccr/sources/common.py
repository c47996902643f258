"""Rules that hold for every agent: titles, times, token counts and worktrees."""

import os
import re
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Annotated, Any

from msgspec import Meta

Count = Annotated[int, Meta(ge=0, le=10**12)]
"""A token count. The bound keeps a corrupt one from overflowing a sum."""

_TITLE_LIMIT = 500
_PLAN_OPENING = "Implement the following plan:"
_LAST_SECOND = 253402128000  # two days before year 10000, which no time zone can print
_AGENT_WORKTREES = "/.claude/worktrees/"


def title_from_prompt(prompt: str) -> str:
    text = prompt.lstrip()
    if text.startswith(_PLAN_OPENING):
        plan = text.removeprefix(_PLAN_OPENING)
        heading = re.search(r"^#{1,6}[ \t]+(?:Plan:[ \t]*)?(\S.*)", plan, re.MULTILINE)
        text = heading[1] if heading else plan.strip() or text
    title = " ".join(text[: _TITLE_LIMIT * 4].split())
    return title if len(title) <= _TITLE_LIMIT else title[: _TITLE_LIMIT - 1] + "…"


def choose_title(*candidates: str | None, first_prompt: str | None, command: str | None, cwd: str, id: str) -> str:
    """The first name that is not blank, else the first prompt, the command, or the folder's name."""
    for name in candidates:
        if name and not name.isspace():
            return name
    return title_from_prompt(first_prompt or command or "") or os.path.basename(cwd) or id


def seconds(moment: datetime | None) -> float | None:
    """Seconds since the epoch, or None for a time that is missing or absurd."""
    if moment is None:
        return None
    try:
        value = moment.timestamp()
    except (ValueError, OverflowError):
        return None
    return value if 0 < value < _LAST_SECOND else None


def latest(moments: list[datetime | None]) -> datetime | None:
    """The latest time that makes sense, converting only that one where possible."""
    with suppress(TypeError):
        moment = max(filter(None, moments), default=None)
        if moment is None or seconds(moment):
            return moment
    return max(moments, key=lambda moment: seconds(moment) or 0)


def seconds_from_ms(milliseconds: float | None) -> float | None:
    return milliseconds / 1000 if milliseconds and 0 < milliseconds < _LAST_SECOND * 1000 else None


def usable_folder(path: str | None) -> str:
    """A folder from a transcript, or "" for one that no system call would take."""
    return path if path and "\0" not in path else ""


def strings_in(value: Any) -> str:
    """All the text in a tool's input, a line for each string."""
    found: list[str] = []
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, dict | list):
            pending.extend(reversed(item.values() if isinstance(item, dict) else item))
    return "\n".join(found)


@cache
def repository_of(cwd: str) -> str | None:
    """The main checkout, if the folder is in a git worktree."""
    if _AGENT_WORKTREES in cwd:
        return cwd.partition(_AGENT_WORKTREES)[0]
    folder = cwd
    while os.path.isabs(folder) and folder != os.path.dirname(folder):
        marker = os.path.join(folder, ".git")
        if os.path.isdir(marker):
            return None
        if os.path.isfile(marker):
            return _repository_named_in(marker)
        folder = os.path.dirname(folder)
    return None


def _repository_named_in(marker: str) -> str | None:
    try:
        with open(marker, encoding="utf-8", errors="replace") as file:
            git_dir = file.readline(4096).removeprefix("gitdir:").strip()
    except OSError:
        return None
    common, found, _ = os.path.normpath(os.path.join(os.path.dirname(marker), git_dir)).rpartition("/worktrees/")
    return common.removesuffix("/.git") if found else None
