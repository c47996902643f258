"""Pins, and keeping the archive in step with the agents' files."""

import os
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING, NamedTuple, cast

from ccr import paths
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.index.cache import FAILURES
from ccr.manage import archive, remembered, versioned
from ccr.manage.archive import Archive
from ccr.manage.remembered import Pins
from ccr.model import Session, session_key
from ccr.sources.store import Trashing

if TYPE_CHECKING:
    from ccr.manage.bundle import Contents

_OTHER_AGENTS_EVERY = 3600
Steps = Generator[CcrError | None]
"""Each step gives what went wrong in it, if anything. That is tried again after the next refresh."""


class Holding(NamedTuple):
    """What one store's archive holds."""

    archive: Archive
    sessions: int
    deleted: int
    """Of those, how many the agent no longer has."""
    size: int
    own_size: int
    """Without the files that are hard links to the agent's."""


def archives(catalog: Catalog) -> list[Archive]:
    return [store for store in catalog.stores if isinstance(store, Archive)]


def pin(catalog: Catalog, sessions: list[Session], is_pinned: bool) -> list[CcrError]:
    """Refresh the catalog afterwards. Returns why any of them has no copy that will last."""
    remembered.pin(sessions, catalog.index.stores, is_pinned)
    problems = []
    for session in sessions:
        store = catalog.store_of(session)
        copies = archive.of(catalog.index.stores, store)
        if not is_pinned:
            problems += _attempt(copies, session.id, _drop) if copies and not archive.takes_all(store) else []
        elif copies:
            problems += _attempt(copies, session.id, lambda copies, id: _keep(catalog, copies, id))
            problems += policy_notes([copies])
        elif not isinstance(store, Archive):
            key = "keep.not_archived" if store.origin == "cli" else f"keep.not_archived_{store.origin}"
            problems.append(CcrError(key, id=session.id, agent=store.agent.label))
    return list({str(problem): problem for problem in problems}.values())


def policy_notes(stores: list[Archive]) -> list[CcrError]:
    policies = ((store.agent.label, archive.policy_of(store.source)) for store in stores)
    return [CcrError("keep.policy", agent=agent, path=one.path, days=one.days) for agent, one in policies if one]


def out_of_reach(catalog: Catalog) -> list[CcrError]:
    """What the archive has and no list shows. The catalog must be of every agent."""
    notes, in_use = [], {copies.root for copies in archives(catalog)}
    for root in archive.roots():
        if root not in in_use and (ids := archive.held_in(root)):
            notes.append(CcrError("keep.other_account", path=root, count=len(ids), place=archive.place_of(root) or "?"))
    for problem in catalog.unreadable():
        if paths.is_within(problem.path, archive.folder()):
            notes.append(CcrError("keep.unreadable_copy", path=problem.path, reason=problem.detail))
    return notes


def contents_of(catalog: Catalog, session: Session) -> Contents:
    """For a session that its agent has: it, and then those that it cannot resume without."""
    from ccr.manage import bundle

    store, locations = cast(Trashing, catalog.store_of(session)), catalog.index.locations[session.store]
    contents, wanted = bundle.Contents(versioned.VERSION, paths.home(), []), [session]
    for one in wanted:
        needs = [id for id in store.bases(locations[one.id]) if session_key(store.id, id) in catalog.by_key]
        owned = store.removable_paths(locations[one.id])
        contents.sessions.append(bundle.entry_for(one.id, one.agent, one.title, one.cwd, store.folders(), owned, needs))
        if name := store.name_outside(locations[one.id]):
            contents.names[one.id] = name
        wanted += [catalog.by_key[session_key(store.id, id)] for id in needs if all(id != s.id for s in wanted)]
    return contents


def archiving(catalog: Catalog, wait: bool = False, seconds: float = float("inf")) -> Steps:
    """After a refresh. Every copy is made, but compressing, which can wait, stops after that many seconds."""
    pins = []
    try:
        pins = remembered.read(Pins).sessions
    except CcrError as error:
        yield error
    for copies in archives(catalog):
        pinned = {mark.id for mark in pins if mark.agent == copies.agent.name}
        yield from _keeping(catalog, copies, pinned, wait)
    deadline = time.monotonic() + seconds
    for copies in archives(catalog):
        gone = copies.held() - catalog.index.locations.get(copies.source.id, {}).keys()
        policy = archive.policy_of(copies.source) if gone else None
        for id in gone:
            if policy or (time.monotonic() < deadline and not copies.is_compressed(id)):
                yield next(iter(_attempt(copies, id, _put_away, wait)), None)


