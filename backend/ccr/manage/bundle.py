"""A bundle: sessions' files, and a manifest that says where they came from. The Trash, the archive and packs use it."""

import os
import re
import stat
import time
from datetime import datetime
from typing import IO, Annotated

import msgspec
from msgspec import Meta, Struct

from ccr import atomic, paths
from ccr.manage import moving
from ccr.manage.versioned import VERSION, check_paths, decode, encode
from ccr.sources.discovery import stat_file
from ccr.sources.store import Trashing

MANIFEST = "manifest.json"
EARLIER = "earlier"
"""Beside a session's other folders, for the versions of its transcripts that the agent has replaced by shorter ones."""
_DEEPEST = 200
"""Folders are walked by recursion."""
_ID = r"\A(?!manifest\.json\Z|incoming\.)[^./\x00][^/\x00]*\Z"
can_name_a_folder = re.compile(_ID).match
_NAME = r"ccr-\d{8}-\d{6}-[0-9a-f]{8}"
starts_with_name = re.compile(_NAME).match


class Entry(Struct):
    """One session in a bundle."""

    id: Annotated[str, Meta(pattern=_ID)]
    """It names a folder, beside the bundle's own files."""
    agent: str
    title: str
    cwd: str
    folders: dict[str, str]
    """The agent's folders at the time, by name."""
    paths: Annotated[list[str], Meta(min_length=1)]
    """Each is a name from `folders` and then the rest of the path. The transcript is first."""
    needs: list[str] = []
    """The sessions without which this one cannot resume."""

    def __post_init__(self) -> None:
        check_paths(self.id, *self.folders.values(), *self.paths)
        for path in self.paths:
            if path.partition("/")[0] not in self.folders or not is_safe(path):
                raise ValueError(f"unsafe path {path!r}")

    def original(self, path: str) -> str:
        folder, _, rest = path.partition("/")
        return os.path.join(self.folders[folder], rest)


def is_safe(path: str) -> bool:
    return 0 < path.count("/") < _DEEPEST and "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))


def entry_for(
    id: str, agent: str, title: str, cwd: str, folders: dict[str, str], owned: list[str], needs: list[str]
) -> Entry:
    relative = []
    for path in owned:
        # One of the folders may lie in another; the nearest counts.
        name = max((n for n in folders if paths.is_within(path, folders[n])), key=lambda n: len(folders[n]))
        relative.append(f"{name}/{os.path.relpath(path, folders[name])}")
    return Entry(id, agent, title, cwd, folders, relative, needs)


def files_of(entries: list[Entry], store: Trashing) -> dict[str, str]:
    """What a pack or the archive takes, by its name in a bundle. Only a link to the transcript itself is followed."""
    files: dict[str, str] = {}
    for entry in entries:
        for path in entry.paths:
            top = os.path.realpath(entry.original(path)) if path == entry.paths[0] else entry.original(path)
            found = (file for file, status in moving.walk(top) if stat.S_ISREG(status.st_mode))
            names = {path + file.removeprefix(top): file for file in found}
            files |= {f"{entry.id}/{name}": file for name, file in names.items() if not store.stays(name)}
    return files


class Contents(Struct):
    """The manifest of a pack, or of a bundle in the archive."""

    version: int
    home: str
    sessions: Annotated[list[Entry], Meta(min_length=1)]
    names: dict[str, str] = {}
    """By id, the names that are not in the sessions' own files."""

    def __post_init__(self) -> None:
        if len({entry.id for entry in self.sessions}) < len(self.sessions):
            raise ValueError("an id occurs twice")


class Manifest(Struct):
    """That of a deletion."""

    version: int
    name: Annotated[str, Meta(pattern=rf"\A{_NAME}\Z")]
    deleted_at: Annotated[datetime, Meta(tz=True)]
    sessions: list[Entry]

    def __post_init__(self) -> None:
        if not 1970 < self.deleted_at.year < 9999:
            raise ValueError("absurd time")


class Deletion:
    """A bundle, or some of its sessions."""

    def __init__(self, folder: str, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest
        self.name = manifest.name
        self.sessions = manifest.sessions
        self.claim: IO[bytes] | None = None
        """While this is open, no other process finishes the deletion."""

    @property
    def titles(self) -> list[str]:
        return [entry.title for entry in self.sessions]

    @property
    def ids(self) -> list[str]:
        return [entry.id for entry in self.sessions]

    @property
    def draft(self) -> str:
        """Where a file from another volume lands first."""
        return os.path.join(self.folder, "incoming" + atomic.DRAFT_SUFFIX)

    def stored(self, entry: Entry, path: str = "") -> str:
        return os.path.join(self.folder, entry.id, path).rstrip("/")

    def holds(self, entry: Entry) -> bool:
        return moving.status_of(self.stored(entry, entry.paths[0])) is not None

    def size(self, entry: Entry) -> int:
        return sum(status.st_size for path, status in moving.walk(self.stored(entry)) if not os.path.isdir(path))

    def let_go(self) -> None:
        if self.claim:
            self.claim.close()
        self.claim = None

    def with_only(self, sessions: list[Entry]) -> Deletion:
        return Deletion(self.folder, msgspec.structs.replace(self.manifest, sessions=sessions))


def own_dir() -> str:
    """Where bundles are made, and where they stay if there is no usable Trash."""
    return os.path.join(paths.data_dir(), "trash")


def new(sessions: list[Entry], along_with: Deletion | None = None) -> Deletion:
    """The bundles of one command have the very same time, by which one `restore` finds them all."""
    moment = along_with.manifest.deleted_at if along_with else datetime.now().astimezone()
    name = f"ccr-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}"
    return Deletion(os.path.join(own_dir(), name), Manifest(VERSION, name, moment, sessions))


def create(deletion: Deletion) -> None:
    path = os.path.join(paths.make_private_dir(deletion.folder), MANIFEST)
    atomic.write(path, encode(deletion.manifest), durable=True)


def load(folder: str) -> Deletion | None:
    """None if the folder has no manifest. Raises CcrError for one that cannot be used."""
    path = os.path.join(folder, MANIFEST)
    if not moving.status_of(path):
        return None
    with open(stat_file(path).path, "rb") as file:
        return Deletion(folder, decode(file.read(), Manifest, path, "changes.bad_manifest"))


def discard_if_empty(folder: str) -> bool:
    """Remove a bundle that has nothing left but its manifest. True if it is gone."""
    if moving.status_of(folder):
        names = os.listdir(folder)
        if not {MANIFEST, MANIFEST + atomic.DRAFT_SUFFIX, ".DS_Store"}.issuperset(names):
            return False
        for name in names:
            os.unlink(os.path.join(folder, name))
        os.rmdir(folder)
    return True
