"""The steps of a trash and of a restore that another process may have to take over.

Each begins by making a file in `pending`, and ends by removing it. A trash counts from the moment that it is in the
record: before that it is rolled back, and afterwards finished. A restore is always finished.
"""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

import msgspec

from ccr import atomic, paths
from ccr.errors import CcrError
from ccr.index.index import Index
from ccr.manage import bundle, moving, record, system_trash, versioned
from ccr.manage.bundle import Deletion, Entry, Manifest

_TRASH, _RESTORE, _UNPACK = ".trash", ".restore", ".unpack"


@contextmanager
def locked(wait: bool = True) -> Iterator[None]:
    """One process moves files at a time. Without `wait`, raises BlockingIOError if it is another's turn."""
    with _claim(os.path.join(paths.make_private_dir(paths.data_dir()), "trash.lock"), wait):
        yield


def _claim(path: str, wait: bool = False) -> IO[bytes]:
    """An open file whose lock lasts until it is closed, or this process ends in any way."""
    file = open(path, "ab", opener=paths.open_private)  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BaseException:
        file.close()
        raise
    return file


def _pending(name: str) -> str:
    return os.path.join(paths.make_private_dir(record.pending_dir()), name)


def finish_abandoned(index: Index) -> list[Deletion]:
    """Returns the restores that were finished. Like everything below, this needs the lock."""
    restored = []
    # A restore may be reading from a bundle that is about to leave for the Trash, or be cleared away.
    for file_name in sorted(os.listdir(_pending("")), key=lambda name: not name.endswith(_RESTORE)):
        name, kind = os.path.splitext(file_name)
        with suppress(OSError, CcrError):
            if kind == _RESTORE:
                with open(_pending(file_name), "rb") as file:
                    folder, manifest = _decode_plan(file.read())
                deletion = Deletion(folder, manifest)
                restored.append(deletion.with_only(_finish_restore(deletion)))
            elif kind == _TRASH and bundle.starts_with_name(name):
                # A picker that is still open has this locked.
                with _claim(_pending(file_name)):
                    if name in record.read():
                        finish_trash(name)
                    else:
                        roll_back_trash(index, name)
            elif kind == _UNPACK and bundle.starts_with_name(name):
                with _claim(_pending(file_name)):
                    _clear_scratch(name)
            elif kind == atomic.DRAFT_SUFFIX:
                os.unlink(_pending(file_name))
    return restored


@contextmanager
def unpacking() -> Iterator[Deletion]:
    """An empty bundle to fill and then `restore`. What is left in it is cleared away. Call this without the lock."""
    incoming = bundle.new([])
    incoming.folder = _scratch(incoming.name)
    with locked():
        claim = _claim(_pending(incoming.name + _UNPACK))
    with claim:
        try:
            yield incoming
        finally:
            with suppress(OSError):
                _clear_scratch(incoming.name)


def _scratch(name: str) -> str:
    return os.path.join(paths.data_dir(), "incoming", name)


def _clear_scratch(name: str) -> None:
    if not moving.status_of(_pending(name + _RESTORE)):
        moving.remove_all(_scratch(name))
        moving.remove_file(_pending(name + _UNPACK))


def begin_trash(deletion: Deletion) -> None:
    deletion.claim = _claim(_pending(deletion.name + _TRASH))
    bundle.create(deletion)


def finish_trash(name: str) -> str | None:
    """Send a bundle to the Trash. Returns its folder if it has to stay there."""
    folder = os.path.join(bundle.own_dir(), name)
    if os.path.isdir(folder):
        with suppress(OSError):
            system_trash.send(folder)
    moving.remove_file(_pending(name + _TRASH))
    return folder if os.path.isdir(folder) else None


def roll_back_trash(index: Index, name: str) -> None:
    folder = os.path.join(bundle.own_dir(), name)
    record.remove(name)
    if deletion := bundle.load(folder):
        moving.remove_file(deletion.draft)
        for entry in deletion.sessions:
            moving.move(deletion.stored(entry, entry.paths[0]), entry.original(entry.paths[0]))
            if not deletion.holds(entry):
                _put_back(deletion, entry)
    if not bundle.discard_if_empty(folder) and deletion:
        # The agent has written new files where these were, so these stay a deletion that can be restored.
        stranded = [entry.id for entry in deletion.sessions if deletion.holds(entry)]
        with suppress(OSError):
            index.forget(stranded)
        record.add(name, stranded)
        finish_trash(name)
    moving.remove_file(_pending(name + _TRASH))


def restore(deletion: Deletion) -> None:
    plan = versioned.encode((deletion.folder, deletion.manifest))
    atomic.write(_pending(deletion.name + _RESTORE), plan, durable=True)
    _finish_restore(deletion)


def _decode_plan(content: bytes) -> tuple[str, Manifest]:
    try:
        return msgspec.convert(json.loads(content), tuple[str, Manifest])
    except (ValueError, msgspec.MsgspecError) as error:
        raise CcrError("changes.bad_manifest", path=record.pending_dir(), reason=error) from error


def _finish_restore(deletion: Deletion) -> list[Entry]:
    for entry in deletion.sessions:
        # With their old times, the agent's sweep would take these files again.
        for path, _ in moving.walk(deletion.stored(entry)):
            os.utime(path, follow_symlinks=False)
        _put_back(deletion, entry)
    back = [e for e in deletion.sessions if not deletion.holds(e) and moving.status_of(e.original(e.paths[0]))]
    record.mark_restored(deletion.name, {entry.id for entry in back})
    if bundle.discard_if_empty(deletion.folder):
        system_trash.forget(deletion.folder)
    os.unlink(_pending(deletion.name + _RESTORE))
    return back


def _put_back(deletion: Deletion, entry: Entry) -> None:
    # The transcript goes last, so that the session is whole when it appears.
    for path in reversed(entry.paths):
        moving.move(deletion.stored(entry, path), entry.original(path))
    moving.remove_empty_folders(deletion.stored(entry))
