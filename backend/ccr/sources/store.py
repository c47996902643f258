"""The interface between an agent's files and the rest of ccr: a store, and the abilities that it may add."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from ccr import paths
from ccr.model import Origin, Session
from ccr.sources import AGENTS
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import Discovery, Location, digest

if TYPE_CHECKING:
    from ccr.sources.builder import Builder


Running = dict[str, str | None]
"""By id: None for a session that is open, and for one that only may be, the file that could not be checked."""
EVERY_SESSION = ""
"""In place of an id, when it is not even known which session that file is about.

Where it is known that the agent is open in some folder, but not on which session, that folder takes the id's place.
"""


class LeftOpen(Struct):
    """An agent's note that a session is open, by a process that is gone."""

    time: float
    is_outdated: bool = False
    """The session has been opened and closed since."""


class Store(ABC):
    """One place where one account of one agent keeps sessions."""

    origin: Origin = "cli"
    is_on_request = False
    """It holds only traces of sessions, which cost time to find, so it is left out until it is asked for."""
    decoder = "decoder"
    """The module of the agent's package that has its `decode`. Most commands decode nothing, and never import it."""

    def __init__(self, account: Account, root: str) -> None:
        self.account = account
        self.agent = account.agent
        self.root = root
        """The folder or file that it looks in."""
        self.twins: list[Store] = []
        """Other accounts' stores that link to the same place, and are not listed."""

    def __getstate__(self) -> dict[str, object]:
        """A worker process needs none of what a store keeps for later."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @cached_property
    def id(self) -> str:
        return f"{digest((type(self).__name__, os.path.realpath(self.root))) & 0xFFFFFFFF:08x}"

    @property
    def place(self) -> str:
        """Names it in what ccr stores for good: its root, with `~` for the home folder."""
        home = paths.home().rstrip("/")
        return "~" + self.root.removeprefix(home) if paths.is_within(self.root, home) else self.root

    def is_at(self, place: str) -> bool:
        return place == self.place or len({os.path.realpath(os.path.expanduser(p)) for p in (place, self.place)}) == 1

    @abstractmethod
    def discover(self, found: Discovery) -> None:
        """Add each session's location. This runs on every command, so it should do little but stat."""

    def decode(self, location: Location, out: Builder) -> None:
        """Tell `out` what happened in a session."""
        import_module(f"{AGENTS[self.agent.name]}.{self.decoder}").decode(location, out)

    def deep_files(self, location: Location) -> list[str] | None:
        """The plain JSON or text files that `decode` reads, so that ripgrep can rule a session out; None if unknown."""
        return None

    def running(self) -> Running:
        return {}

    def running_in_any_account(self) -> Running:
        return {id: doubt for store in (*self.twins, self) for id, doubt in store.running().items()}

    def pid_of(self, id: str) -> int | None:
        """The process that shows a running session, if the agent tells."""
        return None

    def left_open(self, locations: dict[str, Location]) -> dict[str, LeftOpen]:
        return {}

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        """What reopens a session from its folder. Raises CcrError for what the agent cannot do."""
        return self.agent.resume_command(session.id, launch)


class Renaming(Store):
    @abstractmethod
    def rename(self, location: Location, title: str) -> None: ...


class Message(NamedTuple):
    role: Literal["user", "assistant", "note", "record"]
    """Only the model sees the last two: ccr's own words, and what was run. A record must not count as instructions."""
    text: str


class Receiving(Store):
    """It can be given another session's conversation."""

    def context_window(self) -> int:
        """In tokens."""
        return 200_000

    @abstractmethod
    def receive(self, folder: str, title: str, messages: list[Message]) -> str:
        """Write a new session, and return its id."""


class Trashing(Store):
    """Each session has files of its own, so it can be trashed, archived and packed."""

    joins_lines = False
    """Whether two versions of a transcript make a whole one, if the later one's new lines follow the earlier's."""

    @abstractmethod
    def removable_paths(self, location: Location) -> list[str]:
        """Every file and folder that belongs to this session alone, the transcript first."""

    @abstractmethod
    def may_restore(self, session_id: str, path: str) -> bool:
        """Whether a session can own a path, written as a name from `folders` and then the rest.

        A deletion's manifest may come from anywhere, so this keeps it from planting a settings file, say.
        """

    def folders(self) -> dict[str, str]:
        """The folders that hold every removable path, by name. A deletion stores its paths relative to them."""
        return {"home": self.account.folder}

    def dependents(self, owners: Iterable[Location], others: Iterable[Location]) -> list[tuple[str, str, bool]]:
        """Where one of `others` points into an owner's files: the owner's id, its own, and whether it needs them."""
        return []

    def bases(self, location: Location) -> list[str]:
        """The ids of all the sessions without which it cannot resume."""
        return []

    def stays(self, path: str) -> bool:
        """Whether a path, written as for `may_restore`, is this machine's state, which no pack or archive holds."""
        return path.endswith((".lock", "-wal", "-shm"))

    def name_outside(self, location: Location) -> str | None:
        """The session's name, if that is not in its own files."""
        return None

    def fits(self, incoming: Location, here: Iterable[Location]) -> bool:
        """Whether a session from elsewhere can join these, in place of any with its id, and all still resume whole."""
        return True

    def make_way(self, incoming: Location) -> None:
        """Just before one that fits is put in place, and after any with its id has gone to the Trash."""


class Moving(Store):
    """A session can be given another folder, in a way that the agent's own picker follows."""

    def paths_to_move(self, location: Location, folder: str) -> list[tuple[str, str]]:
        """Each file or folder that has to move first, and where to. The transcript is last."""
        return []

    def project_paths_to_move(self, old: str, new: str) -> list[tuple[str, str]]:
        """The same for what belongs to a folder, and not to any one session."""
        return []

    @abstractmethod
    def relocate(self, location: Location, folder: str) -> None:
        """Tell the agent. `location` is from before the paths moved."""


FOREVER = 10**9
"""In place of a number of days, when the agent has been told to delete nothing."""


class Retention(Struct):
    """When an agent deletes idle sessions."""

    days: int
    is_set: bool
    """False when `days` is only the agent's default."""


class RetentionSetting(Struct):
    """A settings file that says how long idle sessions are kept."""

    path: str
    days: int
    key: str
    """The setting's name."""
    is_local: bool = False
    """It deletes only the sessions of the project that it is in."""
    count: int | None = None
    """If it limits how many sessions a project keeps instead, whatever their age. `days` is then 0."""


class Expiring(Store):
    """The agent deletes idle sessions."""

    @abstractmethod
    def retention(self) -> Retention:
        """It is cheap, and never raises."""

    @abstractmethod
    def own_retention(self) -> RetentionSetting:
        """The user's own settings file, and the days that it gives. Raises CcrError if it cannot be understood."""

    @abstractmethod
    def set_retention(self, days: int) -> None:
        """Change `own_retention`."""

    @abstractmethod
    def retention_overrides(self, projects: Iterable[str]) -> list[RetentionSetting]:
        """The settings that beat the user's own, whether everywhere or in one of these folders."""

    def policy(self) -> RetentionSetting | None:
        """The administrator's setting, if there is one, with the days that are in force."""
        found = next((setting for setting in self.retention_overrides([]) if not setting.count), None)
        return found and RetentionSetting(found.path, self.retention().days, found.key)
