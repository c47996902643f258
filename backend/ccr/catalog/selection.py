"""Choosing sessions: by scope, and in an order."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from ccr import paths
from ccr.model import Session
from ccr.search import folders
from ccr.sources.worktrees import repository_of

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


def project_around(folder: str) -> str:
    """The main checkout of the repository that it is in; or else the folder itself."""
    top = folder = os.path.abspath(folder)
    ends = ("/", "//", paths.home())
    while not os.path.lexists(f"{top}/.git") and top not in ends:
        top = os.path.dirname(top)
    return repository_of(folder) or (folder if top in ends else top)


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
