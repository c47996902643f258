"""The cache folder: its database, its write lock, and what to do when it is damaged or cannot be written."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import msgspec

from ccr import atomic, paths
from ccr.index import database

# A holder that has written nothing for this long is probably suspended, so waiting would be for ever.
_LOCK_PATIENCE = 20.0
_LOCK_POLL = 0.01
_ROWS = "rows"


class CacheWriteError(Exception):
    """The cache cannot be written, as opposed to a transcript that cannot be read."""


FAILURES = (sqlite3.Error, msgspec.DecodeError, CacheWriteError)
"""What using the cache can raise. `Cache.recover` deals with each."""


class Cache:
    def __init__(self) -> None:
        self.folder = paths.cache_dir()
        self.text_folder = os.path.join(self.folder, "text")
        """Has the folders that searches derive from the database; see `mark_derived`."""
        self.words_folder = os.path.join(self.folder, "words")
        """Links that join those."""
        self.unusable_because: str | None = None
        """Set once this process has given up on the disk and keeps its index in memory."""
        self.path = os.path.join(self.folder, database.FILE_NAME)
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._lock: int | None = None
        self._has_rebuilt = False

    @property
    def db(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = database.open_current(self.path)
            if self._connection is None:
                with self.locked():
                    self._connection = database.open_current(self.path) or self._create()
            self._inode = self._inode_on_disk()
        return self._connection

    @classmethod
    def in_state(cls, state: bytes | None) -> Cache:
        """For a worker, whose parent has the lock. Raises OSError unless the database is as the parent saw it."""
        cache = cls()
        cache._connection = database.open_current(cache.path)
        if cache._connection is None or cache.note("state", bytes) != state:
            raise OSError(f"{cache.path} has been replaced")
        return cache

    def _create(self) -> sqlite3.Connection:
        try:
            self._remove_derived()
            return database.create(self.path)
        except OSError as error:
            raise CacheWriteError(str(error)) from error

    def _inode_on_disk(self) -> int:
        try:
            return os.stat(self.path).st_ino
        except OSError:
            return 0

    def reopen_if_replaced(self) -> None:
        """The user may delete the folder, or another process rebuild it, while this one runs."""
        if self._connection and not self.unusable_because and self._inode != self._inode_on_disk():
            self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def let_go_before_fork(self) -> None:
        """SQLite's locks do not survive one. Each process opens the file again when it needs to."""
        if not self.unusable_because:
            self.close()

    def recover(self, error: Exception) -> None:
        """Make the next attempt work: rebuild a damaged cache, and otherwise carry on in memory."""
        self.close()
        is_damaged = isinstance(error, msgspec.DecodeError) or (
            isinstance(error, sqlite3.Error) and database.is_damage(error)
        )
        if is_damaged and not self._has_rebuilt and not self.unusable_because:
            self._has_rebuilt = True
            try:
                with self.locked():
                    database.delete(self.path)
                return
            except OSError, CacheWriteError:
                pass
        self._connection = database.in_memory(None if is_damaged or self.unusable_because else self.path)
        self.unusable_because = str(error)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A transaction on the sessions' rows. Call it with the lock."""
        with database.transaction(self.db):
            before = self.db.total_changes
            yield
            if self.db.total_changes != before:
                self.set_note("is_unsettled", True)
                self.set_note("state", os.urandom(8))

    def note_loss(self, row: int) -> None:
        """In the transaction that takes text from a row, so that a `purge` follows even if this process is killed."""
        self.db.execute("INSERT OR IGNORE INTO losses VALUES (?)", (row,))

    def losses(self) -> set[int]:
        return {row for (row,) in self.db.execute("SELECT row FROM losses")}

    def purge(self) -> None:
        """Leave no trace in any file of the text that has left the tables. Call it with the lock."""
        if self.unusable_because:
            return
        try:
            self._remove_derived(self.losses())
        except OSError as error:
            raise CacheWriteError(str(error)) from error
        # secure_delete misses the copies that SQLite leaves in a page when it moves rows to another.
        self.db.execute("VACUUM")
        if self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise sqlite3.OperationalError("the log is in use")
        self.db.execute("DELETE FROM losses")

    def delete(self) -> None:
        self._remove_derived()
        database.delete(self.path)

    def _remove_derived(self, rows: set[int] | None = None) -> None:
        """All of it, or what may hold the text of these rows."""
        remove(self.words_folder)
        remove(paths.saved_screens_dir())
        remove(paths.cleared_texts_file())
        for name in names_in(self.text_folder):
            folder = os.path.join(self.text_folder, name)
            if rows is None or _may_hold(folder, rows):
                remove(folder)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self.locking() as waiting:
            for _ in waiting:
                pass
            yield

    @contextmanager
    def locking(self) -> Iterator[Iterator[None]]:
        """Gives the wait for the write lock in steps. The system releases the lock if this process is killed."""
        is_held = self._lock is not None
        try:
            with closing(self._wait_for_lock()) as waiting:
                yield waiting
        finally:
            if not is_held and self._lock is not None:
                os.close(self._lock)
                self._lock = None

    def _wait_for_lock(self) -> Generator[None]:
        if self.unusable_because or self._lock is not None:
            return
        try:
            paths.make_private_dir(self.folder)
            descriptor = os.open(os.path.join(self.folder, "lock"), os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise CacheWriteError(str(error)) from error
        try:
            waiting_since = time.time()
            while not _try_lock(descriptor):
                if time.time() - max(waiting_since, os.fstat(descriptor).st_mtime) > _LOCK_PATIENCE:
                    raise CacheWriteError(f"another process holds {self.folder}/lock")
                yield
                time.sleep(_LOCK_POLL)
        except BaseException:
            os.close(descriptor)
            raise
        self._lock = descriptor

    def show_progress(self) -> None:
        """Tell those who wait for the lock that its holder is still at work."""
        if self._lock is not None:
            os.utime(self._lock)

    def note(self, name: str, kind: Any) -> Any:
        """A value stored with `set_note`, as that type; None if there is none."""
        found = self.db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return msgspec.msgpack.decode(found[0], type=kind) if found else None

    def set_note(self, name: str, value: object) -> None:
        self.db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, msgspec.msgpack.encode(value)))


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        raise CacheWriteError(str(error)) from error
    return True


def mark_derived(folder: str, rows: list[int]) -> None:
    """Say whose text a folder will hold. A `purge` removes it for any of them, or if it does not say."""
    atomic.write(os.path.join(folder, _ROWS), msgspec.msgpack.encode(rows))


def _may_hold(folder: str, rows: set[int]) -> bool:
    try:
        with open(os.path.join(folder, _ROWS), "rb") as file:
            return not rows.isdisjoint(msgspec.msgpack.decode(file.read(), type=list[int]))
    except OSError, msgspec.DecodeError:
        return True


def names_in(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def remove(path: str) -> None:
    """A file, or a folder of files."""
    for name in names_in(path):
        os.unlink(os.path.join(path, name))
    with suppress(FileNotFoundError):
        (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
