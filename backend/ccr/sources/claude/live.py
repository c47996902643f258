"""Which sessions are open now. The registry outlives a killed CLI, so each process is checked."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from msgspec.json import Decoder

from ccr.sources import pids
from ccr.sources.discovery import Discovery, File, Location
from ccr.sources.jsonl import read_json
from ccr.sources.store import LeftOpen, Running


class _Registration(pids.Registration, rename="camel"):
    pid_domain: str | None = None
    updated_at: float | None = None
    kind: str | None = None
    entrypoint: str | None = None

    def is_alive(self) -> bool | None:
        return None if self.pid_domain and self.pid_domain != _own_pid_domain() else super().is_alive()


def running_sessions(config: str) -> Running:
    return pids.registered(os.path.join(config, "sessions"), _Registration)


def _registrations(config: str) -> Iterator[tuple[File, _Registration]]:
    found = Discovery()
    for file in found.existing(*(e.path for e in found.entries(f"{config}/sessions") if e.name.endswith(".json"))):
        if (entry := read_json(file.path, Decoder(_Registration))) and entry.pid > 0:
            yield file, entry


def pid_of(config: str, id: str) -> int | None:
    return next((entry.pid for _, entry in _registrations(config) if entry.session_id == id and entry.is_alive()), None)


def left_open(config: str, locations: dict[str, Location]) -> dict[str, LeftOpen]:
    """Only those that were in a terminal. Nothing clears a killed CLI's entry, not even resuming its session."""
    left = {}
    for file, entry in sorted(_registrations(config), key=lambda pair: pair[0].mtime_ns):
        location = locations.get(entry.session_id)
        is_in_terminal = entry.kind in (None, "interactive") and entry.entrypoint in (None, "cli")
        if location and is_in_terminal and entry.is_alive() is False:
            written = file.mtime_ns / 1e9
            noted = (entry.updated_at or entry.started_at or 0) / 1000 or written
            left[location.id] = LeftOpen(noted, location.modified > written and _ends_with_exit(location.path))
    return left


def _ends_with_exit(transcript: str) -> bool:
    """The CLI records its cost as it ends. A rename may come after that, but no message."""
    with suppress(OSError), open(transcript, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - (1 << 16), 0))
        tail = file.read()
        return tail.rfind(b'"type":"cost-state"') > tail.rfind(b'"uuid":')
    return False


@cache
def _own_pid_domain() -> str:
    """Whose pids these are, as Claude Code names it: the system, and on Linux the machine and the pid namespace."""
    if sys.platform != "linux":
        return sys.platform
    machine = namespace = ""
    with suppress(OSError), open("/etc/machine-id", encoding="ascii", errors="replace") as file:
        machine = file.read().strip()
    with suppress(OSError):
        namespace = os.readlink("/proc/self/ns/pid")
    return f"linux:{machine}:{namespace}"
