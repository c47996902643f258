"""Which sessions are open now. The registry outlives a killed CLI, so each process is checked."""

import os
import sys

from msgspec import Struct
from msgspec.json import Decoder

from ccr.sources.jsonl import read_json

# A process that began this long after it supposedly registered is another one with the same pid.
_CLOCK_SLACK = 5.0


class _Registration(Struct, rename="camel"):
    pid: int = 0
    session_id: str = ""
    proc_start: str | int | None = None
    started_at: float | None = None


def running_sessions(config: str) -> set[str]:
    folder = os.path.join(config, "sessions")
    try:
        names = [name for name in os.listdir(folder) if name.endswith(".json")]
    except OSError:
        return set()
    entries = (read_json(os.path.join(folder, name), Decoder(_Registration)) for name in names)
    return {entry.session_id for entry in entries if entry and 0 < entry.pid < 2**31 and _is_alive(entry)}


def _is_alive(entry: _Registration) -> bool:
    if sys.platform == "linux" and entry.proc_start is not None:
        try:
            with open(f"/proc/{entry.pid}/stat", "rb") as file:
                # The second field, the name in parentheses, may hold anything.
                state, *fields = file.read().rpartition(b")")[2].split()
        except (OSError, ValueError):
            return False
        return state != b"Z" and fields[18].decode() == str(entry.proc_start)

    import psutil

    try:
        process = psutil.Process(entry.pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        return entry.started_at is None or process.create_time() <= entry.started_at / 1000 + _CLOCK_SLACK
    except psutil.Error:
        return False
