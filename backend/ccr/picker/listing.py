"""The rows for one query: those that it names, then the best matches inside conversations."""

import time
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from ccr.catalog.catalog import Catalog
from ccr.model import Session
from ccr.picker import naming
from ccr.picker.naming import Names
from ccr.search.ids import with_id

if TYPE_CHECKING:
    from ccr.search.results import Results
    from ccr.search.terms import Term

MOST_FOUND = 300
_SHORTEST_ID = 4  # a wrong guess costs less in a list that changes with each key
_QUICK_TO_FINISH = 0.002
_FEW_SESSIONS, _A_SHORT_LIST = 1000, 20
PAUSE_IN_TYPING = 0.25


class Listing:
    """A screenful is made at once, and the rest in steps once the typing pauses."""

    def __init__(self, query: str, sessions: list[Session], line: Callable[[Listing, Session], str]) -> None:
        self.query = query
        self._line = line
        self.results: Results | None = None
        self.words: list[Term] = []
        self.is_by_relevance = False
        self.lacks_contents = False
        """The conversations could not be searched yet, or only as they were a moment ago."""
        self.named: set[str] = set()
        self.sessions: list[Session] = []
        self.lines: list[str] = []
        self.is_complete = False
        self.rest_due_at = time.monotonic() + PAUSE_IN_TYPING
        """Giving fzf the rest redraws the screen, which must not happen between two letters."""
        self.shown = 0
        """How many of the lines fzf has."""
        self._scope = sessions
        self._known: Iterator[Session] = iter(sessions)
        self._later: Iterator[Session | None] = iter(())
        self._limit = len(sessions)
        self._listed: set[str] = set()

    def search(self, catalog: Catalog, names: Callable[[], Names], may_wait: bool) -> None:
        from ccr.search.forms import remembered
        from ccr.search.query import parse

        is_inside = self.query.startswith("/")
        rules, rest = ([], self.query[1:]) if is_inside else naming.split_operators(self.query)
        if rules:
            self._scope = [row.session for row in names().allowed(rules)]
            self._known = iter(self._scope)
        query = parse(rest, forgiving=True)
        if query.is_empty:
            return
        is_plain = not (is_inside or query.filters or query.excluded or query.commands or query.roles)
        self.lacks_contents = is_plain and not (may_wait or catalog.can_search_at_once)
        self.results = results = (catalog.search_meanwhile if self.lacks_contents else catalog.search)(
            query, self._scope
        )
        self.words, self.is_by_relevance, self._limit = remembered(query.words), bool(query.words), MOST_FOUND
        named: Iterator[Session] = iter(())
        if self.words and not (is_inside or query.roles):
            scope = results.scope if results else self._scope
            keys = None if len(scope) == len(names().rows) else {session.key for session in scope}
            named = (one for one in self._named(names(), rest) if keys is None or one.key in keys)
        self._known = chain(map(self._as_named, named), *((results.head, results.next_best) if results else ()))
        self._later = results.in_steps() if results else iter(())

    def _named(self, names: Names, typed: str) -> Iterator[Session]:
        """An id; titles, the most relevant first; and then a place, whose sessions keep the list's order."""
        yield from with_id((row.session for row in names.rows), typed, _SHORTEST_ID)
        words, results = [word.text for word in self.words], self.results
        if not (holding := names.holding(words)) and results and (results.allowed_typo or not results.head):
            yield from naming.abbreviated(names.rows, words)
        by_place = holding
        for word in words:
            by_place = [row for row in by_place if word in row.where]
        if len(by_place) < len(holding):
            ranked = (names.row_of(session) for session in (results.head if results else ()))
            for row in chain(ranked, holding):
                if naming.is_named(row, words) and not all(word in row.where for word in words):
                    yield row.session
        yield from (row.session for row in by_place)

    def _as_named(self, session: Session) -> Session:
        self.named.add(session.key)
        return session

    def keep_list_order(self) -> None:
        found = {session.key for session in chain(self._known, self._later) if session}
        self._known, self.is_by_relevance = (one for one in self._scope if one.key in found), False

    def make_first(self, count: int) -> None:
        """That many rows, if they are known. A short list is finished too, which saves fzf a second reload."""
        is_quick = not (self.words or self.results) and len(self._scope) <= _FEW_SESSIONS
        self._take(self._known, self._limit if is_quick else count)
        self.is_complete |= is_quick
        deadline = time.monotonic() + _QUICK_TO_FINISH
        is_short = len(self._scope) <= _FEW_SESSIONS and len(self.sessions) < min(count, _A_SHORT_LIST)
        while is_short and not self.is_complete and time.monotonic() < deadline:
            self.make_more()

    def at(self, position: int) -> list[Session]:
        """The row there, counting from 1; or the last one, or none."""
        self._take(self._known, position)
        while len(self.sessions) < position and not self.is_complete:
            self.make_more()
        return self.sessions[:position][-1:]

    def make_more(self) -> None:
        """One short step."""
        step = list(islice(chain(self._known, self._later), 4 if self.words else 500))
        self._take(filter(None, step), self._limit)
        self.is_complete = not step or len(self.sessions) >= self._limit

    def _take(self, sessions: Iterator[Session], count: int) -> None:
        while len(self.sessions) < min(count, self._limit) and (session := next(sessions, None)):
            if session.key not in self._listed:
                self._listed.add(session.key)
                self.sessions.append(session)
                self.lines.append(self._line(self, session))
