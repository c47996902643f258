"""Writing a file so that it holds the old content or the new, wherever the process is killed."""

import errno
import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from ccr import paths

DRAFT_SUFFIX = ".ccr-part"


def write(path: str, content: bytes, *, mode: int = 0o600, durable: bool = False) -> None:
    """Replace one of ccr's own files. A durable write survives a power cut too."""
    with replacing(path, content, mode=mode, durable=durable):
        pass
    if durable:
        sync(os.path.dirname(path))


def edit(path: str, text: bytes, *, mode: int = 0o600) -> None:
    """Change a text file of the user's. Its links, owner and mode stay; `mode` is for a file that is new."""
    path = os.path.realpath(path)
    before = os.stat(path) if os.path.exists(path) else None
    if not before or (before.st_nlink == 1 and os.access(path, os.W_OK)):
        with suppress(OSError):
            # Not beside the file: a draft left in a dotfiles repository would be committed, with any keys in it.
            draft = os.path.join(paths.make_private_dir(paths.data_dir()), "edit" + DRAFT_SUFFIX)
            with replacing(path, text, mode=mode, draft=draft, like=before):
                return
    # No rename can serve a file with hard links, another user's, or one on another volume.
    _overwrite(path, text, mode)


@contextmanager
def replacing(
    path: str,
    content: bytes,
    *,
    mode: int = 0o600,
    durable: bool = True,
    draft: str = "",
    like: os.stat_result | None = None,
) -> Iterator[None]:
    """Write a draft, and put it in the file's place if the block succeeds. `like` gives it an owner and a mode."""
    # The name is always the same, so that the next write clears what a killed one left. Writers therefore take turns.
    draft = draft or path + DRAFT_SUFFIX
    with _opened(os.path.dirname(draft)) as folder:
        with suppress(OSError):  # NFS cannot lock a folder.
            fcntl.flock(folder, fcntl.LOCK_EX)
        try:
            if os.path.lexists(draft):
                os.unlink(draft)
            with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
                if like:
                    os.fchown(file.fileno(), like.st_uid, like.st_gid)
                    os.fchmod(file.fileno(), stat.S_IMODE(like.st_mode))
                file.write(content)
                file.flush()
                if durable:
                    _sync(file.fileno())
            yield
            os.replace(draft, path)
        except BaseException:
            with suppress(OSError):
                os.unlink(draft)
            raise


@contextmanager
def writing(path: str, draft: str) -> Iterator[IO[bytes]]:
    """A durable `write` of what is too large for memory. The caller sees to it that nobody else uses the draft."""
    try:
        with suppress(FileNotFoundError):
            os.unlink(draft)
        with open(draft, "xb", opener=paths.open_private) as file:
            yield file
            file.flush()
            _sync(file.fileno())
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise
    sync(os.path.dirname(path))


def sync(path: str) -> None:
    with _opened(path) as descriptor:
        _sync(descriptor)


def _sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        # Some file systems, such as shared folders, cannot sync a folder.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise


@contextmanager
def _opened(path: str, flags: int = os.O_RDONLY, mode: int = 0o600) -> Iterator[int]:
    descriptor = os.open(path, flags, mode)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _overwrite(path: str, text: bytes, mode: int) -> None:
    """One write covers all of the old text, so a kill before the file is cut to length leaves only blank lines."""
    with _opened(path, os.O_RDWR | os.O_CREAT, mode) as descriptor:
        old = os.read(descriptor, os.fstat(descriptor).st_size)
        padded, done = text.ljust(len(old), b"\n"), 0
        try:
            while done < len(padded):
                done += os.pwrite(descriptor, padded[done:], done)
        except OSError:
            os.ftruncate(descriptor, len(old))
            os.pwrite(descriptor, old[:done], 0)
            raise
        os.ftruncate(descriptor, len(text))
