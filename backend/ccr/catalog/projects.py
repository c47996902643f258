"""Sessions by where they ran."""

from collections.abc import Iterable

from msgspec import Struct

from ccr.model import Session, Total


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
