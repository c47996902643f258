"""The archive as a store: beside each of an agent's stores, a folder with a bundle for each session that ccr keeps.

A bundle's files are hard links or copies while the agent has the session, and one pack once it has not.
"""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from typing import TYPE_CHECKING
from zlib import crc32

from msgspec.structs import replace

from ccr import config, paths
from ccr.errors import CcrError
from ccr.manage import remembered, scratch
from ccr.model import ARCHIVE_SUFFIX, Session
from ccr.sources.accounts import stores_of
from ccr.sources.agent import Launch
from ccr.sources.discovery import Discovery, Location, digest
from ccr.sources.store import Expiring, RetentionSetting, Store, Trashing

if TYPE_CHECKING:
    from ccr.manage.stage import Stage
    from ccr.sources.builder import Builder

PACK, LABEL = "session.ccr", ".store"
_DAY = 86400
_USUAL_RATIO = 9


def folder() -> str:
    return os.path.join(paths.data_dir(), "archive")


def roots(agent: str = "") -> list[str]:
    """The folders of all stores' archives, or of one agent's."""
    try:
        return [f"{folder()}/{name}" for name in sorted(os.listdir(folder())) if name.startswith(agent and f"{agent}-")]
    except OSError:
        return []


def held_in(root: str) -> set[str]:
    try:
        return {name for name in os.listdir(root) if not name.startswith(".")}
    except FileNotFoundError, NotADirectoryError:
        return set()


def place_of(root: str) -> str | None:
    """Each says which store it is for, so that it is still found by another path to that store."""
    with suppress(OSError), open(f"{root}/{LABEL}", "rb") as label:
        return os.fsdecode(label.read().removesuffix(b"\n"))
    return None


def stores_and_archives(agents: Iterable[str]) -> list[Store]:
    """An archive is listed even if its agent's whole folder has been deleted."""
    archived = {os.path.basename(root).partition("-")[0] for root in roots()}

    def has_any(agent: str) -> bool:
        with suppress(OSError):
            return agent in archived and any(map(held_in, roots(agent)))
        return True

    return with_archives(stores_of(agents, has_any))


def with_archives(stores: Iterable[Store]) -> list[Store]:
    """Each archive follows its source, since it lists only the sessions that that one lacks."""
    found: list[Store] = []
    for store in stores:
        found += [store, Archive(store)] if isinstance(store, Trashing) and store.origin != "archived" else [store]
    return found


def is_in_use() -> bool:
    return bool(config.load().archive) or os.path.isdir(folder()) or remembered.has_pins()


def takes_all(store: Store) -> bool:
    return isinstance(store, Expiring) and bool(config.load().archive)


def policy_of(store: Store) -> RetentionSetting | None:
    return store.policy() if isinstance(store, Expiring) else None


def saves(store: Store, is_pinned: bool = False) -> bool:
    """Whether a session will outlast its deletion by the agent."""
    return (is_pinned or takes_all(store)) and not policy_of(store)


def _root_for(source: Store) -> str:
    for root in roots(source.agent.name):
        with suppress(ValueError):
            if (place := place_of(root)) and source.is_at(place):
                return root
    return f"{folder()}/{source.agent.name}-{crc32(os.fsencode(source.place)):08x}"


class Archive(Trashing):
    origin = "archived"

    def __init__(self, source: Trashing) -> None:
        super().__init__(source.account, _root_for(source))
        self.source = source

    @cached_property
    def id(self) -> str:
        return self.source.id + ARCHIVE_SUFFIX

    @property
    def place(self) -> str:
        return self.source.place

    def held(self) -> set[str]:
        """The ids of all its bundles, listed or not."""
        return held_in(self.root)

    def bundle(self, id: str) -> str:
        return os.path.join(self.root, id)

    def is_compressed(self, id: str) -> bool:
        return os.path.exists(f"{self.bundle(id)}/{PACK}") and not os.path.exists(f"{self.bundle(id)}/{id}")

    def discover(self, found: Discovery) -> None:
        ids = [id for id in self.held() if id not in found.skipped and found.only in (None, id)]
        policy = policy_of(self.source) if ids else None
        for id in ids:
            if (location := self.look(id)) and not is_overdue(location, policy):
                found.locations.append(location)

    def look(self, id: str) -> Location | None:
        """Compressing a bundle changes neither its path nor its version."""
        from ccr.manage import bundle, moving

        path = self.bundle(id)
        manifest, pack = (moving.status_of(os.path.join(path, name)) for name in (bundle.MANIFEST, PACK))
        files = [pack] if pack else [one for _, one in moving.walk(os.path.join(path, id)) if stat.S_ISREG(one.st_mode)]
        if not (manifest and files):
            return None
        size = sum(file.st_size for file in files) * (_USUAL_RATIO if pack else 1)
        modified = max(file.st_mtime_ns for file in files)
        return Location(id, digest((manifest.st_ino, manifest.st_mtime_ns, modified)), path, size, modified / 1e9)

    @contextmanager
    def staged(self, id: str, place: str | None = None) -> Iterator[Stage]:
        """The session, and any that it needs, as the agent would have them. It comes first in the contents."""
        from ccr.manage.archiving import stage

        with nullcontext(place) if place else scratch.folder() as top:
            yield stage(self.bundle(id), top)

    def decode(self, location: Location, out: Builder) -> None:
        out.earlier = None
        try:
            with self.staged(location.id) as stage:
                entry = stage.contents.sessions[0]
                stage.store(entry).decode(stage.location(entry), out)
        except CcrError as error:
            raise OSError(0, str(error.values.get("reason", "unknown format")), location.path) from error
        # Some agents keep a session's folder and name outside its files.
        facts = out.facts
        facts.cwd, facts.folders, facts.expires_from = entry.cwd or facts.cwd, (), None
        facts.title, facts.size = facts.title or entry.title, facts.size or stage.location(entry).size
        for tally in (out.tally, *out.subagent_tallies):
            tally.problems[:] = [replace(problem, path=location.path) for problem in tally.problems]

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        """Only says what the agent cannot do. The session's own store gives the command, once it is back there."""
        return self.agent.resume_command(session.id, launch)

    def folders(self) -> dict[str, str]:
        return {"archive": self.root}

    def removable_paths(self, location: Location) -> list[str]:
        return [path] if os.path.lexists(path := self.bundle(location.id)) else []

    def may_restore(self, session_id: str, path: str) -> bool:
        return path == f"archive/{session_id}"


def is_overdue(location: Location, policy: RetentionSetting | None) -> bool:
    return policy is not None and time.time() - location.modified > policy.days * _DAY


def of(stores: dict[str, Store], store: Store) -> Archive | None:
    archive = stores.get(store.id + ARCHIVE_SUFFIX)
    return archive if isinstance(archive, Archive) else None


def with_its_archive(stores: dict[str, Store], store: Trashing) -> list[Trashing]:
    """What a deletion takes from, and puts back in."""
    return [store, *filter(None, [of(stores, store)])]
