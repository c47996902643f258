"""One catalog, shared by the request threads and kept fresh by a thread of its own."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter

from ccr.catalog import finding
from ccr.catalog.background import Background
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.model import Progress, Session

_FRESH_SECONDS = 3.0
# A shorter scan is over before a progress bar could be read.
_MANY_SESSIONS = 20
_VISIBLE = attrgetter(
    "key", "title", "size", "last_active", "live", "cwd_exists", "hidden", "origin", "priced_cost", "pinned"
)


class UnknownSessionError(CcrError):
    def __init__(self) -> None:
        super().__init__("web.unknown_session")


class Library:
    def __init__(self, catalog: Catalog) -> None:
        self.version = ""
        """Changes when any row does."""
        self.is_scanning = False
        self.failure = ""
        """Why the last refresh stopped short."""
        self._catalog = catalog
        self._background = Background(catalog, self._note_version)
        self._catalog_lock = threading.Lock()
        self._state = threading.Condition()
        self._is_due = False
        self._wants_expired = False
        self._fresh_until = 0.0
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def progress(self) -> Progress:
        return self._background.progress or Progress(0, 0)

    @property
    def is_scan_long(self) -> bool:
        return self.is_scanning and (not self.version or self.progress.total >= _MANY_SESSIONS)

    @contextmanager
    def catalog(self) -> Iterator[Catalog]:
        with self._catalog_lock:
            yield self._catalog

    @contextmanager
    def holding(self, reference: str) -> Iterator[tuple[Catalog, Session]]:
        """The catalog, and its session with exactly that id or `ACCOUNT:ID`."""
        for is_last_try in (False, True):
            with self.catalog() as catalog:
                if session := finding.exactly(catalog.sessions, reference):
                    yield catalog, session
                    return
            # A bookmark can ask for a session before the scan has come to it.
            if not is_last_try:
                self.refresh(wait=True)
        raise UnknownSessionError

    @contextmanager
    def changing(self, reference: str) -> Iterator[tuple[Catalog, Session]]:
        """As `holding`, with the rows fresh before and after, and no background work holding the cache."""
        self.refresh(force=True, wait=True)
        try:
            with self.holding(reference) as held:
                self._background.close()
                yield held
        finally:
            self.refresh(force=True, wait=True)

    def refresh(self, *, force: bool = False, wait: bool = False) -> None:
        """Start a refresh, unless the rows are only seconds old."""
        with self._state:
            if force or (not self.is_scanning and time.time() > self._fresh_until):
                self._is_due = self.is_scanning = True
                self._state.notify_all()
            if wait:
                self._state.wait_for(lambda: not self.is_scanning)

    def include_expired(self) -> None:
        if not self._wants_expired:
            self._wants_expired = True
            self.refresh(force=True)

    def _work(self) -> None:
        background = self._background
        while True:
            with self._state:
                if self.is_scanning and not (self._is_due or background.is_refreshing):
                    self.is_scanning, self._fresh_until = False, time.time() + _FRESH_SECONDS
                    self._state.notify_all()
                self._state.wait_for(lambda: self._is_due or background.has_work)
                starts = self._is_due and not background.is_refreshing
                self._is_due &= not starts
            with self._catalog_lock:
                self._step(starts)
            # Locks are not fair: without a pause, this thread would take it back before a waiting request.
            time.sleep(0.001)

    def _step(self, starts: bool) -> None:
        try:
            if starts:
                self.failure = ""
                self._background.start(self._wants_expired)
            self._background.step()
        except Exception as error:  # the page reports it, and requests must not wait for ever
            self.failure = str(error) or type(error).__name__
            self._background.close()

    def _note_version(self) -> None:
        self.version = f"{hash(tuple(map(_VISIBLE, self._catalog.sessions))):x}"
