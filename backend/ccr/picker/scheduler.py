"""Scheduling: the refresh and then the chores, in short steps between fzf's requests."""

import gc
import threading
import time
from collections.abc import Callable, Generator

from ccr.picker.channel import Channel
from ccr.picker.view import View

_WAIT_FOR_FIRST_ROWS = 0.25
_PROGRESS_EVERY = 0.5
_CHORE_DELAY = 0.02

_Steps = Generator[None, None, None]


class Scheduler:
    def __init__(self, view: View, channel: Channel, save_screen: Callable[[], None]) -> None:
        self._view = view
        self._catalog = view.catalog
        self._channel = channel
        self._save_screen = save_screen
        self._refresh: _Steps | None = self._refreshing()
        self._chores: _Steps | None = None
        self._found_processes = False

    def patience(self, was_idle: bool) -> float | None:
        """How long to wait for a request before the next step."""
        if self._refresh or self._found_processes:
            return 0
        # A chore waits for a pause, so that it never gets between a key and its answer.
        return (0 if was_idle else _CHORE_DELAY) if self._chores else None

    def step(self) -> None:
        if self._refresh:
            if next(self._refresh, True):
                self._refresh = None
        elif self._found_processes:
            self._found_processes = False
            self._view.update()
        elif self._chores and next(self._chores, True):
            self._chores = None

    def catch_up(self) -> None:
        """Give a short refresh the time to finish, and show a long one as far as it has got."""
        if self._refresh and not self._catalog.sessions:
            deadline = time.monotonic() + _WAIT_FOR_FIRST_ROWS
            while self._refresh and (time.monotonic() < deadline or not self._view.progress):
                self.step()
            if self._refresh:
                self._load_so_far()

    def refresh_until_known(self, position: int) -> None:
        """Sessions are read newest first, so on a first run the top rows are certain long before the end."""
        if self._refresh and self._view.state.sort == "time":
            self._load_so_far()
            top = self._view.sessions[position - 1 : position]
            if top and top[0].last_active > self._catalog.index.read_back_to():
                return
        self.finish_refresh()

    def finish_refresh(self) -> None:
        while self._refresh:
            self.step()

    def refresh_again(self) -> None:
        """After a change that the user made."""
        self.finish_refresh()
        if self._chores:
            self._chores.close()
        self._catalog.refresh(self._view.state.scope.expired)
        self._chores = self._catalog.preparing_searches()
        self._view.relist()

    def release_cache(self) -> None:
        """Before a long time without a step, for which other ccr processes would have to wait too."""
        if self._refresh:
            self._refresh.close()
            self._refresh = self._refreshing()

    def close(self) -> None:
        for work in (self._refresh, self._chores):
            if work:
                work.close()

    @property
    def has_refreshed(self) -> bool:
        return self._refresh is None

    def _refreshing(self) -> _Steps:
        show_at = time.monotonic() + _PROGRESS_EVERY
        for status in self._catalog.refreshing(self._view.state.scope.expired):
            self._view.progress = status
            if (started := time.monotonic()) > show_at:
                self._load_so_far()
                show_at = time.monotonic() + max(_PROGRESS_EVERY, 20 * (time.monotonic() - started))
            yield
        self._view.progress = None
        self._view.update()
        gc.freeze()
        self._chores = self._doing_chores()

    def _load_so_far(self) -> None:
        self._catalog.load_so_far()
        self._view.update()

    def _doing_chores(self) -> _Steps:
        threading.Thread(target=self._find_processes, daemon=True).start()
        yield
        self._save_screen()
        yield

        import ccr.render.passages  # noqa: F401

        yield from self._catalog.preparing_searches()

    def _find_processes(self) -> None:
        self._view.find_processes()
        if self._view.processes:
            self._found_processes = True
            self._channel.wake()
