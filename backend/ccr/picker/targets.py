"""Which sessions a key is meant for: those on the screen, unless the key is ahead of the screen."""

import time
from collections.abc import Callable
from typing import NamedTuple

from ccr.errors import CcrError
from ccr.model import Session
from ccr.picker.channel import Request
from ccr.picker.scheduler import Scheduler
from ccr.picker.view import Row, View, query_mark

# A key that comes this soon after the picker appears was pressed before. The terminal tells no more than that.
_REACTION_TIME = 0.2


class Target(NamedTuple):
    query: str
    sessions: Callable[[], list[Session]]
    """The marked ones, or else the one under the cursor. Working it out may have to wait for the refresh."""

    def one(self) -> Session:
        sessions = self.sessions()
        if len(sessions) > 1:
            raise CcrError("picker.several_marked", count=len(sessions))
        if not sessions:
            raise CcrError("picker.no_row")
        return sessions[0]


class Appearance:
    """When the picker came on the screen, at the start or after the pager. fzf makes a request at that moment."""

    def __init__(self, request: Request) -> None:
        self._at = request.made_at

    def is_before(self, request: Request) -> bool:
        return request.made_at > self._at + _REACTION_TIME

    def hold_up(self, request: Request) -> None:
        """fzf waited for this answer. If the key was typed ahead, so were those that queued behind it."""
        if not self.is_before(request):
            self._at = time.time()


class Targets:
    def __init__(self, view: View, scheduler: Scheduler) -> None:
        self._view = view
        self._scheduler = scheduler

    def of(self, request: Request, is_typed_ahead: bool) -> Target:
        return Target(request.query, lambda: self._resolve(request, is_typed_ahead))

    def _resolve(self, request: Request, is_typed_ahead: bool) -> list[Session]:
        self._scheduler.catch_up()
        rows, position = [Row.parse(field) for field in request.rows], max(request.position, 1)
        is_for_this_query = rows and rows[0].query_mark == query_mark(request.query)
        marked = [row.key for row in rows] if request.marks and is_for_this_query else []
        # One mark before more typing may be a Tab that was meant to complete a word. It waits for a second.
        if marked or len(self._view.marked_earlier) > 1:
            return list(map(self._session, dict.fromkeys([*self._view.marked_earlier, *marked])))
        if is_typed_ahead and request.query:
            self._scheduler.finish_refresh()
        elif is_typed_ahead:
            self._scheduler.refresh_until_known(position)
        elif is_for_this_query and rows[0].version >= self._view.version_asked_for:
            return [self._session(rows[0].key)]
        listing = self._view.listing(request.query, may_wait=self._scheduler.has_refreshed)
        # A session that lacks some of the words is too much of a guess to act on unseen.
        lacking = listing.results.missing if listing.results else {}
        return [one for one in listing.at(position) if one.key in listing.named or one.key not in lacking]

    def keep_marks(self, request: Request) -> None:
        """Before the rows for another query replace those that are marked."""
        by_key = self._view.catalog.by_key
        keys = (Row.parse(field).key for field in request.rows)
        self._view.marked_earlier.update((key, by_key[key]) for key in keys if key in by_key)

    def _session(self, key: str) -> Session:
        if key not in self._view.catalog.by_key:
            self._scheduler.finish_refresh()
        if key not in self._view.catalog.by_key:
            raise CcrError("picker.row_gone")
        return self._view.catalog.by_key[key]
