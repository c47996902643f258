"""Which sessions a key is meant for. Keys can be ahead of the screen, so the row under the cursor may be stale."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple, Protocol

from ccr.errors import CcrError
from ccr.model import Session
from ccr.picker import fzf
from ccr.picker.channel import Request
from ccr.picker.view import View

# Nobody can have read rows that are younger than this.
_TIME_TO_READ = 0.1


class Host(Protocol):
    """What keys need from the server."""

    @property
    def fzf_program(self) -> fzf.Fzf: ...
    def changed(self) -> None: ...
    def finish_refresh(self) -> None: ...
    def refresh_until_known(self, position: int) -> None: ...
    def refresh_again(self) -> None: ...


class Target(NamedTuple):
    query: str
    sessions: Callable[[], list[Session]]
    """The row under the cursor, or the selected ones. Working it out may have to wait for the refresh."""

    def one(self) -> Session:
        sessions = self.sessions()
        if not sessions:
            raise CcrError("picker.no_row")
        return sessions[0]


class Targets:
    def __init__(self, view: View, host: Host) -> None:
        self._view = view
        self._host = host
        self._readable_from = 0.0

    def user_changed_rows(self) -> None:
        """Until the new rows have arrived, the user's keys are meant for rows that are not on screen yet."""
        self._readable_from = float("inf")

    def rows_sent(self, is_search: bool) -> None:
        if is_search or self._readable_from == float("inf"):
            self._readable_from = time.monotonic() + _TIME_TO_READ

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
        return self._known(fzf.matching_ids(self._host.fzf_program, view.every_agent, view.filterable_lines(), query))

    def of(self, request: Request) -> Target:
        ids = [request.row]
        if request.argument in fzf.TAKE_SELECTION:
            with open(request.row) as file:
                ids = file.read().split()
        return Target(request.query, lambda: self._resolve(request, ids))

    def _known(self, ids: list[str]) -> list[Session]:
        by_id = self._view.catalog.by_id
        return [by_id[key] for key in ids if key in by_id]

    def _resolve(self, request: Request, ids: list[str]) -> list[Session]:
        """A row is taken by its id only if the user marked it, or moved to it and could see it."""
        is_marked = request.selected and request.argument in fzf.TAKE_SELECTION
        has_seen = request.argument != "resume_typed_ahead" and time.monotonic() > self._readable_from
        is_moved_to = request.position > 1 and has_seen
        if is_moved_to and not request.query and not is_marked and (known := self._known(ids)):
            return known
        if request.query or is_marked or is_moved_to:
            self._host.finish_refresh()
        else:
            self._host.refresh_until_known(max(request.position, 1))
        if is_marked or (is_moved_to and not request.query):
            return self._known(ids)
        listed = self.listed(request.query)
        seen = [session for session in listed if session.id in ids] if is_moved_to else []
        return seen or listed[: max(request.position, 1)][-1:]
