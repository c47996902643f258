"""Trashing sessions: `check` before asking, `hold` to take them out of the list, and `release` to the system Trash.

`force` is the user's word that a session is not running, where ccr cannot tell. One that is known to run never goes.
"""

import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import cast

from ccr import paths
from ccr.errors import CcrError
from ccr.index.index import Index
from ccr.manage import archive, bundle, journal, moving, record, remembered
from ccr.manage.bundle import Deletion, Entry
from ccr.manage.titles import quotable
from ccr.model import Session
from ccr.sources.store import EVERY_SESSION, Trashing

__all__ = ["Deletion", "check", "hold", "pinned", "release", "removable_paths", "running", "sort_out"]


def check(index: Index, chosen: list[Session], everyone: list[Session], force: bool = False) -> list[CcrError]:
    """Raises the reason if any of `chosen` cannot go. Returns the warnings."""
    _, refusals, warnings = sort_out(index, chosen, everyone, force)
    if refusals:
        raise refusals[0]
    return warnings


def pinned(sessions: list[Session]) -> list[CcrError]:
    """A warning for each. Raises CcrError if there is no telling."""
    remembered.read(remembered.Pins)
    return [CcrError("keep.is_pinned", title=quotable(session.title)) for session in sessions if session.pinned]


def sort_out(
    index: Index, chosen: list[Session], everyone: list[Session], force: bool = False
) -> tuple[list[Session], list[CcrError], list[CcrError]]:
    """Those of `chosen` that can go, why each of the others cannot, and the warnings."""
    in_use = running(index, chosen, force)
    going: dict[str, Session] = {}
    refusals = []
    for session in chosen:
        if refusal := in_use.get(session.key) or _refusal(index, session):
            refusals.append(refusal)
        else:
            going[session.key] = session
    # A session that has to stay may itself be a fork, which then keeps its own parent.
    warnings = []
    staying = [session for session in everyone if session.key not in going]
    while staying:
        others, staying = staying, []
        for session, fork, is_required in list(_dependents(index, list(going.values()), others)):
            key = "changes.fork_needs_it" if is_required else "changes.fork_loses_output"
            problem = CcrError(key, title=quotable(session.title), fork=quotable(fork.title), fork_id=fork.id)
            if not is_required:
                warnings.append(problem)
            elif session.key in going:
                refusals.append(problem)
                staying.append(going.pop(session.key))
    return list(going.values()), refusals, warnings


def running(index: Index, sessions: list[Session], force: bool) -> dict[str, CcrError]:
    """By key, the refusal of each session that is running or may be."""
    states = {store: store.running_in_any_account() for store in set(map(index.store_of, sessions))}
    refusals = {}
    for session in sessions:
        state, title = states[index.store_of(session)], quotable(session.title)
        if session.id in state and state[session.id] is None:
            refusals[session.key] = CcrError("changes.running", title=title)
        elif not force and (path := state.get(session.id) or state.get(session.cwd) or state.get(EVERY_SESSION)):
            refusals[session.key] = CcrError("changes.may_be_running", title=title, id=session.id, path=path)
    return refusals


def _refusal(index: Index, session: Session) -> CcrError | None:
    store, location = index.store_of(session), index.location_of(session)
    if not isinstance(store, Trashing):
        return CcrError(f"changes.trash_{store.origin}", title=quotable(session.title), agent=store.agent.label)
    if not (location and os.path.lexists(location.path)):
        return CcrError("changes.gone", title=quotable(session.title))
    return None


def _store(index: Index, id: str) -> Trashing:
    """Of sessions that were not refused."""
    return cast(Trashing, index.stores[id])


def removable_paths(index: Index, session: Session) -> list[str]:
    """With its copy in the archive."""
    stores = archive.with_its_archive(index.stores, _store(index, session.store))
    return [path for store in stores for path in store.removable_paths(index.locations[session.store][session.id])]


