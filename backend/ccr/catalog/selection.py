"""Choosing sessions: by scope, in an order, or one by what the user called it."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from ccr.errors import CcrError, MisuseError
from ccr.model import Session, Usage
from ccr.search import folders

SAFE_PREFIX = 8
"""The shortest id prefix that resumes without the picker, renames or trashes."""

_TWO_GROUPS = 13

SORTS: dict[str, Callable[[Session], Any]] = {
    "time": lambda session: -session.last_active,
    "title": lambda session: session.title.strip().casefold(),
    "dir": lambda session: session.cwd.casefold(),
    "size": lambda session: -session.size,
    "cost": lambda session: -session.priced_cost,
    "messages": lambda session: -session.messages,
    "tokens": lambda session: -session.tokens.total,
}


class Scope(Struct):
    folder: str | None = None
    """This folder and below, with its worktrees; None for everywhere."""
    hidden: bool = False
    expired: bool = False
    agent: str | None = None


def in_folder(sessions: Iterable[Session], folder: str) -> list[Session]:
    is_inside = folders.inside(folder)
    return [session for session in sessions if is_inside(session.cwd) or is_inside(session.repository)]


def select(sessions: list[Session], scope: Scope, sort: str = "time") -> list[Session]:
    """`sessions` are newest first, and ties stay so."""
    chosen = [
        session
        for session in (in_folder(sessions, scope.folder) if scope.folder else sessions)
        if (scope.hidden or not session.hidden)
        and (scope.expired or session.origin != "expired")
        and scope.agent in (None, session.agent)
    ]
    return chosen if sort == "time" else sorted(chosen, key=SORTS[sort])


class NoMatchError(CcrError):
    pass


class AmbiguousError(CcrError):
    def __init__(self, reference: str, candidates: list[Session]) -> None:
        super().__init__("sessions.ambiguous", reference=reference, count=len(candidates))
        self.candidates = candidates


def with_id_prefix(sessions: list[Session], prefix: str) -> list[Session]:
    prefix = prefix.lower()
    return [session for session in sessions if session.id.lower().startswith(prefix)]


def id_length(shown: Iterable[Session], sessions: list[Session]) -> int:
    """How much of their ids tells `shown` from all others. Ids that start with the time often share 8 characters."""
    sharing = Counter(session.id[:SAFE_PREFIX] for session in sessions)
    return SAFE_PREFIX if all(sharing[session.id[:SAFE_PREFIX]] == 1 for session in shown) else _TWO_GROUPS


def find(sessions: list[Session], reference: str, strict: bool = False) -> Session:
    """The session with that id, number, title or id prefix. `strict` refuses numbers and short prefixes."""
    is_number = reference.isascii() and reference.isdigit() and len(reference) < SAFE_PREFIX
    by_prefix = with_id_prefix(sessions, reference) if reference else []
    is_short = len(reference) < SAFE_PREFIX
    matches = (
        ([s for s in sessions if s.number == int(reference)] if is_number and not strict else [])
        or [session for session in by_prefix if len(session.id) == len(reference)]
        or [session for session in sessions if session.title == reference]
        # One or two digits are a number that is out of range, whatever id happens to start with them.
        or ([] if (strict and is_short) or (is_number and len(reference) < 3) else by_prefix)
    )
    if len(matches) > 1:
        raise AmbiguousError(reference, matches)
    if matches:
        return matches[0]
    if strict and (is_number or by_prefix):
        raise MisuseError("sessions.no_numbers" if is_number else "sessions.short_prefix", reference=reference)
    raise NoMatchError("sessions.no_match", reference=reference)


class Project(Struct):
    path: str
    exists: bool
    last_active: float
    sessions: int = 0
    size: int = 0
    tokens: Usage = Usage()
    priced_cost: float = 0.0
    unpriced_tokens: int = 0


def projects(sessions: list[Session]) -> list[Project]:
    """The sessions' folders, most recently used first."""
    found: dict[str, Project] = {}
    for session in sorted(sessions, key=SORTS["time"]):
        project = found.setdefault(session.cwd, Project(session.cwd, session.cwd_exists, session.last_active))
        project.sessions += 1
        project.size += session.size
        project.tokens += session.tokens
        project.priced_cost += session.priced_cost
        project.unpriced_tokens += session.unpriced_tokens
    return list(found.values())
