"""Choosing sessions to trash by their age, size and state."""

import stat
from collections import Counter

from msgspec import Struct

from ccr.index.index import Index
from ccr.manage import moving
from ccr.model import Session


class Criteria(Struct):
    """All of those that are given must hold."""

    older_than: float | None = None
    """The last message was before this moment."""
    larger_than: float | None = None
    """Bytes of transcript, as the list shows them."""
    empty: bool = False
    missing: bool = False

    def match(self, session: Session) -> bool:
        return (
            (self.older_than is None or session.last_active < self.older_than)
            and (self.larger_than is None or session.size > self.larger_than)
            and (not self.empty or not session.prompts)
            # A session that names no folder has not lost one.
            and (not self.missing or (bool(session.cwd) and not session.cwd_exists))
        )


def space_freed(index: Index, sessions: list[Session]) -> dict[str, int]:
    """Bytes by id, side files included. A file with hard links counts once, and only if every link goes."""
    links: Counter[tuple[int, int]] = Counter()
    freed = dict.fromkeys((session.id for session in sessions), 0)
    for session in sessions:
        for path in index.source(session).removable_paths(index.unit(session)):
            for _, status in moving.walk(path):
                links[status.st_dev, status.st_ino] += 1
                if stat.S_ISREG(status.st_mode) and links[status.st_dev, status.st_ino] == status.st_nlink:
                    freed[session.id] += status.st_size
    return freed
