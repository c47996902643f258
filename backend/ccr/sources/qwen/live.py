"""Which sessions are open now. The registry outlives a killed CLI, so each process is checked."""

import os
import sys

from msgspec import Struct
from msgspec.json import Decoder

from ccr.sources.discovery import Discovery
from ccr.sources.jsonl import read_json
from ccr.sources.store import EVERY_SESSION, Running

_CLOCK_SLACK = 5.0


class _Registration(Struct, rename="camel"):
    """The file also holds a token, which is not decoded."""

    pid: int = 0
    session_id: str = ""
    proc_start: str | None = None
    """On Linux, the boot's id and the process's start in ticks."""
    pid_ns: int | None = None
    started_at: float | None = None


def running_sessions(folder: str) -> Running:
    found, running = Discovery(), Running()
    for path in (entry.path for entry in found.entries(folder) if entry.name.endswith(".json")):
        entry = read_json(path, Decoder(_Registration))
        if entry and entry.session_id and 0 < entry.pid < 2**31:
            if is_alive := _is_alive(entry):
                running[entry.session_id] = None
            elif is_alive is None:
                running.setdefault(entry.session_id, path)
        elif not os.access(path, os.R_OK) and os.path.exists(path):
            running[EVERY_SESSION] = path
    return running | {EVERY_SESSION: folder} if found.problems else running


def _is_alive(entry: _Registration) -> bool | None:
    """None if there is no telling, as with a container that shares the folder."""
    import psutil

    try:
        if entry.pid_ns and (sys.platform != "linux" or entry.pid_ns != os.stat("/proc/self/ns/pid").st_ino):
            return None
        process = psutil.Process(entry.pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        if entry.proc_start and sys.platform == "linux":
            with open("/proc/sys/kernel/random/boot_id", "rb") as boot, open(f"/proc/{entry.pid}/stat", "rb") as stat:
                ticks = stat.read().rpartition(b")")[2].split()[19]
                return entry.proc_start.encode() == boot.read().strip() + b":" + ticks
        return entry.started_at is None or process.create_time() <= entry.started_at / 1000 + _CLOCK_SLACK
    except psutil.NoSuchProcess:
        return False
    except (psutil.Error, OSError, SystemError, RuntimeError):  # psutil lets the last two through on macOS
        return None
