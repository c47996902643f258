"""For a front end that stays open: a refresh and then the work that makes searches quick, both in short steps."""

import time
from collections.abc import Callable, Collection, Generator

from ccr.catalog.catalog import Catalog
from ccr.model import Progress

_PARTIAL_ROWS_EVERY = 0.5
_FEW = 5
_Steps = Generator[None]


class Background:
    def __init__(self, catalog: Catalog, on_rows: Callable[[], None]) -> None:
        """`on_rows` is called when the catalog has new rows, also part of the way through a long refresh."""
        self.progress: Progress | None = None
        """Set while sessions are being read."""
        self._catalog = catalog
        self._on_rows = on_rows
        self._refresh: _Steps | None = None
        self._preparing: _Steps | None = None

    @property
    def is_refreshing(self) -> bool:
        return self._refresh is not None

    @property
    def has_work(self) -> bool:
        return bool(self._refresh or self._preparing)

    def start(self, expired: bool = False) -> None:
        """Whatever was under way stops, which also lets go of the cache until the next step."""
        self.close()
        self._refresh = self._refreshing(expired)

    def refresh_now(self, expired: bool, ids: Collection[str] = ()) -> None:
        """Given a few ids, it looks at those sessions alone."""
        if self.is_refreshing or not 0 < len(ids) <= _FEW:
            self.start(expired)
            self.finish_refresh()
            return
        self.close()
        self._catalog.refresh_only(ids)
        self._preparing = self._chores()

    def look_again(self) -> None:
        """Before a change, which `refresh_now` follows. What is loaded stays, unless a session has changed."""
        self.finish_refresh()
        self.close()
        self._catalog.catch_up()

    def step(self) -> None:
        if self._refresh:
            if next(self._refresh, True):
                self._refresh, self._preparing = None, self._chores()
        elif self._preparing and next(self._preparing, True):
            self._preparing = None

    def finish_refresh(self) -> None:
        while self._refresh:
            self.step()

    def show_so_far(self) -> None:
        self._catalog.load_so_far()
        self._on_rows()

    def close(self) -> None:
        for steps in filter(None, (self._refresh, self._preparing)):
            steps.close()
        self._refresh = self._preparing = self.progress = None

    def _chores(self) -> _Steps:
        yield from self._catalog.preparing_searches()
        yield from self._catalog.archiving()

    def _refreshing(self, expired: bool) -> _Steps:
        show_at = time.monotonic() + _PARTIAL_ROWS_EVERY
        for progress in self._catalog.refreshing(expired):
            self.progress = progress
            if (started := time.monotonic()) > show_at:
                self.show_so_far()
                show_at = time.monotonic() + max(_PARTIAL_ROWS_EVERY, 20 * (time.monotonic() - started))
            yield
        self.progress = None
        self._on_rows()
