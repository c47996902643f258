"""Which sessions a key is meant for: those on the screen, unless the key is ahead of the screen."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

from ccr.errors import CcrError
from ccr.model import Session
from ccr.picker import fzf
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
    def __init__(self, view: View, scheduler: Scheduler, fzf_program: Callable[[], fzf.Fzf]) -> None:
        self._view = view
        self._scheduler = scheduler
        self._fzf_program = fzf_program

    def listed(self, query: str) -> list[Session]:
        """The rows that the screen shows for a query once it has caught up."""
        view = self._view
        if query.startswith("/"):
            results = view.search(query)
            return results.sessions if results else view.sessions
        if not query and not os.environ.get("CCR_FZF_OPTS"):
            return view.sessions
        if by_id := view.with_id(query):
            return by_id
        lines = fzf.matching(self._fzf_program(), view.has_several_agents, view.filterable_rows(), query)
        return [view.catalog.by_key[Row.parse(line).key] for line in lines]

    def of(self, request: Request, is_typed_ahead: bool) -> Target:
        return Target(request.query, lambda: self._resolve(request, is_typed_ahead))

    def _resolve(self, request: Request, is_typed_ahead: bool) -> list[Session]:
        self._scheduler.catch_up()
        rows, position = [Row.parse(field) for field in request.rows], max(request.position, 1)
        if request.marks:
            return [self._session(row) for row in rows]
        if is_typed_ahead and request.query:
            self._scheduler.finish_refresh()
        elif is_typed_ahead:
            self._scheduler.refresh_until_known(position)
        elif rows and self._is_what_was_asked_for(rows[0], request):
            return self._on_screen(rows[0], request)
        return self.listed(request.query)[:position][-1:]

    def _is_what_was_asked_for(self, row: Row, request: Request) -> bool:
        """False while the rows for the user's last sort, toggle or search are still on their way."""
        mark = "" if request.is_filtering else query_mark(request.query)
        return row.version >= self._view.version_asked_for and row.query_mark == mark

    def _on_screen(self, row: Row, request: Request) -> list[Session]:
        if not request.is_filtering:
            return [self._session(row)]
        # fzf filters in the background, so in a burst the row may be from before the last letters.
        is_latest = row.version == self._view.version
        session, listed = self._session(row), self.listed(request.query)
        if is_latest and (request.position == 1 or session not in listed):
            return listed[: request.position][-1:]
        if request.query and session not in listed:
            raise CcrError("picker.row_changed")
        return [session]

    def _session(self, row: Row) -> Session:
        if row.key not in self._view.catalog.by_key:
            self._scheduler.finish_refresh()
        if row.key not in self._view.catalog.by_key:
            raise CcrError("picker.row_gone")
        return self._view.catalog.by_key[row.key]
