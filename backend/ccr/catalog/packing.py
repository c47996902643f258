"""Sessions into a pack, and out of a pack or the archive into an agent's folders."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Literal, NamedTuple, cast

from msgspec.structs import replace

from ccr import config, paths
from ccr.catalog import keeping, relocating
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.manage import archive, bundle, journal, moving, packs, restore, trash, versioned
from ccr.manage.archive import Archive
from ccr.manage.bundle import Deletion, Entry
from ccr.manage.rename import LONGEST_TITLE
from ccr.manage.stage import Stage
from ccr.manage.titles import quotable, storable
from ccr.model import Session, session_key
from ccr.sources import agent_named
from ccr.sources.accounts import accounts_of, stores_in
from ccr.sources.builder import Builder
from ccr.sources.discovery import Location
from ccr.sources.store import Renaming, Store, Trashing

Outcome = Literal["added", "replaced", "same", "older", "refused"]
_is_folder = re.compile(r"/[^\0\ud800-\udc7f\udd00-\udfff]{0,4095}").fullmatch
"""Whether any system could have it. The surrogates that are left stand for bytes."""


class Arrival(NamedTuple):
    entry: Entry
    store: Trashing
    outcome: Outcome
    before: Session | None
    """The session with its id that was here."""
    refusal: CcrError | None = None

    @property
    def is_placed(self) -> bool:
        return self.outcome in ("added", "replaced")


def check(catalog: Catalog, sessions: list[Session]) -> None:
    for session in sessions:
        if not isinstance(store := catalog.store_of(session), Trashing) or not bundle.can_name_a_folder(session.id):
            raise CcrError(f"carrying.pack_{store.origin}", title=quotable(session.title), agent=store.agent.label)
    for id, count in Counter({session.key: session.id for session in sessions}.values()).items():
        if count > 1:
            raise CcrError("carrying.twins", id=id)


def pack(catalog: Catalog, sessions: list[Session], stream: IO[bytes]) -> list[Entry]:
    """Returns what went in: these, and the sessions that they cannot resume without."""
    entries: dict[str, Entry] = {}
    names: dict[str, str] = {}
    files: dict[str, str] = {}
    with ExitStack() as stages:
        # The oldest is unpacked first, so that the newest is the agent's latest there too.
        for session in sorted(sessions, key=lambda session: session.last_active):
            if isinstance(store := cast(Trashing, catalog.store_of(session)), Archive):
                stage = stages.enter_context(store.staged(session.id))
                store, contents = stage.store(stage.contents.sessions[0]), stage.contents
                contents.sessions = list(map(stage.found, contents.sessions))
                contents.sessions[0].cwd = session.cwd
            else:
                contents = keeping.contents_of(catalog, session)
            new = [entry for entry in reversed(contents.sessions) if entry.id not in entries]
            entries |= {entry.id: entry for entry in new}
            names |= contents.names
            files |= bundle.files_of(new, store)
        home = os.path.realpath(paths.home())  # as the agents record it
        packs.write(stream, bundle.Contents(versioned.VERSION, home, list(entries.values()), names), files)
    return list(entries.values())


def unpack(
    catalog: Catalog, stream: IO[bytes], source: str, account: str | None, pairs: list[tuple[str, str]]
) -> tuple[list[Arrival], list[CcrError]]:
    """What became of each session, and notes. `source` is for messages, and `pairs` map folders."""
    with _unpacking() as incoming:
        with packs.reading(stream, source) as (contents, members):
            stage = Stage(f"{incoming.folder}/stage", source, contents, members)
        stores = {agent: _store_for(catalog, agent, account) for agent in {entry.agent for entry in contents.sessions}}
        homes = []
        if _is_folder(contents.home) and contents.home not in ("/", paths.home()):
            # The shell has taken a `~` in OLD for this home.
            there = relocating.mapper([(paths.home(), contents.home)])
            homes = [*((there(old), new) for old, new in pairs), (contents.home, os.path.realpath(paths.home()))]
        catalog.refresh()
        return _take_in(catalog, stage, incoming, stores, relocating.mapper([*pairs, *homes]))


def bring_back(catalog: Catalog, session: Session) -> Session:
    """An archived session, as it is once its agent has it again. The archive keeps its copy."""
    if not isinstance(copies := catalog.store_of(session), Archive):
        return session
    key, source = session_key(copies.source.id, session.id), copies.source
    catalog.list_too(source)
    catalog.refresh()
    if key not in catalog.by_key:
        with _unpacking() as incoming, copies.staged(session.id, f"{incoming.folder}/stage") as stage:
            stage.contents.sessions[0].cwd = session.cwd
            arrivals, _ = _take_in(catalog, stage, incoming, {session.agent: source}, str, is_from_archive=True)
        if key not in catalog.by_key:
            raise arrivals[-1].refusal or CcrError("sessions.gone", id=session.id)
    return catalog.by_key[key]


@contextmanager
def _unpacking() -> Iterator[Deletion]:
    try:
        with journal.unpacking() as incoming:
            yield incoming
    except OSError as error:
        path = error.filename2 or error.filename or paths.data_dir()
        raise CcrError("carrying.unpack_failed", path=path, reason=error.strerror or error) from error


def _store_for(catalog: Catalog, agent: str, name: str | None) -> Trashing:
    """The agent need not have run here yet."""
    accounts = [one for one in accounts_of(agent_named(agent)) if name in (None, one.name or config.DEFAULT_ACCOUNT)]
    if not accounts:
        raise CcrError("carrying.no_account", name=name, agent=agent_named(agent).label)
    store = next(store for store in stores_in(accounts[0]) if isinstance(store, Trashing))
    return cast(Trashing, catalog.list_too(store))


def _take_in(
    catalog: Catalog,
    stage: Stage,
    incoming: Deletion,
    stores: dict[str, Trashing],
    mapped: Callable[[str], str],
    is_from_archive: bool = False,
) -> tuple[list[Arrival], list[CcrError]]:
    present = {agent: dict(catalog.index.locations[store.id]) for agent, store in stores.items()}
    arrivals = []
    for entry in sorted(stage.contents.sessions, key=lambda entry: len(entry.needs)):
        store, here = stores[entry.agent], present[entry.agent]
        holders = [store] if is_from_archive else archive.with_its_archive(catalog.index.stores, store)
        before = next(filter(None, (catalog.by_key.get(session_key(one.id, entry.id)) for one in holders)), None)
        arrivals.append(arrival := _judged(catalog, stage, entry, store, before, here))
        if arrival.is_placed:
            if entry.id in here and (name := _name(store, here[entry.id])):
                stage.contents.names.setdefault(entry.id, name)
            here[entry.id] = stage.location(entry)
    _place(catalog, stage, incoming, [arrival for arrival in arrivals if arrival.is_placed])
    catalog.refresh()
    return arrivals, _settle(catalog, arrivals, stage.contents.names, mapped)


def _judged(
    catalog: Catalog, stage: Stage, entry: Entry, store: Trashing, before: Session | None, here: dict[str, Location]
) -> Arrival:
    def refused(key: str, **values: object) -> Arrival:
        return Arrival(
            entry, store, "refused", before, CcrError(key, title=quotable(entry.title), id=entry.id, **values)
        )

    is_live = before is not None and before.origin != "archived"
    if before:
        ours = _events(catalog.store_of(before), catalog.locate(before))
        theirs = _events(stage.store(entry), stage.location(entry))
        if ours > theirs or (ours == theirs and is_live):
            return Arrival(entry, store, "same" if ours == theirs else "older", before)
        if not ours <= theirs:
            return refused("carrying.diverged")
        for refusal in trash.running(catalog.index, [before], force=False).values():
            return Arrival(entry, store, "refused", before, refusal)
    transcript = replace(stage.found(entry), folders=store.folders())
    if not is_live and os.path.lexists(path := transcript.original(transcript.paths[0])):
        return refused("carrying.path_taken", path=path)
    if not store.fits(stage.location(entry), here.values()):
        return refused("carrying.does_not_fit", agent=store.agent.label)
    return Arrival(entry, store, "replaced" if is_live else "added", before)


def _name(store: Trashing, location: Location) -> str | None:
    """The one that the user gave it."""
    store.decode(location, out := Builder("turns"))
    return store.name_outside(location) or out.facts.name


def _events(store: Store, location: Location) -> Counter[int]:
    """What was said and done, on every branch. Bytes would not do: merely opening a session adds some."""
    store.decode(location, out := Builder("turns"))
    conversation = out.conversation()
    turns = [(None, "", conversation.preamble), *((t.timestamp, t.prompt, t.steps) for t in conversation.turns)]
    return Counter(
        hash((time, prompt, what))
        for time, prompt, steps in turns
        for what in (None, *((step.kind, step.name, step.text) for step in steps if step.kind != "command"))
    )


def _place(catalog: Catalog, stage: Stage, incoming: Deletion, arrivals: list[Arrival]) -> None:
    """The files become a bundle, which is restored as a deletion would be."""
    found = [stage.found(arrival.entry) for arrival in arrivals]
    entries = [replace(entry, folders=arrival.store.folders()) for entry, arrival in zip(found, arrivals, strict=True)]
    ready = Deletion(f"{incoming.folder}/ready", replace(incoming.manifest, sessions=entries))
    for entry in found:
        for path in entry.paths:
            moving.move(entry.original(path), ready.stored(entry, path))
    replaced = [arrival.before for arrival in arrivals if arrival.before and arrival.outcome == "replaced"]
    deletion = trash.hold(catalog.index, replaced) if replaced else None
    try:
        for arrival in arrivals:
            arrival.store.make_way(stage.location(arrival.entry))
    except CcrError:
        if deletion:
            restore.restore(catalog.index, deletion)
        raise
    if deletion:
        trash.release(deletion)
    if entries:
        with journal.locked():
            journal.restore(ready)


def _settle(
    catalog: Catalog, arrivals: list[Arrival], names: dict[str, str], mapped: Callable[[str], str]
) -> list[CcrError]:
    """Give the sessions their folders and names here. Unpacking again finishes what a killed run left of this."""
    moves, notes = [], []
    for entry, store, outcome, before, _ in arrivals:
        session = catalog.by_key.get(session_key(store.id, entry.id))
        if not session or session.live or outcome == "refused":
            continue
        folder = mapped(entry.cwd) if _is_folder(entry.cwd) else session.cwd
        # One that has a folder here keeps it.
        if before and before.cwd_exists and before.cwd not in (entry.cwd, ""):
            folder = before.cwd
        elif outcome == "older" or (outcome == "same" and session.cwd != entry.cwd):
            continue
        # ccr may remember a folder for it that its agent has yet to be told.
        (row,) = (row for row in catalog.as_indexed([store], 1000, entry.id, hidden=True) if row.id == entry.id)
        if folder != session.cwd or (outcome in ("added", "replaced") and folder != (row.folders or [row.cwd])[0]):
            moves.append(relocating.Move(session, session.cwd, folder))
        name, location = storable(names.get(entry.id, ""))[:LONGEST_TITLE], catalog.index.locations[store.id][entry.id]
        if name and isinstance(store, Renaming) and not _name(store, location):
            try:
                store.rename(location, name)
            except (CcrError, OSError) as error:
                notes.append(CcrError("carrying.not_named", title=quotable(name), why=error))
    notes += relocating.carry_out(catalog, moves)
    catalog.refresh()
    return notes
