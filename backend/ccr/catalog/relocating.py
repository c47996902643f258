"""Having sessions follow a project folder that was moved."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ccr import paths
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.manage import journal, moving, remembered, trash
from ccr.manage.remembered import Folders
from ccr.manage.titles import quotable
from ccr.model import Session
from ccr.search.folders import inside
from ccr.sources.discovery import Location
from ccr.sources.store import Moving


class Move(NamedTuple):
    session: Session
    old: str
    new: str


def mapper(pairs: Iterable[tuple[str, str]]) -> Callable[[str], str]:
    """Gives a path's new place, by the pair whose old folder is nearest to it; or else the path itself."""
    tests = [(inside(old), new) for old, new in sorted(pairs, key=lambda pair: -len(pair[0]))]

    def mapped(path: str) -> str:
        for is_inside, new in tests:
            if is_inside(top := path):
                while top != "/" and is_inside(os.path.dirname(top)):
                    top = os.path.dirname(top)
                return os.path.normpath(os.path.join(new, os.path.relpath(path, top)))
        return path

    return mapped


class Relocation:
    """Each session is whole after every step, and what a killed one left undone is still found by the next."""

    def __init__(self, catalog: Catalog, old: str, new: str) -> None:
        # Agents record a folder with its links resolved.
        self.old, self.new = old, os.path.realpath(new)
        self._catalog = catalog
        is_deeper = self.new != old and paths.is_within(self.new, old)
        self._mapped = mapper([(old, self.new), *[(self.new, self.new)] * is_deeper])

    def is_possible(self) -> bool:
        return os.path.isdir(self.new) or self.new in remembered.read(Folders).left

    def likelier_folder(self) -> str | None:
        """`mv shop attic` makes attic/shop. But a repository often has a folder of its own name, too."""
        inner = os.path.join(self.new, os.path.basename(self.old))
        if os.path.isdir(inner) and not os.path.exists(self.old):
            is_repository = {folder: os.path.exists(f"{folder}/.git") for folder in (self.new, inner)}
            return inner if is_repository[inner] or not is_repository[self.new] else None
        return None

    def moves(self) -> list[Move]:
        """Newest first. The folder that the agent has on record counts even if the session is listed with another."""
        found = []
        for session in self._catalog.ready(expired=True).sessions:
            if old := next((one for one in (*session.folders[:1], session.cwd) if self._mapped(one) != one), None):
                found.append(Move(session, old, self._mapped(old)))
        return found

    def check(self, moves: list[Move], force: bool) -> None:
        _refuse_running(self._catalog, [move.session for move in moves], force)

    def run(self, moves: list[Move], force: bool = False) -> list[CcrError]:
        """Returns notes on what did not follow."""
        self.check(moves, force)
        try:
            with remembered.editing(Folders) as folders:
                folders.left = sorted({*folders.left, self.old, os.path.realpath(self.old)})
            notes = self._move_projects(moves) + carry_out(self._catalog, moves, force, self._mapped)
        except OSError as error:
            path = error.filename or paths.data_dir()
            raise CcrError("carrying.move_failed", path=path, reason=error.strerror or error) from error
        if any(isinstance(self._catalog.store_of(move.session), Moving) for move in moves):
            notes.append(CcrError("carrying.settings_stay"))
        self._catalog.refresh()
        return notes

    def _move_projects(self, moves: list[Move]) -> list[CcrError]:
        """A project's memory is under its repository's folder, which may be any from a session's up to the top."""
        projects = {self.old}
        for folder in {move.old for move in moves}:
            while self._mapped(folder) != folder and folder not in projects:
                projects.add(folder)
                folder = os.path.dirname(folder)
        # The order keeps one folder's from landing on another's that has yet to leave.
        order = sorted(projects, key=len, reverse=paths.is_within(self.new, self.old))
        notes = []
        with journal.locked():
            for store in (store for store in self._catalog.stores if isinstance(store, Moving)):
                for source, target in (
                    pair for old in order for pair in store.project_paths_to_move(old, self._mapped(old))
                ):
                    moving.move_apart(source, target)
                    if os.path.exists(source) and not os.path.samefile(source, target):
                        notes.append(CcrError("carrying.left_behind", path=source, target=target))
        return notes


def carry_out(
    catalog: Catalog, moves: list[Move], force: bool = False, mapped: Callable[[str], str] = str
) -> list[CcrError]:
    """Tell each agent, or else remember the folder. Returns why any that could have been told was not."""
    notes, changes = [], []
    # Codex takes a thread that it is told about for the latest.
    for session, old, new in sorted(moves, key=lambda move: move.session.last_active):
        store, location = catalog.store_of(session), catalog.index.location_of(session)
        listed = filter(None, (session.cwd, session.repository, *session.folders))
        change = {folder: mapped(folder) for folder in listed} | {old: new}
        if isinstance(store, Moving) and location:
            _refuse_running(catalog, [session], force)
            try:
                _move_files(store, location, new)
                store.relocate(location, new)
                change = {}
            except CcrError as error:
                notes.append(CcrError("carrying.only_remembered", title=quotable(session.title), why=error))
        changes.append((session, change))
    agents = {catalog.store_of(move.session).agent for move in moves}
    notes += [CcrError("carrying.tied", agent=agent.label) for agent in agents if agent.resumes_only_in_place]
    if changes:
        remembered.move(changes, catalog.index.stores)
    return notes


def _move_files(store: Moving, location: Location, folder: str) -> None:
    pairs = [pair for pair in store.paths_to_move(location, folder) if not moving.is_one(*pair)]
    with journal.locked():
        for source, target in pairs[-1:]:
            if not moving.has_room(source, target):
                raise CcrError("carrying.in_the_way", path=target)
        for source, target in pairs:
            moving.move(source, target)
        if pairs and not os.path.islink(left := os.path.dirname(pairs[-1][0])):
            moving.remove_if_empty(left)


def _refuse_running(catalog: Catalog, sessions: list[Session], force: bool) -> None:
    for refusal in trash.running(catalog.index, sessions, force).values():
        raise CcrError("carrying.may_be_running", **refusal.values) if "path" in refusal.values else refusal


def project_of(old: str, new: str) -> tuple[str, str]:
    """Where a session's folder has gone from `shop/api` to `store/api`, it is `shop` that was renamed."""
    while os.path.basename(old) == os.path.basename(new) != "" and not os.path.exists(os.path.dirname(old)):
        old, new = os.path.dirname(old), os.path.dirname(new)
    return old, new