def archiving_other_agents(catalog: Catalog) -> None:
    """Now and then, for someone who never lists them."""
    cache, agents = catalog.index.cache, {mark.agent for mark in remembered.read(Pins).sessions}
    if abs(time.time() - (cache.note("others archived", float) or 0)) > _OTHER_AGENTS_EVERY:
        cache.set_note("others archived", time.time())
        agents |= {store.agent.name for store in catalog.include_every_store() if archive.takes_all(store)}
        if agents := agents.difference(catalog.agents):
            with closing(Catalog(agents)) as others:
                others.refresh()


def _keeping(catalog: Catalog, copies: Archive, pinned: set[str], wait: bool) -> Steps:
    """The cache notes which version of each session was copied, which saves looking into every bundle."""
    cache, source, takes_all = catalog.index.cache, copies.source, archive.takes_all(copies.source)
    if not (takes_all or pinned):
        return
    locations, held, note = catalog.index.locations.get(source.id, {}), copies.held(), f"archived {source.id}"
    noted = cache.note(note, dict[str, int]) or {}
    done = {id: version for id, version in noted.items() if id in held and id in locations}
    try:
        for id, location in list(locations.items()):
            if (takes_all or id in pinned) and done.get(id) != location.version:
                session = catalog.by_key.get(session_key(source.id, id))
                if session and (takes_all or session.pinned):
                    if not (problems := _attempt(copies, id, lambda copies, id: _keep(catalog, copies, id), wait)):
                        done[id] = location.version
                    yield next(iter(problems), None)
    finally:
        if done != noted:
            with suppress(*FAILURES):
                cache.set_note(note, done)


def _attempt(copies: Archive, id: str, change: Callable[[Archive, str], None], wait: bool = True) -> list[CcrError]:
    from ccr.manage import bundle, journal

    try:
        if not bundle.can_name_a_folder(id):
            raise ValueError("unusable id")
        with journal.locked(wait):
            change(copies, id)
    except CcrError as error:
        return [error]
    except (OSError, ValueError) as error:
        return [CcrError("keep.archive_failed", id=id, path=copies.root, reason=getattr(error, "strerror", 0) or error)]
    return []


def _keep(catalog: Catalog, copies: Archive, id: str) -> None:
    from ccr.manage import archiving

    if session := catalog.by_key.get(session_key(copies.source.id, id)):
        archiving.keep(copies, contents_of(catalog, session))


def _put_away(copies: Archive, id: str) -> None:
    from ccr.manage import archiving, system_trash

    if not (location := copies.look(id)):
        return
    if archive.is_overdue(location, archive.policy_of(copies.source)):
        system_trash.send(location.path)
    else:
        archiving.compress(location.path)


def _drop(copies: Archive, id: str) -> None:
    from ccr.manage import archiving

    if os.path.isdir(copies.bundle(id)):
        archiving.drop(copies.bundle(id))


def unpinned_copies(catalog: Catalog) -> list[tuple[Archive, Session]]:
    """Of the sessions that their agents still have."""
    held = ((one, session_key(one.source.id, id)) for one in archives(catalog) for id in one.held())
    return [(one, catalog.by_key[key]) for one, key in held if key in catalog.by_key and not catalog.by_key[key].pinned]


def drop_copies(catalog: Catalog) -> list[CcrError]:
    return [problem for one, session in unpinned_copies(catalog) for problem in _attempt(one, session.id, _drop)]


def holdings(catalog: Catalog) -> Iterator[Holding]:
    from ccr.manage import moving

    for copies in archives(catalog):
        if (held := copies.held()) or archive.takes_all(copies.source):
            files = [status for path, status in moving.walk(copies.root) if not os.path.isdir(path)]
            own_size = sum(status.st_size for status in files if status.st_nlink == 1)
            deleted = len(catalog.index.locations[copies.id])
            yield Holding(copies, len(held), deleted, sum(status.st_size for status in files), own_size)
