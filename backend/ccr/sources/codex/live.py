"""Which threads are open now. A lock file outlives a killed process, so it is the lock that is tested."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ccr.sources.discovery import is_uuid
from ccr.sources.store import EVERY_SESSION, Running

_TRIES, _PAUSE = 10, 0.005


def running_threads(home: str) -> Running:
    # /proc/locks would need no probe, but it leaves out the locks that are held outside our container.
    folder = os.path.join(home, "thread-writer-locks")
    try:
        names = [name for name in os.listdir(folder) if name.endswith(".lock") and is_uuid(name[:-5])]
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError:
        return {EVERY_SESSION: folder}
    locks = {name[:-5]: os.path.join(folder, name) for name in names}
    # Codex tries for a thread's lock only once, but waits for this one first. So a probe under it gets in nobody's way.
    for _ in range(_TRIES if locks else 0):
        try:
            with _shared(os.path.join(folder, ".coordination.lock")):
                return dict(_held(locks))
        except BlockingIOError:
            time.sleep(_PAUSE)
        except OSError:
            break
    return dict(locks)


def _held(locks: dict[str, str]) -> Iterator[tuple[str, str | None]]:
    for thread, path in locks.items():
        try:
            with _shared(path):
                pass
        except OSError as error:
            yield thread, None if isinstance(error, BlockingIOError) else path


@contextmanager
def _shared(path: str) -> Iterator[None]:
    """Raises BlockingIOError if Codex holds the lock. A missing file is not made, since nobody holds it."""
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
