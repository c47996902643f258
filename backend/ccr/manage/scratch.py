"""Folders for a moment's copy of a session. A process that is killed, as workers are, leaves them to the next."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from ccr import paths


def _parent() -> str:
    return os.path.join(paths.cache_dir(), "scratch")


@contextmanager
def _locked(how: int) -> Iterator[None]:
    descriptor = os.open(_parent(), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def folder() -> Iterator[str]:
    from tempfile import TemporaryDirectory

    with ExitStack() as stack:
        try:
            paths.make_private_dir(_parent())
            stack.enter_context(_locked(fcntl.LOCK_SH))
            made = TemporaryDirectory(dir=_parent(), ignore_cleanup_errors=True)
        except OSError:  # a read-only cache
            made = TemporaryDirectory(prefix="ccr-")
        yield stack.enter_context(made)


def clear_abandoned() -> None:
    with suppress(OSError):
        if names := os.listdir(_parent()):
            from ccr.manage import moving

            with _locked(fcntl.LOCK_EX | fcntl.LOCK_NB):
                for name in names:
                    moving.remove_all(os.path.join(_parent(), name))
