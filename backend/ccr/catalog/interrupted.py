"""Which sessions were open at the last crash or reboot.

After a crash, an agent's note that a session is open is still there. In an orderly shutdown it removes the note, but
writes to the transcript as it ends.
"""

import os
import re
import subprocess
import time

import psutil

from ccr.catalog.catalog import Catalog
from ccr.model import Session

_DAY = 86400
# Nothing says when a process was killed. A note that is this much older than the rest is from an earlier crash.
_SAME_CRASH_WITHIN = 7 * _DAY
_SHUTDOWN_TAKES = 180


def sessions(catalog: Catalog) -> list[Session]:
    """Newest first, without those that have been opened since."""
    listed, boot = catalog.ready().sessions, psutil.boot_time()
    shutdown = _last_shutdown(boot)
    locations = catalog.index.locations
    notes = {store.id: store.left_open(locations.get(store.id, {})) for store in catalog.stores}
    last_seen: dict[str, float] = {}
    for session in listed:
        note, written = notes[session.store].get(session.id), locations[session.store][session.id]
        if note and not note.is_outdated:
            last_seen[session.key] = max(note.time, session.last_active)
        # The time of a database says nothing about one session in it.
        elif session.id in written.path and shutdown - _SHUTDOWN_TAKES < written.modified < min(shutdown + 60, boot):
            last_seen[session.key] = written.modified
    # These do not change when the sessions are reopened, so that an earlier crash does not then take this one's place.
    crashes = [note.time for of_store in notes.values() for note in of_store.values()]
    before_boot = [session.last_active for session in listed if session.last_active < boot]
    latest = max((*last_seen.values(), *crashes, *before_boot), default=boot)
    earliest = max(latest - _SAME_CRASH_WITHIN, boot if latest > boot + _DAY else 0)
    return [
        session
        for session in listed
        if last_seen.get(session.key, -1) >= earliest
        and session.origin == "cli"
        and not (session.hidden or session.live)
    ]


def _last_shutdown(boot: float) -> float:
    """If the system does not say, it is taken to have restarted at once."""
    if found := re.match(r"\d+", _output("journalctl", "--boot=-1", "--lines=1", "--quiet", "--output=short-unix")):
        return float(found[0])
    # macOS has no -x, and needs none. Neither gives the year.
    recorded = _output("last", "-x", "-1", "shutdown") or _output("last", "-1", "shutdown")
    if found := re.match(r"shutdown .*?(\w{3} +\d+ \d\d:\d\d)", recorded):
        year = time.localtime(boot).tm_year
        for candidate in (year, year - 1):
            try:
                moment = time.mktime(time.strptime(f"{candidate} {found[1]}", "%Y %b %d %H:%M"))
            except ValueError:
                continue
            if moment < boot:
                return moment
    return boot


def _output(*command: str) -> str:
    try:
        done = subprocess.run(command, env=os.environ | {"LC_ALL": "C"}, capture_output=True, timeout=5, check=True)
    except OSError, subprocess.SubprocessError:
        return ""
    return os.fsdecode(done.stdout)
