"""Finding deletions, and putting them back."""

import os
import stat
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import msgspec

from ccr import paths
from ccr.errors import CcrError
from ccr.index.index import Index
from ccr.manage import archive, bundle, journal, moving, record, scratch, system_trash
from ccr.manage.bundle import Deletion, Entry
from ccr.manage.titles import quotable
from ccr.sources.discovery import Discovery, Location
from ccr.sources.store import Trashing

_Locations = Callable[[Trashing], dict[str, Location]]


class InTheWayError(CcrError):
    """A session's id is in use again, so it stays in its bundle."""

    def __init__(self, entry: Entry, path: str, folder: str, restored: list[str]) -> None:
        super().__init__("changes.in_the_way", title=quotable(entry.title), id=entry.id, path=path, folder=folder)
        self.restored = restored
        """The titles of the other sessions, which are back."""


def restorable(index: Index, store_id: str | None = None) -> list[Deletion]:
    """The deletions from the stores in use, or from one, newest first, each with the sessions that it still holds."""

    def is_wanted(entry: Entry) -> bool:
        store = origin_of(index, entry)
        return store is not None and store_id in (None, store.id)

    deletions = (found.with_only(list(filter(is_wanted, found.sessions))) for found in _stored())
    return [deletion for deletion in deletions if deletion.sessions]


def latest(deletions: list[Deletion]) -> Deletion:
    """The first of `restorable`, unless there is a later one that cannot be reached."""
    nothing = CcrError("changes.nothing_to_restore")
    if (reason := not_found(nothing, after=deletions[0].name if deletions else "")) is not nothing or not deletions:
        raise reason
    return deletions[0]


def not_found(otherwise: CcrError, after: str = "") -> CcrError:
    """Why a deletion was not found: the system may forbid looking in its Trash, as macOS can."""
    for name, ids in reversed(record.read().items()):
        if name == after:
            break
        if ids and any(_is_forbidden(place, name) for place in system_trash.places()):
            return CcrError("changes.trash_closed", name=name)
    return otherwise


def at_path(path: str) -> Deletion:
    """The bundle in a folder, wherever that is. Its manifest's path will do too."""
    folder = os.path.realpath(os.path.dirname(path) if os.path.basename(path) == bundle.MANIFEST else path)
    if not (deletion := bundle.load(folder)):
        raise CcrError("changes.not_a_bundle", path=path)
    return deletion


def with_needs(deletions: list[Deletion], session_id: str) -> list[Deletion]:
    """A session's latest deletion, and those of the sessions that it cannot resume without, these first."""
    newest = {entry.id: (deletion, entry) for deletion in reversed(deletions) for entry in deletion.sessions}
    wanted, found = [session_id], []
    while wanted:
        if place := newest.pop(wanted.pop(), None):
            found.append(place[0].with_only([place[1]]))
            wanted += place[1].needs
    return found[::-1]


def restore(index: Index, deletion: Deletion) -> list[str]:
    """Put sessions back in their agent's present folders, overwriting nothing. Returns their titles."""
    try:
        with journal.locked():
            for finished in journal.finish_abandoned(index):
                if finished.name == deletion.name and finished.ids == deletion.ids:
                    return finished.titles
            present = _still_held(deletion)
            if not os.access(present.folder, os.W_OK):
                raise CcrError("changes.bundle_read_only", path=present.folder)
            is_recorded = present.name in record.read()
            here = cache(_locations)
            entries = [_vetted(present, entry, index, is_recorded, here) for entry in present.sessions]
            taken = _in_the_way(entries, index, here)
            free = present.with_only([entry for entry in entries if entry.original(entry.paths[0]) not in taken])
            if free.sessions:
                journal.restore(free)
            if deletion.claim and not os.path.isdir(deletion.folder):
                journal.finish_trash(deletion.name)
                deletion.let_go()
    except OSError as error:
        path = error.filename2 or error.filename or deletion.folder
        raise CcrError("changes.restore_failed", path=path, reason=error.strerror or error) from error
    for entry in entries:
        if path := taken.get(entry.original(entry.paths[0])):
            raise InTheWayError(entry, path, present.folder, free.titles)
    return free.titles


def _stores_for(index: Index, entry: Entry) -> list[Trashing]:
    return [s for s in index.stores.values() if isinstance(s, Trashing) and s.agent.name == entry.agent]


def origin_of(index: Index, entry: Entry) -> Trashing | None:
    """The store that it was taken from, if that is still in use."""
    name = entry.paths[0].partition("/")[0]
    homes = ((store, store.folders().get(name)) for store in _stores_for(index, entry))
    return next((store for store, home in homes if home and _is_same(home, entry.folders[name])), None)


