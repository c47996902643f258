"""What a store finds in one look at the disk, before anything is parsed."""

import os
import re
import stat
from collections.abc import Callable, Collection
from typing import Any

from msgspec import Struct, msgpack
from xxhash import xxh3_64_intdigest

from ccr.model import Problem

UUID = r"[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}"
is_uuid = re.compile(UUID).fullmatch


class File(Struct, array_like=True, gc=False):
    path: str
    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int


def stat_file(path: str) -> File:
    """Raises OSError for anything but a regular file, since opening a FIFO would block."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "not a regular file", path)
    return File(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def stamp_of(path: str | bytes) -> int:
    """Changes when a file does. 0 if it is gone."""
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return digest((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def digest(value: object) -> int:
    """A number that SQLite can hold, and that is the same in every process."""
    try:
        return xxh3_64_intdigest(msgpack.encode(value)) >> 1
    except UnicodeEncodeError:  # a path that is not UTF-8
        return xxh3_64_intdigest(ascii(value).encode()) >> 1


class Location(Struct, gc=False):
    """Where a session is."""

    id: str
    version: int
    """Changes whenever the session does; see `digest`."""
    path: str
    """Its transcript, or the database that holds it."""
    size: int
    """About how many bytes there are to decode."""
    modified: float
    extra: Any = None
    """The store's own. It is never kept."""

    @classmethod
    def of_files(cls, id: str, files: list[File], extra: Any = None, stamp: object = None) -> Location:
        """`files` is all that is read, the transcript first. `stamp` is whatever else shapes the row."""
        size = files[0].size if len(files) == 1 else sum([file.size for file in files])
        return cls(id, digest((stamp, files)), files[0].path, size, files[0].mtime_ns / 1e9, extra)


class Discovery:
    def __init__(
        self, remembered: dict[str, Any] | None = None, only: str | None = None, skipped: Collection[str] = ()
    ) -> None:
        self.locations: list[Location] = []
        self.problems: list[Problem] = []
        self.only = only
        """If set, the one id that is wanted. A store may then pass over the others."""
        self.skipped = skipped
        """Ids that will not be listed, and that it may pass over too."""
        self.remembered = remembered or {}
        self.memo: dict[str, Any] = {}

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        """A folder's entries; none if it is missing, and a problem too if it is unreadable."""
        try:
            with os.scandir(folder) as entries:
                return list(entries)
        except FileNotFoundError, NotADirectoryError:
            return []
        except OSError as error:
            self.problems.append(bad_file(folder, error))
            return []

    def stat(self, path: str) -> File | None:
        try:
            return stat_file(path)
        except OSError as error:
            self.problems.append(bad_file(path, error))
            return None

    def existing(self, *paths: str) -> list[File]:
        """For files that a session need not have."""
        return [file for path in paths if os.path.lexists(path) and (file := self.stat(path))]

    def newest_first(self, copies: list[File]) -> list[File]:
        """For files that claim one id. All but the newest are problems."""
        newest, *others = sorted(copies, key=lambda file: (-file.mtime_ns, file.path))
        self.problems += [Problem("duplicate", other.path, detail=newest.path) for other in others]
        return [newest, *others]

    def recall(self, file: File, read: Callable[[str], Any]) -> Any:
        """`read(file.path)`, remembered between runs until the file changes; None if it cannot be read.

        Meant for the ids that tie files together. Never return a session's text: a trash would not remove it.
        Tuples come back as lists.
        """
        version = hash((file.size, file.mtime_ns, file.ctime_ns, file.inode))
        name = os.path.basename(file.path)
        known = self.remembered.get(name)
        if known is None or known[0] != version:
            try:
                known = [version, read(file.path)]
            except OSError as error:
                self.problems.append(bad_file(file.path, error))
                return None
        if name.isprintable():
            self.memo[name] = known
        return known[1]


def bad_file(path: str, error: BaseException) -> Problem:
    reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return Problem("bad_file", path, detail=reason)
