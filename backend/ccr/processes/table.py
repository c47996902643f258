"""The system's processes, asked about only as far as is needed. Any of them may end at any moment."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property, partial

import psutil

from ccr.processes.commands import Command, describe


def ask[T](question: Callable[[], T], otherwise: T) -> T:
    try:
        return question()
    # On macOS, psutil lets the last two out of its C code.
    except psutil.Error, OSError, SystemError, RuntimeError:
        return otherwise


class Entry:
    def __init__(self, handle: psutil.Process) -> None:
        self.handle = handle
        self.pid = handle.pid

    @cached_property
    def cwd(self) -> str:
        return ask(self.handle.cwd, "")

    @cached_property
    def parent_pid(self) -> int:
        return ask(self.handle.ppid, 0)

    @cached_property
    def is_mine(self) -> bool:
        return ask(lambda: self.handle.uids().real == os.getuid(), False)

    @cached_property
    def command(self) -> Command:
        return describe(ask(self.handle.cmdline, []), self.cwd)

    @cached_property
    def ports(self) -> set[int]:
        # Asking for the whole system's connections at once needs root on macOS.
        connections = ask(lambda: self.handle.net_connections("tcp"), None) or ()
        return {found.laddr.port for found in connections if found.laddr and found.status == psutil.CONN_LISTEN}

    def cpu_seconds(self) -> float | None:
        """None once the process has ended."""
        return ask(lambda: sum(self.handle.cpu_times()[:2]), None) if is_alive(self.handle) else None


def is_alive(handle: psutil.Process) -> bool:
    return ask(lambda: handle.is_running() and handle.status() != psutil.STATUS_ZOMBIE, False)


class Table:
    def __init__(self) -> None:
        pids: list[int] = ask(psutil.pids, [])
        handles = (ask(partial(psutil.Process, pid), None) for pid in pids)
        self.entries = {handle.pid: Entry(handle) for handle in handles if handle}

    def ancestors(self, entry: Entry) -> Iterator[Entry]:
        """Nearest first."""
        seen = {entry.pid}
        while (parent := self.entries.get(entry.parent_pid)) and parent.pid not in seen:
            seen.add(parent.pid)
            yield parent
            entry = parent

    @cached_property
    def _own_line(self) -> set[int]:
        own = self.entries.get(os.getpid())
        # With no telling what ccr runs inside, any process may be that.
        return {own.pid, *(entry.pid for entry in self.ancestors(own))} if own else set(self.entries)

    @cached_property
    def _children(self) -> dict[int, list[Entry]]:
        children: dict[int, list[Entry]] = {}
        for entry in self.entries.values():
            if entry.parent_pid != entry.pid:
                children.setdefault(entry.parent_pid, []).append(entry)
        return children

    def stands_apart(self, entry: Entry) -> bool:
        """Whether a process is in no family: it is never listed, and never stopped along with its parent."""
        return entry.pid in self._own_line or not entry.is_mine or entry.command.kind in ("shell", "agent", "helper")

    def serves_an_agent(self, entry: Entry) -> bool:
        """Whether it is an MCP server or the like, or was started by one.

        An agent runs the user's commands through a shell or in a session of their own, and its servers directly.
        """
        child = entry
        for ancestor in self.ancestors(entry):
            if ancestor.command.kind == "agent":
                return child.command.kind not in ("shell", "script") and _share_a_session(child, ancestor)
            if ancestor.command.kind == "shell":
                break
            if ancestor.command.kind == "helper" and ancestor.pid not in self._own_line:
                return True
            child = ancestor
        return False

    def family(self, root: Entry) -> list[Entry]:
        """A process and its descendants, parents first."""
        members = [root]
        for member in members:
            members += (child for child in self._children.get(member.pid, ()) if not self.stands_apart(child))
        return members


def _share_a_session(one: Entry, other: Entry) -> bool:
    return ask(lambda: os.getsid(one.pid) == os.getsid(other.pid), True)
