"""Rules that hold for every agent: titles, times, requests, deep text and worktrees."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Annotated, Any, Literal

from msgspec import Meta

from ccr.model import Request
from ccr.sources.base import Emit

Depth = Literal["index", "read", "full"]
"""How much a parser keeps: what a row needs, every turn, or also thinking and the input and output of tools."""

Count = Annotated[int, Meta(ge=0, le=10**12)]
"""A token count. The bound keeps a corrupt one from overflowing a sum."""

_TITLE_LIMIT = 500
_DETAIL_LIMIT = 1_000_000
_PLAN_OPENING = "Implement the following plan:"
_LAST_SECOND = 253402128000  # two days before year 10000, which no time zone can print
_AGENT_WORKTREES = "/.claude/worktrees/"


def title_from_prompt(prompt: str) -> str:
    text = prompt.lstrip()
    if text.startswith(_PLAN_OPENING):
        plan = text.removeprefix(_PLAN_OPENING)
        heading = re.search(r"^#{1,6}[ \t]+(?:Plan:[ \t]*)?(\S.*)", plan, re.MULTILINE)
        text = heading[1] if heading else plan.strip() or text
    return abridged(" ".join(text[: _TITLE_LIMIT * 4].split()), _TITLE_LIMIT)


def abridged(text: str, limit: int = _DETAIL_LIMIT) -> str:
    """Text as it is kept beside a row. One huge prompt there would be a burden on listing every other session."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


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


def models_used(named: Iterable[str], requests: Iterable[Request]) -> tuple[str, ...]:
    """The conversation's own models in order, then those that were only paid for, such as a subagent's."""
    return tuple(dict.fromkeys((*named, *sorted({request.model for request in requests} - {""}))))


def date_undated(requests: Iterable[Request], moment: float) -> bool:
    """Give a time to the requests that have none. True if there were any, since a later scan may choose another."""
    undated = [request for request in requests if not request.time]
    for request in undated:
        request.time = moment
    return bool(undated)


def only_deep(emit: Emit) -> Emit:
    """Passes on what the index does not have already."""
    return lambda passages: emit([one for one in passages if one[0] in ("output", "thinking", "subagent")])


def as_subagent(emit: Emit) -> Emit:
    return lambda passages: emit([("subagent", text) for _, text in passages])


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
