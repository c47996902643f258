"""Which sessions are open now. The registry outlives a killed CLI, so each process is checked."""

import os
import sys
from contextlib import suppress
from functools import cache

from msgspec import Struct
from msgspec.json import Decoder

from ccr.sources.jsonl import read_json
from ccr.sources.store import EVERY_SESSION, Running

# A process that began this long after it supposedly registered is another one with the same pid.
_CLOCK_SLACK = 5.0


class _Registration(Struct, rename="camel"):
    pid: int = 0
    session_id: str = ""
    proc_start: str | int | None = None
    started_at: float | None = None
    pid_domain: str | None = None


def running_sessions(config: str) -> Running:
    folder = os.path.join(config, "sessions")
    try:
        files = [os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(".json")]
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError:
        return {EVERY_SESSION: folder}
    certain: Running = {}
    doubtful: Running = {}
    for path in files:
        entry = read_json(path, Decoder(_Registration))
        if entry and entry.session_id and 0 < entry.pid < 2**31:
            if is_alive := _is_alive(entry):
                certain[entry.session_id] = None
            elif is_alive is None:
                doubtful[entry.session_id] = path
        elif not os.access(path, os.R_OK) and os.path.exists(path):
            doubtful[EVERY_SESSION] = path
    return doubtful | certain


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


def _is_alive(entry: _Registration) -> bool | None:
    """None if there is no telling, as with a container that shares the config folder."""
    if entry.pid_domain and entry.pid_domain != _own_pid_domain():
        return None
    if sys.platform == "linux" and entry.proc_start is not None:
        try:
            with open(f"/proc/{entry.pid}/stat", "rb") as file:
                # The second field, the name in parentheses, may hold anything.
                state, *fields = file.read().rpartition(b")")[2].split()
        except (FileNotFoundError, ProcessLookupError, ValueError):
            return False
        except OSError:
            return None
        return state != b"Z" and fields[18].decode() == str(entry.proc_start)

    import psutil

    try:
        process = psutil.Process(entry.pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        return entry.started_at is None or process.create_time() <= entry.started_at / 1000 + _CLOCK_SLACK
    except psutil.NoSuchProcess:
        return False
    except (psutil.Error, OSError, SystemError, RuntimeError):  # psutil lets the last two through on macOS
        return None
