"""Which sessions are open, by their lock files. One outlives a killed process, so it is the lock that is tested."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ccr.sources.discovery import Discovery
from ccr.sources.store import EVERY_SESSION, Running

_TRIES, _PAUSE = 10, 0.005


def held_in(folder: str, gate: str, is_id: Callable[[str], object] = bool) -> Running:
    """The agent tries for `ID.lock` only once, but waits for `gate` first. So a probe under that disturbs nothing."""
    # /proc/locks would need no probe, but it leaves out the locks that are held outside our container.
    found = Discovery()
    locks = {one.name[:-5]: one.path for one in found.entries(folder) if one.name.endswith(".lock")}
    locks = {id: path for id, path in locks.items() if is_id(id)}
    if found.problems:
        return {EVERY_SESSION: folder}
    for _ in range(_TRIES if locks else 0):
        try:
            with shared(os.path.join(folder, gate)):
                return dict(_held(locks))
        except BlockingIOError:
            time.sleep(_PAUSE)
        except OSError:
            break
    return dict(locks)


def _held(locks: dict[str, str]) -> Iterator[tuple[str, str | None]]:
    for id, path in locks.items():
        try:
            with shared(path):
                pass
        except OSError as error:
            yield id, None if isinstance(error, BlockingIOError) else path


@contextmanager
def shared(path: str) -> Iterator[None]:
    """Raises BlockingIOError if the agent holds the lock. A missing file is not made, since nobody holds it."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        yield
        return
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
