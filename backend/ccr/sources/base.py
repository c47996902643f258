"""The interface between an agent's files and the rest of ccr."""

import os
import re
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple
from zlib import adler32, crc32

from msgspec import Struct, msgpack

from ccr.errors import CcrError
from ccr.model import Conversation, Details, Passage, Problem, Request, Session

UUID = r"[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}"
is_uuid = re.compile(UUID).fullmatch
TRANSCRIPT_SUFFIXES = (".jsonl", ".jsonl.zst")

Emit = Callable[[list[Passage]], None]
"""Takes a session's searchable text, a batch at a time and in file order."""

Running = dict[str, str | None]
"""By id: None for a session that is open, and for one that only may be, the file that could not be checked."""
EVERY_SESSION = ""
"""In place of an id, when it is not even known which session that file is about."""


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


class Unit(Struct, gc=False):
    """A session as found on disk, before it is parsed."""

    id: str
    """Always a UUID: ids end up in file names and command lines."""
    files: list[File]
    """Everything that a scan reads, the transcript first. A change to any of them causes a scan."""
    stamp: int = 0
    """Changes whenever something outside `files` that shapes the row does, such as a name kept in a database."""
    extra: Any = None
    """The source's own. It is never stored."""

    @property
    def signature(self) -> int:
        described = msgpack.encode((self.stamp, self.files))
        return crc32(described) << 31 ^ adler32(described)


class Discovery:
    """What a source finds in one look at the disk."""

    def __init__(self, remembered: dict[str, Any]) -> None:
        self.units: list[Unit] = []
        self.problems: list[Problem] = []
        self.memo: dict[str, Any] = {}
        self._remembered = remembered

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        """A folder's entries; none if it is missing, and a problem too if it is unreadable."""
        try:
            with os.scandir(folder) as entries:
                return list(entries)
        except (FileNotFoundError, NotADirectoryError):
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

    def recall(self, file: File, read: Callable[[str], Any]) -> Any:
        """`read(file.path)`, remembered between runs until the file changes; None if it cannot be read.

        Meant for the ids that tie files together. Never return a session's text: a trash would not remove it.
        Tuples come back as lists.
        """
        version = hash((file.size, file.mtime_ns, file.ctime_ns, file.inode))
        known = self._remembered.get(file.path)
        if known is None or known[0] != version:
            try:
                known = [version, read(file.path)]
            except OSError as error:
                self.problems.append(bad_file(file.path, error))
                return None
        self.memo[file.path] = known
        return known[1]


def bad_file(path: str, error: BaseException) -> Problem:
    reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return Problem("bad_file", path, detail=reason)


class Scan(Struct):
    """The result of parsing a unit."""

    session: Session
    details: Details
    requests: list[Request] = []
    problems: list[Problem] = []
    generation: int = 0
    """How many other sessions' records it seems to have copied. The lowest generation paid for a shared request."""
    state: bytes = b""
    """What the source needs to carry on where this scan stopped; empty if it will start again."""


class Progress(NamedTuple):
    """The parts of the last `Scan` that the next one builds on."""

    state: bytes
    requests: list[Request]
    problems: list[Problem]


class StartOverError(Exception):
    """A unit changed by more than a simple append, so it must be scanned from nothing."""


class Launch(Struct, frozen=True):
    """How the user wants a session opened."""

    fork: bool = False
    remote: bool = False
    skip_permissions: bool = False


class Retention(Struct):
    """When an agent deletes idle sessions."""

    days: int
    is_set: bool
    """False when `days` is only the agent's default."""


class RetentionSetting(Struct):
    """A settings file that says how long idle sessions are kept."""

    path: str
    days: int


class Source(ABC):
    """One place where one agent keeps sessions."""

    agent: str
    """The name in JSON and in `agent:`, which is also the agent's command."""
    label: str
    """The agent's name in a sentence."""
    root: str
    """Where this source looks."""
    is_primary = True
    """The agent's main store, as opposed to a second place that also holds sessions of its."""
    home_variables: Mapping[str, str] = MappingProxyType({})
    """The agent's own variables that move its files, each with the folder that it defaults to."""
    on_request = False
    """Left out until the user asks for expired sessions."""
    remembers_skipped_permissions = False

    @property
    def store(self) -> str:
        """Names this source's rows in the index, so that two config folders never share any."""
        return f"{crc32(os.fsencode(type(self).__name__ + os.path.realpath(self.root))):08x}"

    @abstractmethod
    def discover(self, found: Discovery) -> None:
        """Add one unit for each session. This runs on every command, so it should do little but stat."""

    def prepare_to_scan(self) -> None:  # noqa: B027
        """Import the parser now, so that each worker need not."""

    @abstractmethod
    def scan(self, unit: Unit, progress: Progress | None, emit: Emit) -> Scan:
        """Parse a unit, emitting prompts, replies, commands and paths.

        With `progress`, parse and emit only what was appended since, or raise StartOverError.
        """

    @abstractmethod
    def read(self, unit: Unit, full: bool = False) -> Conversation:
        """The turns. `full` adds thinking, and the input and output of tools."""

    def emit_deep(self, unit: Unit, emit: Emit) -> None:  # noqa: B027
        """Emit what only a deep search covers: tool output, thinking and subagents."""

    def deep_files(self, unit: Unit) -> list[str] | None:
        """The plain JSON or text files that `emit_deep` reads, or None if they cannot be searched as they are."""
        return [file.path for file in unit.files]

    def running(self) -> set[str]:
        """The ids of the sessions that are open right now, or may be."""
        return set()

    def doubts(self) -> dict[str, str]:
        """Those of `running` that only may be open, or EVERY_SESSION, each with the file that could not be checked."""
        return {}

    @abstractmethod
    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        """The command that reopens a session from its folder. Raises CcrError for what the agent cannot do."""

    @abstractmethod
    def new_command(self, launch: Launch) -> list[str]:
        """The command that starts a new session."""

    def rename(self, unit: Unit, title: str) -> None:
        raise CcrError("sessions.cannot_rename", agent=self.label)

    def removable_paths(self, unit: Unit) -> list[str]:
        """Every file and folder that belongs to this session alone, the transcript first."""
        raise CcrError("sessions.cannot_trash", agent=self.label)

    def folders(self) -> dict[str, str]:
        """The folders that hold every removable path, by name. A deletion stores its paths relative to them."""
        return {"home": os.path.dirname(self.root)}

    def may_restore(self, session_id: str, path: str) -> bool:
        """Whether a session can own a path, written as a name from `folders` and then the rest.

        A deletion's manifest may come from anywhere, so this keeps it from planting a settings file, say.
        """
        folder, name = os.path.split(path)
        return bool(re.search(UUID + r"\.jsonl(\.zst)?\Z", name)) and not re.search(UUID, folder)

    def dependents(self, units: Iterable[Unit], others: Iterable[Unit]) -> list[tuple[str, str, bool]]:
        """Where one of `others` points into the files of one of `units`: the owner's id, its own, and whether it
        cannot resume without them."""
        return []

    def retention(self) -> Retention | None:
        """None if this source never deletes sessions. It is cheap, and never raises."""
        return None

    def own_retention(self) -> RetentionSetting | None:
        """The user's own settings file, and the days that it gives. Raises CcrError if it cannot be understood."""
        return None

    def set_retention(self, days: int) -> None:
        """Change `own_retention`."""
        raise NotImplementedError

    def retention_overrides(self, projects: Iterable[str]) -> list[RetentionSetting]:
        """The settings that beat the user's own, whether everywhere or in one of these folders."""
        return []