def _dependents(index: Index, going: list[Session], others: list[Session]) -> Iterator[tuple[Session, Session, bool]]:
    """Each session with a fork that points into it, and whether the fork needs it."""
    for store in {session.store for session in going}:
        locations = index.locations[store]
        owners = {session.id: session for session in going if session.store == store}
        may_be_fork = _may_be_fork_of(list(owners.values()))
        suspects = {s.id: s for s in others if s.store == store and s.id in locations and may_be_fork(s)}
        found = _store(index, store).dependents([locations[id] for id in owners], [locations[id] for id in suspects])
        yield from ((owners[owner], suspects[fork], is_required) for owner, fork, is_required in found)


def _may_be_fork_of(sessions: list[Session]) -> Callable[[Session], bool]:
    """Telling may take reading a whole transcript. A fork that does not say that it is one began as a copy."""
    folders = {session.cwd for session in sessions}
    starts, ends = zip(*sorted((session.started_at, session.last_active) for session in sessions), strict=True)
    latest_ends = [float("-inf"), *accumulate(ends, max)]
    return lambda other: (
        bool(other.forked_from)
        or other.cwd in folders
        or other.started_at <= latest_ends[bisect_right(starts, other.last_active)]  # it overlaps one of them
    )


def hold(index: Index, chosen: list[Session], force: bool = False, along_with: Deletion | None = None) -> Deletion:
    """Move sessions into a bundle in ccr's own folder, all of them or none. Refresh the catalog afterwards either way.

    The bundle stays there until `release`, or until this process has ended and another one runs.
    """
    chosen = list({session.key: session for session in chosen}.values())
    # A bundle keeps each session under its id.
    if twins := [id for id, count in Counter(session.id for session in chosen).items() if count > 1]:
        raise CcrError("changes.twins", id=twins[0])
    try:
        with journal.locked():
            journal.finish_abandoned(index)
            check(index, chosen, [], force)
            record.read()  # Neither finishing nor rolling back could do without it.
            deletion = bundle.new([_entry(index, session) for session in chosen], along_with)
            try:
                journal.begin_trash(deletion)
                _gather(index, chosen, deletion, force)
                _purge_cache(index, deletion.ids)
                record.add(deletion.name, deletion.ids)
            except BaseException:
                with suppress(OSError, CcrError):
                    journal.roll_back_trash(index, deletion.name)
                deletion.let_go()
                raise
    except OSError as error:
        path = error.filename or paths.data_dir()
        raise CcrError("changes.trash_failed", path=path, reason=error.strerror or error) from error
    return deletion


def release(deletion: Deletion) -> str | None:
    """Send what is left of a held deletion to the system Trash. Returns its folder if it has to stay there."""
    try:
        with journal.locked():
            return journal.finish_trash(deletion.name)
    except OSError:
        return deletion.folder if os.path.isdir(deletion.folder) else None
    finally:
        deletion.let_go()


def _entry(index: Index, session: Session) -> Entry:
    store, locations = _store(index, session.store), index.locations[session.store]
    folders, owned, needs = store.folders(), removable_paths(index, session), store.bases(locations[session.id])
    if (copies := archive.of(index.stores, store)) and copies.bundle(session.id) in owned:
        folders |= copies.folders()
    return bundle.entry_for(session.id, session.agent, session.title, session.cwd, folders, owned, needs)


def _gather(index: Index, chosen: list[Session], deletion: Deletion, force: bool) -> None:
    for session, entry in zip(chosen, deletion.sessions, strict=True):
        _refuse_running(index, [session], force)
        for path in entry.paths:
            moving.move(entry.original(path), deletion.stored(entry, path), deletion.draft)
        if not deletion.holds(entry):
            raise CcrError("changes.gone", title=quotable(session.title))
    # One that started during the move would carry on in a stub.
    _refuse_running(index, chosen, force)


def _refuse_running(index: Index, sessions: list[Session], force: bool) -> None:
    for refusal in running(index, sessions, force).values():
        raise refusal


def _purge_cache(index: Index, ids: list[str]) -> None:
    try:
        index.forget(set(ids))
    except OSError as error:
        # A cache that could never be made holds no text.
        if os.path.isdir(index.cache.folder):
            raise CcrError("changes.cache_stuck", path=index.cache.folder, reason=error.strerror or error) from error
