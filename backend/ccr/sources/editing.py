"""Changing a session while its agent may be using it: by a line at the end, or through the agent's own command."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from msgspec.json import Encoder

from ccr.errors import CcrError
from ccr.sources.agent import Account

# A long record reaches the file in several writes. A last line that has been still for this long is torn for good.
_QUIET_AFTER = 0.25
_LONGEST_WAIT = 3.0
_COMMAND_SECONDS = 60


def now() -> str:
    """As JavaScript writes it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@contextmanager
def appending(transcript: str) -> Iterator[Callable[..., None]]:
    """Gives a function that adds its arguments as JSON Lines, in one write."""

    def append(*records: object) -> None:
        unwritten = b"\n" * (not ends_a_line(descriptor)) + Encoder().encode_lines(records)
        while unwritten:
            unwritten = unwritten[os.write(descriptor, unwritten) :]

    # Without O_CREAT, a transcript that has just moved is not recreated as a stub.
    descriptor = os.open(transcript, os.O_RDWR | os.O_APPEND)
    try:
        yield append
    finally:
        os.close(descriptor)


def ends_a_line(descriptor: int) -> bool:
    """Waits for a line that is still being written."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while True:
        status = os.fstat(descriptor)
        if not status.st_size or os.pread(descriptor, 1, status.st_size - 1) == b"\n":
            return True
        if abs(time.time() - status.st_mtime) > _QUIET_AFTER or time.monotonic() > deadline:
            return False
        time.sleep(0.01)


def run_agent(account: Account, arguments: list[str], failure: str, cwd: str | None = None) -> str:
    """Returns what it printed. `failure` is the key of the message to raise, which takes a `reason`."""
    import subprocess

    try:
        ran = subprocess.run(
            [account.agent.executable, *arguments],
            cwd=cwd,
            env=account.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_COMMAND_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CcrError(failure, reason=getattr(error, "strerror", None) or "timeout") from error
    if ran.returncode:
        said = " ".join(ran.stderr.split() or ran.stdout.split()).removeprefix("ERROR ")
        raise CcrError(failure, reason=said[-200:] or ran.returncode)
    return ran.stdout
