"""The list: a page of rows, what the whole of it adds up to, and what it can be filtered by."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import batched, chain
from typing import Any

from msgspec import Struct

from ccr.catalog import selection
from ccr.catalog.catalog import Catalog
from ccr.catalog.projects import project_of
from ccr.model import Session
from ccr.render import units
from ccr.render.messages import t
from ccr.render.session_json import encode_array
from ccr.search.query import Query
from ccr.search.results import Results
from ccr.terminal.output import explain
from ccr.web.filters import Count, Found, Listed, account_of, find, search
from ccr.web.library import Library
from ccr.web.rows import names_in, row

_ROWS_AT_ONCE = 100


class Window(Struct):
    offset: Count = 0
    limit: Count | None = None
    wait: bool = True
    """False answers at once with what has been read so far."""
    worded: bool = False
    """Adds what only the page needs."""


class Listing:
    """Call it with the catalog's lock."""

    def __init__(self) -> None:
        self._key: tuple[Listed, str] | None = None
        self._found = Found([], None, Query())

    def find(self, catalog: Catalog, filters: Listed, version: str, window: Window) -> Found:
        """Scrolling asks for more of the same list, which needs no second search. Nor is a deep one run twice."""
        if self._key != (filters, version) or not (window.offset or self._found.query.deep):
            self._found, self._key = find(catalog, filters, filters.query, catalog.sessions), (filters, version)
        return self._found

    def results_for(self, catalog: Catalog, filters: Listed, version: str, session: Session) -> Results | None:
        """The list's own if it has that session, so that the reader marks what the row does."""
        is_current = self._key and (self._key[0].q, self._key[1]) == (filters.q, version)
        if is_current and any(one.key == session.key for one in self._found.sessions):
            return self._found.results
        return search(catalog, filters.query, [session])


def page(library: Library, found: Found, window: Window) -> Iterator[bytes]:
    """A JSON array in pieces, so that asking for every row neither fills the memory nor keeps the lock."""
    sessions = found.sessions[window.offset :][: window.limit]
    batches = batched(sessions, _ROWS_AT_ONCE, strict=False)

    def rows(batch: tuple[Session, ...]) -> list[dict[str, Any]]:
        with library.catalog() as catalog:
            return [row(catalog, *pair, found.results, window.worded) for pair in catalog.with_details(batch)]

    return encode_array(chain.from_iterable(map(rows, batches)))


def summary(catalog: Catalog, found: Found, filters: Listed) -> dict[str, Any]:
    sessions = found.sessions
    is_by_time = filters.sort == "time" or (not filters.sort and found.results is None)
    cost = units.money(sum(s.priced_cost for s in sessions), sum(s.unpriced_tokens for s in sessions))
    tokens = units.tokens(sum(session.tokens.total for session in sessions))
    return {
        "count": t("sessions.count", count=len(sessions)),
        "totals": t("web.totals", tokens=tokens, cost=cost),
        "groups": groups(sessions, datetime.now()) if is_by_time else [],
        "caveats": found.caveats,
        "why_empty": "" if catalog.sessions else explain(catalog.why_empty()),
    }


def groups(newest_first: list[Session], now: datetime) -> list[tuple[str, int]]:
    """Each calendar period that has sessions, with how many. Weeks start on Monday."""
    today = datetime.combine(now, time.min)
    starts = {
        "web.today": today,
        "web.yesterday": today - timedelta(days=1),
        "web.this_week": today - timedelta(days=today.weekday()),
        "web.this_month": today.replace(day=1),
    }
    counts, done = [], 0
    for key, start in starts.items():
        end = bisect_right(newest_first, -start.timestamp(), done, key=selection.SORTS["time"])
        counts.append((t(key), end - done))
        done = end
    counts.append((t("web.earlier"), len(newest_first) - done))
    return [group for group in counts if group[1]]


def choices(catalog: Catalog, filters: Listed) -> dict[str, Any]:
    """The projects, agents and accounts that have sessions, the most recently used first."""
    counts = Counter(filter(None, map(project_of, selection.select(catalog.sessions, filters.scope))))
    names = names_in(catalog)
    return {
        "projects": [
            {"path": path, "name": names.project(path), "folder": units.folder(path), "sessions": count}
            for path, count in counts.items()
        ],
        "agent": names.agents,
        "account": {name: name for name in map(account_of, catalog.sessions)},
    }
