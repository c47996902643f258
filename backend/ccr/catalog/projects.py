"""Sessions by where they ran."""

import os
from collections import Counter
from collections.abc import Callable, Iterable

from msgspec import Struct

from ccr import paths
from ccr.model import Session, Total
from ccr.sources.worktrees import likely_repository


class Folder(Struct):
    path: str
    exists: bool
    last_active: float
    spent: Total
    sessions: int = 0
    size: int = 0


def project_of(session: Session) -> str:
    """A worktree belongs to its repository."""
    return session.repository or session.cwd


def adopt_worktrees(sessions: list[Session], every_project: Callable[[], set[str]]) -> list[Session]:
    """Gives the sessions of deleted worktrees their repository, which the folders of other sessions reveal."""
    orphans = [session for session in sessions if not session.repository and "worktrees/" in session.cwd]
    if gone := {cwd for cwd in {session.cwd for session in orphans} if not os.path.isdir(cwd)}:
        projects = every_project() - gone
        repositories = {cwd: likely_repository(cwd, projects) for cwd in gone}
        for session in orphans:
            session.repository = repositories.get(session.cwd)
    return sessions


def labels(sessions: Iterable[Session]) -> dict[str, str]:
    """For each project, the shortest end of its path that is no other's, and more than a number."""
    pending = {project: project.split("/") for project in set(map(project_of, sessions))}
    found: dict[str, str] = {}
    depth = 0
    while pending:
        depth += 1
        ends = {project: "/".join(names[-depth:]) for project, names in pending.items()}
        uses = Counter(ends.values())
        for project, end in ends.items():
            if end == project or (uses[end] == 1 and end.strip("0123456789/")):
                # Whole, the home folder is shown as `~`.
                found[project] = project if project == paths.home() else end
                del pending[project]
    return found


def folders(newest_first: Iterable[Session]) -> list[Folder]:
    """Most recently used first."""
    found: dict[str, Folder] = {}
    for session in newest_first:
        if session.cwd not in found:
            found[session.cwd] = Folder(session.cwd, session.cwd_exists, session.last_active, Total(session.cwd))
        folder = found[session.cwd]
        folder.sessions += 1
        folder.size += session.size
        folder.spent.add(session)
    return list(found.values())