@cache
def _is_same(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _is_forbidden(place: str, name: str) -> bool:
    try:
        bundle.load(os.path.join(place, name))
    except (OSError, CcrError) as error:
        return isinstance(error, PermissionError)
    return False


def _stored() -> list[Deletion]:
    """Every bundle that can be found, newest first."""
    recorded = record.read()
    copies = defaultdict(list)
    for place in (bundle.own_dir(), *system_trash.places()):
        try:
            names = os.listdir(place)
        except OSError as error:
            # macOS may refuse to list its Trash, and still open what is in it.
            names = list(recorded) if isinstance(error, PermissionError) else []
        for name in filter(bundle.starts_with_name, names):
            with suppress(OSError, CcrError):
                if found := bundle.load(os.path.join(place, name)):
                    ids = set(recorded.get(found.name, found.ids))
                    held = [entry for entry in found.sessions if entry.id in ids and found.holds(entry)]
                    copies[found.name].append(found.with_only(held))
    # A Trash that has to copy a bundle leaves two if it is interrupted, and one of them is whole.
    whole = [max(same, key=_completeness) if len(same) > 1 else same[0] for same in copies.values()]
    return sorted(whole, key=lambda deletion: deletion.manifest.deleted_at, reverse=True)


def _completeness(deletion: Deletion) -> tuple[int, int]:
    return sum(map(deletion.size, deletion.sessions)), len(list(moving.walk(deletion.folder)))


def _still_held(deletion: Deletion) -> Deletion:
    """Since it was found, another process may have sent a bundle to the Trash, or restored some of it."""
    if not os.path.isdir(deletion.folder):
        folder = next((found.folder for found in _stored() if found.name == deletion.name), deletion.folder)
        deletion = Deletion(folder, deletion.manifest)
    if not (held := [entry for entry in deletion.sessions if deletion.holds(entry)]):
        raise CcrError("changes.nothing_left", name=deletion.name)
    return deletion.with_only(held)


def _vetted(deletion: Deletion, entry: Entry, index: Index, is_recorded: bool, here: _Locations) -> Entry:
    """The entry, aimed at the account that it came from, or else the present one. No other folder is trusted."""
    if not (store := origin_of(index, entry) or next(iter(_stores_for(index, entry)), None)):
        raise CcrError("changes.newer_format", path=deletion.folder)
    stores = archive.with_its_archive(index.stores, store)
    folders = {name: folder for one in stores for name, folder in one.folders().items()}
    real = Deletion(os.path.realpath(deletion.folder), deletion.manifest)
    for path in entry.paths:
        parent = os.path.dirname(real.stored(entry, path))
        if (
            path.partition("/")[0] not in folders
            or not any(one.may_restore(entry.id, path) for one in stores if path.partition("/")[0] in one.folders())
            or os.path.realpath(parent) != parent
            or paths.is_within(os.path.realpath(folders[path.partition("/")[0]]), real.folder)
        ):
            raise CcrError("changes.unsafe_bundle", folder=deletion.folder, path=path)
    # The agent would write through a link, so only a bundle that was made here may have one.
    if not is_recorded:
        for path, status in moving.walk(deletion.stored(entry)):
            if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
                raise CcrError("changes.unsafe_bundle", folder=deletion.folder, path=path)
    own = [path for path in entry.paths if path.partition("/")[0] in store.folders() and store.origin != "archived"]
    if own and not (is_recorded and all(entry.id in path for path in own)):
        _check_as_found(deletion, entry, own, store, None if is_recorded else here(store))
    return msgspec.structs.replace(entry, folders=folders)


def _check_as_found(
    deletion: Deletion, entry: Entry, own: list[str], store: Trashing, here: dict[str, Location] | None
) -> None:
    """Not every name says whose a file is, so the agent's own store reads them, in a scratch account of links."""
    from ccr.manage.stage import scratch_store

    if any(os.path.islink(deletion.stored(entry, path)) for path in own):
        return  # It was made here, and a relative link leads nowhere from a bundle.
    with scratch.folder() as folder:
        inside = scratch_store(folder, entry.agent, deletion.folder)
        laid_out = msgspec.structs.replace(entry, folders=inside.folders(), paths=own)
        links = {laid_out.original(path): path for path in own if moving.status_of(deletion.stored(entry, path))}
        for link, path in sorted(links.items()):
            if not os.path.lexists(link):
                paths.make_private_dir(os.path.dirname(link))
                os.symlink(deletion.stored(entry, path), link)
        location = _locations(inside).get(entry.id)
        is_misfit = location and here and entry.id not in here and not store.fits(location, here.values())
        strays = set(links)
        # What ties two copies of one session together may not be in the bundle, so each is looked at alone too.
        while location and strays:
            strays.difference_update(found := inside.removable_paths(location))
            if not (strays and found[0] in links and os.path.islink(found[0])):
                break
            os.unlink(found[0])
            location = _locations(inside).get(entry.id)
        if strays:
            raise CcrError("changes.unsafe_bundle", folder=deletion.folder, path=links[min(strays)])
        if is_misfit:
            raise CcrError("carrying.does_not_fit", title=quotable(entry.title), id=entry.id, agent=store.agent.label)


def _locations(store: Trashing) -> dict[str, Location]:
    store.discover(found := Discovery())
    return {location.id: location for location in found.locations}


def _in_the_way(entries: list[Entry], index: Index, here: _Locations) -> dict[str, str]:
    """By an entry's transcript, the one that already has its id in that store, in whichever folder."""
    taken = {}
    for entry in entries:
        path, store = entry.original(entry.paths[0]), origin_of(index, entry)
        if moving.status_of(path):
            taken[path] = path
        elif store and (other := here(store).get(entry.id)):
            taken[path] = other.path
    return taken
