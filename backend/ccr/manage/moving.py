"""File operations that lose nothing wherever they are interrupted, and that finish when they are run again."""

import errno
import filecmp
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress

from ccr import atomic, paths


def status_of(path: str) -> os.stat_result | None:
    """None only if nothing is there: `lexists` would also say so of a file that cannot be looked at."""
    try:
        return os.lstat(path)
    except FileNotFoundError, NotADirectoryError:
        return None


def walk(path: str) -> Iterator[tuple[str, os.stat_result]]:
    """A path and everything under it, each folder after its contents. No link is followed."""
    if status := status_of(path):
        if stat.S_ISDIR(status.st_mode):
            for name in os.listdir(path):
                yield from walk(os.path.join(path, name))
        yield path, status


def move(source: str, target: str, draft: str | None = None) -> None:
    """Move whatever is left of `source`, merging folders. A file stays behind if a different one is in its way.

    Across volumes, a file is copied to `draft` (by default beside its target) and only then renamed into place.
    """
    if not (status := status_of(source)):
        return
    if not (existing := status_of(target)):
        paths.make_private_dir(os.path.dirname(target))
        try:
            os.rename(source, target)
            return
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
        if not stat.S_ISDIR(status.st_mode):
            copy(source, status, target, draft or target + atomic.DRAFT_SUFFIX)
            os.unlink(source)
            return
        os.mkdir(target, stat.S_IMODE(status.st_mode) | stat.S_IRWXU)
        existing = os.lstat(target)
    if stat.S_ISDIR(status.st_mode) and stat.S_ISDIR(existing.st_mode):
        for name in os.listdir(source):
            move(os.path.join(source, name), os.path.join(target, name), draft)
        remove_if_empty(source)
    elif _is_copy(source, status, target, existing):
        os.unlink(source)


def move_apart(source: str, target: str) -> None:
    """`move`, unless the two are one already, through a linked folder or on a volume that ignores case."""
    if not is_one(source, target):
        move(source, target)


def is_one(path: str, other: str) -> bool:
    folders, names = zip(os.path.split(path), os.path.split(other), strict=True)
    with suppress(FileNotFoundError):
        return names[0] == names[1] and os.path.samefile(*folders)
    return False


def has_room(source: str, target: str) -> bool:
    """Whether a file would move."""
    return not (existing := status_of(target)) or _is_copy(source, os.lstat(source), target, existing)


def remove_all(top: str) -> None:
    for path, status in walk(top):
        (os.rmdir if stat.S_ISDIR(status.st_mode) else os.unlink)(path)


def remove_empty_folders(top: str) -> None:
    for path, status in walk(top):
        if stat.S_ISDIR(status.st_mode):
            remove_if_empty(path)


def remove_file(path: str) -> None:
    if status_of(path):
        os.unlink(path)


def remove_if_empty(folder: str) -> None:
    if not os.listdir(folder):
        os.rmdir(folder)


def copy(source: str, before: os.stat_result, target: str, draft: str) -> None:
    try:
        remove_file(draft)
        shutil.copy2(source, draft, follow_symlinks=False)
        if not stat.S_ISLNK(before.st_mode):
            atomic.sync(draft)
        after = os.lstat(source)
        if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
            raise OSError(errno.EBUSY, os.strerror(errno.EBUSY), source)
        os.rename(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise
    atomic.sync(os.path.dirname(target))


def _is_copy(source: str, status: os.stat_result, target: str, existing: os.stat_result) -> bool:
    if stat.S_ISLNK(status.st_mode) and stat.S_ISLNK(existing.st_mode):
        return os.readlink(source) == os.readlink(target)
    are_files = stat.S_ISREG(status.st_mode) and stat.S_ISREG(existing.st_mode)
    return are_files and filecmp.cmp(source, target, shallow=False)
