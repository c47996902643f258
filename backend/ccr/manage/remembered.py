"""What ccr itself remembers about sessions: their pins, and the new folders that their agents could not be told."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from msgspec import Struct

from ccr import atomic, paths
from ccr.errors import CcrError
from ccr.manage import versioned
from ccr.model import Session
from ccr.sources.discovery import is_uuid
from ccr.sources.store import Store

Stores = Mapping[str, Store]


class Mark(Struct):
    """Names one session."""

    agent: str
    store: str
    """See `Store.place`."""
    id: str
    started_at: float

    def __post_init__(self) -> None:
        versioned.check_paths(self.store)

    def is_of(self, session: Session, store: Store) -> bool:
        # Goose uses a deleted session's id again. A UUID never is, and its session may lose its first lines.
        is_same = is_uuid(self.id) or abs(self.started_at - session.started_at) < 1
        return bool(is_same) and self.agent == session.agent and store.is_at(self.store)


class Moved(Mark):
    folders: dict[str, str]
    """By each folder that the agent has on record, where that is now."""

    def __post_init__(self) -> None:
        versioned.check_paths(self.store, *self.folders.values())


class Pins(Struct):
    version: int = 1
    sessions: list[Mark] = []


class Folders(Struct):
    version: int = 1
    sessions: list[Moved] = []
    left: list[str] = []
    """The folders that sessions were moved from. They may go back there even if it is gone."""


def _path[R: (Pins, Folders)](kind: type[R]) -> str:
    return os.path.join(paths.data_dir(), f"{kind.__name__.lower()}.json")


def read[R: (Pins, Folders)](kind: type[R]) -> R:
    """Raises CcrError for a file that is damaged or newer, which is therefore never written over."""
    try:
        with open(_path(kind), "rb") as file:
            return versioned.decode(file.read(), kind, _path(kind), "keep.damaged")
    except FileNotFoundError, NotADirectoryError:
        return kind()


def has_pins() -> bool:
    return os.path.exists(_path(Pins))


@contextmanager
def editing[R: (Pins, Folders)](kind: type[R]) -> Iterator[R]:
    from ccr.manage import journal

    with journal.locked():
        yield (content := read(kind))
        atomic.write(_path(kind), versioned.encode(content), durable=True)


def _finder[M: Mark](marks: Iterable[M], stores: Stores) -> Callable[[Session], M | None]:
    by_id: dict[str, list[M]] = {}
    for mark in marks:
        by_id.setdefault(mark.id, []).append(mark)
    return lambda s: next((m for m in by_id[s.id] if m.is_of(s, stores[s.store])), None) if s.id in by_id else None


def apply(sessions: list[Session], stores: Stores) -> None:
    """To rows that are fresh from the index. A list does without a file that cannot be read."""
    with suppress(OSError, CcrError):
        pin_of = _finder(pins := read(Pins).sessions, stores)
        for session in sessions if pins else ():
            session.pinned = pin_of(session) is not None
    with suppress(OSError, CcrError):
        move_of = _finder(moves := read(Folders).sessions, stores)
        for session in sessions if moves else ():
            if moved := move_of(session):
                now = moved.folders
                session.cwd = now.get(session.cwd, session.cwd)
                session.folders = tuple(now.get(folder, folder) for folder in session.folders)
                session.repository = session.repository and now.get(session.repository, session.repository)


def pin(sessions: list[Session], stores: Stores, is_pinned: bool) -> None:
    with editing(Pins) as pins:
        known = list(map(_finder(pins.sessions, stores), sessions))
        pins.sessions = [mark for mark in pins.sessions if mark not in known]
        if is_pinned:
            pins.sessions += [Mark(s.agent, stores[s.store].place, s.id, s.started_at) for s in sessions]


def move(moves: list[tuple[Session, dict[str, str]]], stores: Stores) -> None:
    """With each session: by each folder that it is listed with, the new one. None at all forgets its earlier moves."""
    with editing(Folders) as folders:
        move_of = _finder(folders.sessions, stores)
        for session, changes in moves:
            if not (moved := move_of(session)):
                moved = Moved(session.agent, stores[session.store].place, session.id, session.started_at, {})
                folders.sessions.append(moved)
            now = {listed: new for listed, new in changes.items() if listed not in moved.folders.values()}
            now |= {recorded: changes.get(listed, listed) for recorded, listed in moved.folders.items()}
            moved.folders = {recorded: new for recorded, new in now.items() if changes and recorded != new}
        folders.sessions = [moved for moved in folders.sessions if moved.folders]
