"""Scheduling: the refresh and then the chores, in short steps between fzf's requests."""

import gc
import threading
import time
from collections.abc import Callable, Collection

from ccr.catalog.background import Background
from ccr.picker.channel import Channel
from ccr.picker.view import View

_WAIT_FOR_FIRST_ROWS = 0.25
_CHORE_DELAY = 0.02


class Scheduler:
    def __init__(self, view: View, channel: Channel, save_screen: Callable[[], None]) -> None:
        self._view = view
        self._catalog = view.catalog
        self._channel = channel
        self._background = Background(view.catalog, self._show_rows)
        self._background.start(view.state.scope.expired)
        self._chores: list[Callable[[], object]] = [gc.freeze, self._look_for_processes, save_screen, view.names]

    @property
    def has_refreshed(self) -> bool:
        return not self._background.is_refreshing

    def patience(self, was_idle: bool) -> float | None:
        """How long to wait for a request before the next step."""
        if not self.has_refreshed:
            return 0
        listing = self._view.current
        if listing and not listing.is_complete and not self._background.has_work:
            return max(listing.rest_due_at - time.monotonic(), 0)
        is_unfinished = listing and (listing.lacks_contents or not listing.is_complete)
        # A chore waits for a pause, so that it never gets between a key and its answer.
        return (0 if was_idle else _CHORE_DELAY) if is_unfinished or self._chores or self._background.has_work else None

    def step(self) -> None:
        listing = self._view.current
        if listing and not listing.is_complete and time.monotonic() >= listing.rest_due_at:
            listing.make_more()
            self._view.version += listing.is_complete and len(listing.lines) > listing.shown
        elif listing and listing.lacks_contents and self.has_refreshed and not self._background.has_work:
            fuller = self._view.listing(listing.query, may_wait=True)
            fuller.make_first(listing.shown)
            # A needless reload could clear a mark that is being made.
            fuller.shown = listing.shown
            self._view.version += fuller.lines != listing.lines[: listing.shown]
        elif self._chores and self.has_refreshed and not (listing and listing.lacks_contents):
            self._chores.pop(0)()
        else:
            self._background.step()

    def catch_up(self) -> None:
        """Give a short refresh the time to finish, and show a long one as far as it has got."""
        if not self.has_refreshed and not self._catalog.sessions:
            deadline = time.monotonic() + _WAIT_FOR_FIRST_ROWS
            while not self.has_refreshed and (time.monotonic() < deadline or not self._background.progress):
                self.step()
            if not self.has_refreshed:
                self._background.show_so_far()

    def refresh_until_known(self, position: int) -> None:
        """Sessions are read newest first, so on a first run the top rows are certain long before the end."""
        if not self.has_refreshed and self._view.state.sort == "time":
            self._background.show_so_far()
            top = self._view.sessions[position - 1 : position]
            if top and top[0].last_active > self._catalog.read_back_to():
                return
        self.finish_refresh()

    def finish_refresh(self) -> None:
        self._background.finish_refresh()

    def look_again(self) -> None:
        """Before a change: a fork may have been made, or a transcript moved, while the picker was open."""
        self._background.look_again()

    def refresh_again(self, ids: Collection[str] = ()) -> None:
        """After a change that the user made, to these sessions or to any."""
        self._background.refresh_now(self._view.state.scope.expired, ids)
        self._view.relist()

    def release_cache(self) -> None:
        """Before a long time without a step, for which other ccr processes would have to wait too."""
        if self._background.has_work:
            self._background.start(self._view.state.scope.expired)

    def close(self) -> None:
        self._background.close()

    def _show_rows(self) -> None:
        self._view.progress = self._background.progress
        self._view.update()

    def _look_for_processes(self) -> None:
        def look(folders: set[str]) -> None:
            self._view.find_processes(folders)
            if self._view.processes:
                self._chores.append(self._view.update)
                self._channel.wake()

        threading.Thread(target=look, args=({session.cwd for session in self._catalog.sessions},), daemon=True).start()
