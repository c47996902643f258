"""Which sessions are open now. The registry outlives a killed CLI, so each process is checked."""

import os
import sys
from contextlib import suppress
from functools import cache

from ccr.sources import pids
from ccr.sources.store import Running


class _Registration(pids.Registration, rename="camel"):
    pid_domain: str | None = None

    def is_alive(self) -> bool | None:
        return None if self.pid_domain and self.pid_domain != _own_pid_domain() else super().is_alive()


def running_sessions(config: str) -> Running:
    return pids.registered(os.path.join(config, "sessions"), _Registration)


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
