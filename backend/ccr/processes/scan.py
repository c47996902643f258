"""Finds the servers and development tools that run in sessions' folders, one row for each family."""

import os
import time
from collections.abc import Callable, Collection
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from msgspec import Struct

from ccr import paths
from ccr.processes.table import Entry, Table, ask

SAMPLE_SECONDS = 0.2
_DEEPEST = 100  # within Python's limit on recursion


class Process(Struct, frozen=True):
    """A family of processes, named for the member that listens, or else for the eldest."""

    pid: int
    ports: tuple[int, ...]
    cpu: float
    """Per cent of one core."""
    memory: int
    """Resident bytes."""
    command: str
    """A short form, without arguments that could be secrets."""
    project: str
    """One of the folders that the sampler was given."""
    members: dict[int, float] = {}
    """Each member's pid and start time, parents first. The time tells it from a later process with the same pid."""


class _Family(NamedTuple):
    namesake: Entry
    project: str
    ports: tuple[int, ...]
    members: list[Entry]


class ProcessSampler:
    """Takes the first CPU sample and returns at once, so that the wait for the second can overlap other work."""

    def __init__(self, folders: Collection[str], only: str = "") -> None:
        """With `only`, the other folders serve just to claim the processes of projects inside that one."""
        real_path = _resolver()
        resolved = {real_path(f): f for f in (*sorted(set(folders)), only) if os.path.isabs(f)}
        too_wide = ("/", os.path.realpath(paths.home()))
        self._folders = {real: folder for real, folder in resolved.items() if real not in too_wide}
        families = self._find_families(Table()) if self._folders else []
        self._families = [family for family in families if only in ("", family.project)]
        self._first_sample = {m: m.cpu_seconds() or 0.0 for family in self._families for m in family.members}
        self._sampled_at = time.monotonic()

    @property
    def is_empty(self) -> bool:
        return not self._families

    def finish(self) -> list[Process]:
        """The busiest first, leaving out any that ended meanwhile."""
        if self.is_empty:
            return []
        time.sleep(max(self._sampled_at + SAMPLE_SECONDS - time.monotonic(), 0))
        elapsed = time.monotonic() - self._sampled_at
        processes = filter(None, [_measure(family, self._first_sample, elapsed) for family in self._families])
        return sorted(processes, key=lambda process: (-process.cpu, not process.ports, process.pid))

    def _project_of(self, entry: Entry) -> str | None:
        folder = entry.cwd
        while folder and folder not in self._folders:
            folder = folder.rpartition("/")[0]
        return self._folders.get(folder)

    def _find_families(self, table: Table) -> list[_Family]:
        listed = {
            entry: project
            for entry in table.entries.values()
            if (project := self._project_of(entry))
            and not table.stands_apart(entry)
            and entry.command.kind != "script"
            and not table.serves_an_agent(entry)
            and (entry.command.kind == "tool" or entry.ports)
        }
        found = []
        for root, project in listed.items():
            elders = takewhile(lambda entry: not table.stands_apart(entry), table.ancestors(root))
            if not any(elder in listed for elder in elders):
                members = table.family(root)
                namesake = next((m for m in members if m.command.kind != "script" and m.ports), root)
                ports = tuple(sorted({port for member in members for port in member.ports}))
                found.append(_Family(namesake, listed.get(namesake, project), ports, members))
        return found


def _resolver() -> Callable[[str], str]:
    """`realpath` for thousands of folders, which looks only once at the parents that they share."""

    @cache
    def real_path(folder: str) -> str:
        parent, name = os.path.split(folder)
        is_plain = name.strip(".") and folder.count("/") < _DEEPEST and not os.path.islink(folder)
        return os.path.join(real_path(parent), name) if is_plain else os.path.realpath(folder)

    return real_path


def _measure(family: _Family, first_sample: dict[Entry, float], elapsed: float) -> Process | None:
    used = {
        member: seconds - first_sample[member]
        for member in family.members
        if (seconds := member.cpu_seconds()) is not None
    }
    if family.namesake not in used:
        return None
    return Process(
        pid=family.namesake.pid,
        ports=family.ports,
        cpu=round(100 * sum(used.values()) / elapsed, 1),
        memory=sum(map(_memory, used)),
        command=family.namesake.command.short,
        project=family.project,
        members={member.pid: ask(member.handle.create_time, 0.0) for member in used},
    )


def _memory(member: Entry) -> int:
    return ask(lambda: member.handle.memory_info().rss, 0)
