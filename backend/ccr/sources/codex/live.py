"""What a thread's lock file tells besides that it is running. The file outlives a killed process."""

import os
from typing import TYPE_CHECKING

from ccr.sources import pids
from ccr.sources.discovery import Discovery
from ccr.sources.store import LeftOpen

if TYPE_CHECKING:
    from psutil import Process

LOCKS = "thread-writer-locks"


def left_open(home: str, not_running: set[str]) -> dict[str, LeftOpen]:
    """Until Codex next starts, and clears them."""
    found = Discovery()
    locks = {entry.name.removesuffix(".lock"): entry.path for entry in found.entries(os.path.join(home, LOCKS))}
    return {
        id: LeftOpen(file.mtime_ns / 1e9) for id in locks.keys() & not_running for file in found.existing(locks[id])
    }


def pid_of(home: str, id: str) -> int | None:
    """Whoever has the lock open, unless that is the daemon, which serves every terminal."""
    lock = os.path.realpath(os.path.join(home, LOCKS, f"{id}.lock"))

    def holder(process: Process) -> int | None:
        is_terminal = "codex" in process.name() and "app-server" not in process.cmdline()
        return process.pid if is_terminal and any(file.path == lock for file in process.open_files()) else None

    return next(pids.search(holder, "comm", b"codex"), None)
