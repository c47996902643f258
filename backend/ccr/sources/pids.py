"""Finding an agent's processes, and whether the pid in one of its files still stands for the process that wrote it."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.json import Decoder

from ccr.sources.discovery import Discovery
from ccr.sources.jsonl import read_json
from ccr.sources.store import EVERY_SESSION, Running

if TYPE_CHECKING:
    from psutil import Process

# A process that began this long after the file was written is another one with the same pid.
_CLOCK_SLACK = 5.0
# On macOS, psutil lets the last two out of its C code.
SYSTEM_ERRORS = (OSError, SystemError, RuntimeError)


class Registration(Struct, rename="camel"):
    """The file by which Claude Code or Qwen Code says that it has a session open. It outlives a killed CLI."""

    pid: int = 0
    session_id: str = ""
    proc_start: str | int | None = None
    """On Linux, this ends in the process's start in ticks."""
    started_at: float | None = None

    def is_alive(self) -> bool | None:
        """None if there is no telling, as with a container that shares the folder."""
        if sys.platform != "linux" or self.proc_start in (None, ""):
            return is_alive(self.pid, self.started_at and self.started_at / 1000)
        try:
            with open(f"/proc/{self.pid}/stat", "rb") as file:
                # The second field, the name in parentheses, may hold anything.
                state, *fields = file.read().rpartition(b")")[2].split()
        except FileNotFoundError, ProcessLookupError, ValueError:
            return False
        except OSError:
            return None
        return state != b"Z" and fields[18].decode() == str(self.proc_start).rpartition(":")[2]


def registered(folder: str, kind: type[Registration]) -> Running:
    found, running = Discovery(), Running()
    for path in (entry.path for entry in found.entries(folder) if entry.name.endswith(".json")):
        entry = read_json(path, Decoder(kind))
        if entry and entry.session_id and _is_pid(entry.pid):
            if alive := entry.is_alive():
                running[entry.session_id] = None
            elif alive is None:
                running.setdefault(entry.session_id, path)
        elif not os.access(path, os.R_OK) and os.path.exists(path):
            running[EVERY_SESSION] = path
    return {EVERY_SESSION: folder} if found.problems else running


def is_alive(pid: int, written: float | None, unless: str = "") -> bool | None:
    """None if there is no telling. A process that has `unless` among its arguments does not count."""
    if not _is_pid(pid):
        return False

    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE or (written and process.create_time() > written + _CLOCK_SLACK):
            return False
        return not (unless and unless in process.cmdline())
    except psutil.NoSuchProcess:
        return False
    except (psutil.Error, *SYSTEM_ERRORS):
        return None


def _is_pid(number: int) -> bool:
    return 0 < number < 2**31


def search[T](describe: Callable[[Process], T | None], proc_file: str, holds: bytes) -> Iterator[T]:
    """What `describe` makes of each process, where that is anything.

    Every listing asks, and importing psutil takes longer than reading /proc. So on Linux only those processes are
    described whose `proc_file` matches the pattern `holds`.
    """
    likely = None
    if sys.platform == "linux" and not (likely := list(_matching(proc_file, re.compile(holds)))):
        return

    import psutil

    for pid in likely or psutil.pids():
        with suppress(psutil.Error, *SYSTEM_ERRORS):
            if (description := describe(psutil.Process(pid))) is not None:
                yield description


def _matching(proc_file: str, pattern: re.Pattern[bytes]) -> Iterator[int]:
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        with suppress(OSError), open(f"/proc/{pid}/{proc_file}", "rb", buffering=0) as file:
            if pattern.search(file.read(4096)):
                yield int(pid)
