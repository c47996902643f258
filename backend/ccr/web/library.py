"""One catalog, shared by the request threads and kept fresh in the background."""

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from operator import attrgetter
from typing import TypeVar

from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.index.cache import FAILURES
from ccr.index.index import Status
from ccr.model import Session

T = TypeVar("T")

_FRESH_SECONDS = 3.0
_PARTIAL_ROWS_EVERY = 0.5
# Rows have no cost until a scan ends, so they are shown early only when it has many sessions to read.
_MANY_SESSIONS = 20
_VISIBLE = attrgetter("id", "title", "size", "last_active", "live", "cwd_exists", "hidden", "priced_cost")


class UnknownSessionError(CcrError):
    def __init__(self) -> None:
        super().__init__("web.unknown_session")


class Library:
    def __init__(self, catalog: Catalog) -> None:
        self.version = ""
        """Changes when any row does."""
        self.is_scanning = False
        self.progress = Status(0, 0)
        self.failure = ""
        """Why the last refresh stopped short."""
        self._catalog = catalog
        self._catalog_lock = threading.Lock()
        self._state = threading.Condition()
        self._scan_again = False
        self._wants_expired = False
        self._fresh_until = 0.0
        self._preparing: Generator[None, None, None] | None = None

    @property
    def is_scan_long(self) -> bool:
        return self.is_scanning and (not self.version or self.progress.total >= _MANY_SESSIONS)

    @contextmanager
    def catalog(self) -> Iterator[Catalog]:
        with self._catalog_lock:
            yield self._catalog

    @contextmanager
    def holding(self, session_id: str) -> Iterator[tuple[Catalog, Session]]:
        """The catalog, and its session with exactly that id."""
        if session_id not in self._catalog.by_id:
            # A bookmark can ask for a session before the scan has come to it.
            self.refresh(wait=True)
        with self.catalog() as catalog:
            session = catalog.by_id.get(session_id)
            # During a refresh, a row can outlast its files.
            if session is None or session.id not in catalog.index.units[session.store]:
                raise UnknownSessionError
            yield catalog, session

    def refresh(self, *, force: bool = False, wait: bool = False) -> None:
        """Start a refresh, unless the rows are only seconds old."""
        with self._state:
            if self.is_scanning:
                self._scan_again |= force
            elif force or time.time() > self._fresh_until:
                self.is_scanning = True
                threading.Thread(target=self._keep_scanning, daemon=True).start()
            if wait:
                self._state.wait_for(lambda: not self.is_scanning)

    def include_expired(self) -> None:
        if not self._wants_expired:
            self._wants_expired = True
            self.refresh(force=True)

    def _keep_scanning(self) -> None:
        is_wanted = True
        while is_wanted:
            try:
                self._scan()
                self.failure = ""
            except Exception as error:  # the page reports it, and requests must not wait for ever
                self.failure = str(error) or type(error).__name__
            with self._state:
                is_wanted = self.is_scanning = self._scan_again
                self._scan_again = False
                self.progress = Status(0, 0)
                self._fresh_until = time.time() + _FRESH_SECONDS
                self._state.notify_all()
        self._prepare_search()

    def _prepare_search(self) -> None:
        """Use the idle time to make searches quick. The next scan cuts this short."""
        with self.catalog() as catalog:
            if self.is_scanning or self.failure or self._preparing:
                return
            steps = self._preparing = catalog.preparing_searches()
        # A damaged cache is for the next search or scan to repair.
        with suppress(*FAILURES):
            for _ in self._in_turns(steps):
                pass

    def _in_turns(self, steps: Iterator[T]) -> Iterator[T]:
        """Take each step with the lock, and let requests in between two of them."""
        while True:
            with self._catalog_lock:
                try:
                    step = next(steps)
                except StopIteration:
                    return
            yield step
            # Locks are not fair: without a pause, this thread would take it back before a waiting request.
            time.sleep(0.001)

    def _scan(self) -> None:
        with self._catalog_lock:
            if self._preparing:
                self._preparing.close()
            self._preparing = None
        load_at = time.monotonic() + (_PARTIAL_ROWS_EVERY if self.version else 0)
        with closing(self._catalog.refreshing(self._wants_expired)) as steps:
            for status in self._in_turns(steps):
                self.progress = status
                if status.done and self.is_scan_long and time.monotonic() > load_at:
                    with self.catalog() as catalog:
                        catalog.load()
                    self._note_version()
                    load_at = time.monotonic() + _PARTIAL_ROWS_EVERY
        self._note_version()

    def _note_version(self) -> None:
        self.version = f"{hash(tuple(map(_VISIBLE, self._catalog.sessions))):x}"
