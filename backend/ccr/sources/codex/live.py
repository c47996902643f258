"""Which threads are open now. A lock file outlives a killed process, so it is the lock that is tested."""

import fcntl
import os
import re
from contextlib import suppress

LOCK_TABLE = "/proc/locks"


def running_threads(home: str) -> set[str]:
    try:
        with os.scandir(os.path.join(home, "thread-writer-locks")) as entries:
            locks = [entry for entry in entries if entry.name.endswith(".lock")]
    except OSError:
        return set()
    held = _held_locks() if locks else None
    running = set()
    for lock in locks:
        with suppress(OSError):
            if _is_held(lock, held):
                running.add(lock.name.removesuffix(".lock"))
    return running


def _held_locks() -> set[tuple[int, int]] | None:
    """The inode and device of every exclusive flock; None on a system that does not list them."""
    try:
        with open(LOCK_TABLE, encoding="ascii") as table:
            found = re.findall(r"(?m)^\d+: FLOCK +\w+ +WRITE +\S+ (\w+):(\w+):(\d+)", table.read())
    except OSError:
        return None
    return {(int(inode), os.makedev(int(major, 16), int(minor, 16))) for major, minor, inode in found}


def _is_held(lock: os.DirEntry[str], held: set[tuple[int, int]] | None) -> bool:
    # Codex tries for its lock only once, so a probe could get in its way. The table is asked first.
    if held is not None:
        status = lock.stat()
        if (status.st_ino, status.st_dev) in held:
            return True
        # btrfs and overlayfs give a file another device than the table does, which leaves only the inode to go by.
        if all(inode != status.st_ino for inode, _ in held):
            return False
    descriptor = os.open(lock.path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False
