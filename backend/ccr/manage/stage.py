"""Laying a bundle's files out in a scratch account, where the agent's own store can say what they are."""

import errno
import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import IO, TYPE_CHECKING

from ccr import paths
from ccr.errors import CcrError
from ccr.manage import bundle
from ccr.manage.bundle import EARLIER, Contents, Entry
from ccr.manage.titles import quotable
from ccr.sources import AGENTS, agent_named
from ccr.sources.accounts import stores_in
from ccr.sources.agent import Account
from ccr.sources.builder import Builder
from ccr.sources.discovery import Discovery, Location
from ccr.sources.store import Trashing

if TYPE_CHECKING:
    from ccr.manage.packs import Members

_NAME_SHOWN = 300


class Stage:
    """It trusts nothing in the bundle, and writes only plain files, inside its folder."""

    def __init__(self, folder: str, source: str, contents: Contents, members: Members) -> None:
        """`source` is for messages."""
        self.folder, self.source, self.contents = folder, source, contents
        self._entries = {entry.id: entry for entry in contents.sessions}
        # Before any file is there that could pass for a setting.
        self._stores = {
            agent: scratch_store(folder, agent, source) for agent in {one.agent for one in contents.sessions}
        }
        earlier, latest = defaultdict(list), defaultdict(list)
        for number, (name, content) in enumerate(members):
            id, _, path = name.partition("/")
            if id not in self._entries or not bundle.is_safe(path):
                raise self._unsafe(name)
            if path.startswith(f"{EARLIER}/"):
                _write(target := f"{folder}/{EARLIER}/{number}", content)
                earlier[id, os.path.basename(path)].append((path, target))
            else:
                try:
                    _write(target := self._target(self._entries[id], path), content)
                except OSError as error:
                    if error.errno in (errno.EEXIST, errno.ENOTDIR, errno.ENAMETOOLONG):
                        raise self._unsafe(name) from error
                    raise
                latest[id, os.path.basename(path)].append(target)
        for (id, name), versions in earlier.items():
            store, files = self.store(self._entries[id]), [path for _, path in sorted(versions)]
            if latest[id, name] and store.joins_lines:
                _rejoin(files, latest[id, name][0])
            elif len(latest[id, name]) == 1:
                _choose(files, latest[id, name][0], partial(_last_prompted, store, id))
        self._locations: dict[tuple[str, str], Location] = {}
        for agent, store in self._stores.items():
            store.discover(found := Discovery())
            self._locations |= {(agent, location.id): location for location in found.locations}
        for entry in contents.sessions:
            if (entry.agent, entry.id) not in self._locations:
                raise CcrError("carrying.no_transcript", path=source, id=entry.id)

    def store(self, entry: Entry) -> Trashing:
        return self._stores[entry.agent]

    def location(self, entry: Entry) -> Location:
        return self._locations[entry.agent, entry.id]

    def found(self, entry: Entry) -> Entry:
        """The entry with the files that its store knows to be its own, whatever the manifest said."""
        store = self.store(entry)
        owned = store.removable_paths(self.location(entry))
        return bundle.entry_for(entry.id, entry.agent, entry.title, entry.cwd, store.folders(), owned, entry.needs)

    def _target(self, entry: Entry, path: str) -> str:
        store, (name, _, rest) = self.store(entry), path.partition("/")
        tops = accumulate(path.split("/"), os.path.join)
        if name not in store.folders() or store.stays(path) or not any(store.may_restore(entry.id, t) for t in tops):
            raise self._unsafe(f"{entry.id}/{path}")
        return os.path.join(store.folders()[name], rest)

    def _unsafe(self, name: str) -> CcrError:
        return CcrError("carrying.unsafe_pack", path=self.source, name=quotable(name, _NAME_SHOWN))


def scratch_store(folder: str, agent: str, source: str) -> Trashing:
    if agent in AGENTS:
        for store in stores_in(Account(agent_named(agent), f"{folder}/{agent}", is_current=False)):
            if isinstance(store, Trashing) and all(paths.is_within(one, folder) for one in store.folders().values()):
                return store
    raise CcrError("changes.newer_format", path=source)


def _write(path: str, content: IO[bytes]) -> None:
    paths.make_private_dir(os.path.dirname(path))
    with open(path, "xb", opener=paths.open_private) as file:
        shutil.copyfileobj(content, file, 1 << 20)


def _choose(earlier: list[str], latest: str, last_prompted: Callable[[], float]) -> None:
    """The version of a transcript with the newest prompt, and of those the longest. A rewind may cut one and go on."""

    def rank(version: str) -> tuple[float, int]:
        shutil.copyfile(version, latest)
        return last_prompted(), os.path.getsize(version)

    os.replace(latest, last := earlier[0] + "-last")
    os.replace(max([last, *earlier], key=rank), latest)


def _last_prompted(store: Trashing, id: str) -> float:
    store.discover(found := Discovery())
    out = Builder()
    for location in (location for location in found.locations if location.id == id):
        with suppress(OSError):
            store.decode(location, out)
    return max(node.time or 0 for node in out.draft.nodes)


def _rejoin(earlier: list[str], latest: str) -> None:
    """Put back what the agent cut from a transcript: each version's new lines in turn."""
    written: Counter[int] = Counter()
    with open(joined := earlier[0] + "-joined", "xb", opener=paths.open_private) as out:
        for path in (*earlier, latest):
            seen: Counter[int] = Counter()
            with open(path, "rb") as file:
                for line in (line.removesuffix(b"\n") for line in file):
                    seen[key := hash(line)] += 1
                    if seen[key] > written[key]:
                        out.write(line + b"\n")
            written |= seen
    os.replace(joined, latest)
