"""Choosing sessions to trash by their age, size and state."""

import os
import stat
from collections import Counter
from functools import cache
from unicodedata import normalize

from msgspec import Struct

from ccr import paths
from ccr.errors import CcrError
from ccr.index.index import Index
from ccr.manage import archive, moving, trash
from ccr.model import Session

# What is missing from these may be a volume that is not mounted, or a folder of a container or another machine.
_HOLD_VOLUMES = ("/Volumes", "/Network", "/mnt", "/media", "/run/media", "/net")
_HOLD_ROOTS = ("/", "/Users", "/home", "/opt", "/srv", "/usr/local", "/usr/src", "/var", "/var/www")
_HOLD_CLOUDS = ("/Library/CloudStorage", "/gvfs")


class Criteria(Struct):
    """All of those that are given must hold."""

    older_than: float | None = None
    """The last message was before this moment."""
    larger_than: float | None = None
    """Bytes of transcript, as the list shows them."""
    empty: bool = False
    missing: bool = False

    def choose(self, sessions: list[Session]) -> tuple[list[Session], list[CcrError]]:
        """Those that match, and a note on each folder that only may be gone."""
        matching = list(filter(self._match, sessions))
        if not self.missing:
            return matching, []
        is_gone = cache(_is_gone)
        orphans = []
        doubtful: Counter[str] = Counter()
        for session in matching:
            # A session that names no folder has not lost one.
            answers = {folder: is_gone(folder) for folder in (session.cwd, *session.folders) if folder}
            if answers and all(answers.values()):
                orphans.append(session)
            elif False not in answers.values():
                doubtful.update([folder for folder in answers if answers[folder] is None][:1])
        return orphans, [CcrError("changes.may_exist", folder=folder, count=n) for folder, n in doubtful.items()]

    def _match(self, session: Session) -> bool:
        return (
            (self.older_than is None or session.last_active < self.older_than)
            and (self.larger_than is None or session.size > self.larger_than)
            and (not self.empty or _is_empty(session))
        )


def sort_out(
    index: Index, matching: list[Session], everyone: list[Session]
) -> tuple[list[Session], list[CcrError], list[CcrError]]:
    """As for any trash, but pinned sessions stay, and so do stubs of what the archive has."""
    stubs = {one.key: one for one in matching if not one.pinned and _is_stub(index, one)}
    rest = [one for one in matching if not one.pinned and one.key not in stubs]
    chosen, refusals, warnings = trash.sort_out(index, rest, everyone)
    refusals += [CcrError("keep.is_stub", id=one.id, path=one.path) for one in stubs.values()]
    return chosen, trash.pinned(matching) + refusals, warnings


def _is_stub(index: Index, session: Session) -> bool:
    """An agent that is open when its transcript is deleted starts a new file with the same id."""
    if session.messages or not (copies := archive.of(index.stores, index.store_of(session))):
        return False
    from ccr.manage.archiving import has_more_than_the_agent

    return os.path.isdir(folder := copies.bundle(session.id)) and has_more_than_the_agent(folder)


def _is_empty(session: Session) -> bool:
    is_known = session.is_understood and session.is_billed and not session.skipped_lines
    return is_known and not session.messages and not session.tokens.total


def _is_gone(folder: str) -> bool | None:
    """None unless it is certain."""
    # U+FFFD stands for bytes that the agent could not record.
    if not os.path.isabs(folder) or "\ufffd" in folder:
        return None
    try:
        # The name on disk is UTF-8, whatever this locale is. A link may lead to another volume.
        path = os.path.realpath(os.fsdecode(folder.encode()))
        if status := moving.status_of(path):
            return not stat.S_ISDIR(status.st_mode)
        parent, name = os.path.split(path)
        while not moving.status_of(parent):
            parent, name = os.path.split(parent)
        return None if _may_hide(parent, name) else True
    except OSError, ValueError:
        return None


def _may_hide(parent: str, name: str) -> bool:
    """Whether something that is not in this folder now may yet belong there."""
    if parent in _HOLD_ROOTS or parent.endswith(_HOLD_CLOUDS):
        return True
    for place in _HOLD_VOLUMES:
        is_there = paths.is_within(os.path.join(parent, name), place)
        if is_there and (not paths.is_within(parent, place) or os.stat(parent).st_dev == os.stat(place).st_dev):
            return True
    names = _names_in(parent, os.stat(parent).st_mtime_ns)
    # A mount point with nothing mounted is an empty folder. The agent's own folder of worktrees is never one.
    return _composed(name) in names or not (names or parent.endswith("/.claude/worktrees"))


@cache
def _names_in(folder: str, *version: int) -> set[str]:
    return set(map(_composed, os.listdir(folder))) - {".DS_Store"}


def _composed(name: str) -> str:
    """The agent may have composed accents that the disk keeps apart."""
    return normalize("NFC", os.fsencode(name).decode(errors="replace"))


def space_freed(index: Index, sessions: list[Session]) -> dict[str, int]:
    """Bytes by key, side files included. A file with hard links counts once, and only if every link goes."""
    links: Counter[tuple[int, int]] = Counter()
    freed = dict.fromkeys((session.key for session in sessions), 0)
    for session in sessions:
        for path in trash.removable_paths(index, session):
            for _, status in moving.walk(path):
                links[status.st_dev, status.st_ino] += 1
                if stat.S_ISREG(status.st_mode) and links[status.st_dev, status.st_ino] == status.st_nlink:
                    freed[session.key] += status.st_size
    return freed
