"""The process in which a session is open."""

import os
import re
from typing import TYPE_CHECKING

from ccr.sources import pids
from ccr.sources.agent import Launch
from ccr.sources.store import Store

if TYPE_CHECKING:
    from psutil import Process


def pid_of(store: Store, id: str) -> int | None:
    """The one that the agent has on record; failing that, one that was told to resume this session."""
    for one in (store, *store.twins):
        if pid := one.pid_of(id):
            return pid
    executable, *resume = store.agent.resume_command(id, Launch())
    forking = set(store.agent.fork or ()) - set(store.agent.resume)

    def resuming(process: Process) -> int | None:
        words = process.cmdline()
        is_agent = executable in map(os.path.basename, words[:2])  # the first may be `node`
        return process.pid if is_agent and set(resume) <= set(words) and not forking & set(words) else None

    return next(pids.search(resuming, "cmdline", re.escape(os.fsencode(id))), None)
