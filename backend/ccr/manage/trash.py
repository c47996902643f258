"""Trashing sessions: `check` before asking, `hold` to take them out of the list, and `release` to the system Trash."""

import os
from collections.abc import Iterator
from contextlib import suppress

from ccr import paths
from ccr.errors import CcrError
from ccr.index.index import Index
from ccr.manage import bundle, journal, moving, record
from ccr.manage.bundle import Deletion, Entry
from ccr.manage.titles import quotable
from ccr.model import Session

__all__ = ["Deletion", "check", "hold", "release", "sort_out"]


def check(index: Index, chosen: list[Session], everyone: list[Session]) -> list[CcrError]:
    """Raises the reason if any of `chosen` cannot go. Returns the warnings."""
    _, refusals, warnings = sort_out(index, chosen, everyone)
    if refusals:
        raise refusals[0]
    return warnings


def sort_out(
    index: Index, chosen: list[Session], everyone: list[Session]
) -> tuple[list[Session], list[CcrError], list[CcrError]]:
    """Those of `chosen` that can go, why each of the others cannot, and the warnings."""
    running = {store: index.sources[store].running() for store in {session.store for session in chosen}}
    going: dict[str, Session] = {}
    refusals = []
    for session in chosen:
        if refusal := _refusal(index, session, running[session.store]):
            refusals.append(refusal)
        else:
            going[session.id] = session
    # A session that has to stay may itself be a fork, which then keeps its own parent.
    warnings = []
    staying = [session for session in everyone if session.id not in going]
    while staying:
        others, staying = staying, []
        for session in list(going.values()):
            for fork, is_required in _dependents(index, session, others):
                key = "changes.fork_needs_it" if is_required else "changes.fork_loses_output"
                problem = CcrError(key, title=quotable(session.title), fork=quotable(fork.title), fork_id=fork.id)
                if is_required:
                    refusals.append(problem)
                    staying.append(going.pop(session.id))
                    break
                warnings.append(problem)
    return list(going.values()), refusals, warnings


def _refusal(index: Index, session: Session, running: set[str]) -> CcrError | None:
    if session.origin != "cli":
        return CcrError(f"changes.trash_{session.origin}", title=quotable(session.title))
    if session.id in running:
        return CcrError("changes.running", title=quotable(session.title))
    if session.id not in index.units[session.store] or not os.path.lexists(index.unit(session).files[0].path):
        return CcrError("changes.gone", title=quotable(session.title))
    return None


def _dependents(index: Index, session: Session, others: list[Session]) -> Iterator[tuple[Session, bool]]:
    units = index.units[session.store]
    # Telling may take reading a whole transcript. A fork that does not say that it is one began as a copy.
    suspects = (
        units[other.id]
        for other in others
        if other.store == session.store and other.id in units
        if other.forked_from
        or other.cwd == session.cwd
        or (other.started_at <= session.last_active and session.started_at <= other.last_active)
    )
    for fork_id, is_required in index.source(session).dependents(index.unit(session), suspects):
        yield from ((other, is_required) for other in others if other.id == fork_id)


def hold(index: Index, chosen: list[Session]) -> Deletion:
    """Move sessions into a bundle in ccr's own folder, all of them or none. Refresh the catalog afterwards either way.

    The bundle stays there until `release`, or until this process has ended and another one runs.
    """
    chosen = list({session.id: session for session in chosen}.values())
    try:
        with journal.locked():
            journal.finish_abandoned(index)
            check(index, chosen, [])
            record.read()  # Neither finishing nor rolling back could do without it.
            deletion = bundle.new([_entry(index, session) for session in chosen])
            try:
                journal.begin_trash(deletion)
                _gather(index, chosen, deletion)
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
    source, units = index.source(session), index.units[session.store]
    folders = source.folders()
    relative = []
    for path in source.removable_paths(units[session.id]):
        # One of the folders may lie in another; the nearest counts.
        name = max((n for n in folders if paths.is_within(path, folders[n])), key=lambda n: len(folders[n]))
        relative.append(f"{name}/{os.path.relpath(path, folders[name])}")
    needs = []
    if parent := units.get(session.forked_from or ""):
        needs = [parent.id for _, is_required in source.dependents(parent, [units[session.id]]) if is_required][:1]
    return Entry(session.id, session.agent, session.title, session.cwd, folders, relative, needs)


def _gather(index: Index, chosen: list[Session], deletion: Deletion) -> None:
    for session, entry in zip(chosen, deletion.sessions, strict=True):
        _refuse_running(index, [session])
        for path in entry.paths:
            moving.move(entry.original(path), deletion.stored(entry, path), deletion.draft)
        if not deletion.holds(entry):
            raise CcrError("changes.gone", title=quotable(session.title))
    # One that started during the move would carry on in a stub.
    _refuse_running(index, chosen)


def _refuse_running(index: Index, sessions: list[Session]) -> None:
    running = {source: source.running() for source in set(map(index.source, sessions))}
    for session in sessions:
        if session.id in running[index.source(session)]:
            raise CcrError("changes.running", title=quotable(session.title))


def _purge_cache(index: Index, ids: list[str]) -> None:
    try:
        index.forget(set(ids))
    except OSError as error:
        # A cache that could never be made holds no text.
        if os.path.isdir(index.cache.text_folder):
            raise CcrError("changes.cache_stuck", path=index.cache.folder, reason=error.strerror or error) from error
