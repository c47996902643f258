"""Stopping a family of processes."""

import signal
import time
from functools import partial

from ccr.errors import CcrError
from ccr.processes.scan import Process
from ccr.processes.table import Table, ask, is_alive

GRACE_SECONDS = 3.0
_POLL_SECONDS = 0.02


def stop(process: Process) -> None:
    """Ask every member to end, and kill those that have not after GRACE_SECONDS."""
    table = Table()
    same = {
        pid: entry
        for pid, started in process.members.items()
        if (entry := table.entries.get(pid)) and ask(entry.handle.create_time, None) == started
    }
    if process.pid not in same or not is_alive(same[process.pid].handle):
        raise CcrError("processes.gone", pid=process.pid)
    # Parents go first, or a watcher would start its server again. Children born since the scan go too.
    family = {member.pid: member.handle for entry in same.values() for member in table.family(entry)}
    alive = list(family.values())
    for request in (signal.SIGTERM, signal.SIGKILL):
        for handle in alive:
            # psutil checks again that the pid has not been reused. A suspended process acts only once it continues.
            ask(partial(handle.send_signal, request), None)
            ask(handle.resume, None)
        deadline = time.monotonic() + GRACE_SECONDS
        while (alive := list(filter(is_alive, alive))) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
    if alive:
        raise CcrError("processes.survived", pid=alive[0].pid)
