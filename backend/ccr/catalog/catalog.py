"""Every session on the machine: refreshed, priced and numbered."""

import os
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing, suppress
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar

from ccr import sources
from ccr.errors import CcrError
from ccr.index.cache import FAILURES
from ccr.index.index import Index, Status
from ccr.index.ledger import Spending
from ccr.manage import record, recovery
from ccr.model import Conversation, Details, Problem, Session
from ccr.pricing import billing
from ccr.sources.base import Source

if TYPE_CHECKING:
    from ccr.search.engine import Searcher
    from ccr.search.query import Query
    from ccr.search.results import Results

T = TypeVar("T")

_DETAILS_AT_ONCE = 100
_ATTEMPTS = 3  # as it is, rebuilt, in memory


class Catalog:
    """Not safe to call from two threads at once."""

    def __init__(self, every_agent: bool) -> None:
        self.index = Index(sources.load(every_agent))
        self.sessions: list[Session] = []
        """Newest first, hidden ones included."""
        self.by_id: dict[str, Session] = {}
        self.has_expired = False
        """Whether expired sessions are loaded. They cost time, so they are left out until asked for."""
        self.is_wanted: Callable[[], bool] = lambda: True
        """Asked now and then during a long search, which raises AbandonedError once this is false."""
        self._searcher: Searcher | None = None

    @property
    def sources(self) -> list[Source]:
        return list(self.index.sources.values())

    @property
    def _stores(self) -> list[str]:
        return [store for store, source in self.index.sources.items() if self.has_expired or not source.on_request]

    def refresh(self, expired: bool = False, budget: int | None = None) -> None:
        for _ in self.refreshing(expired, budget):
            pass

    def refreshing(self, expired: bool = False, budget: int | None = None) -> Generator[Status, None, None]:
        """Refresh in short steps. Between two of them, `load` gives the sessions read so far.

        With a budget, only about that many bytes are read and nothing is priced.
        """
        self.has_expired |= expired
        recovery.finish_interrupted(self.index)
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                with closing(self.index.refresh(self._stores, self._left_out, budget)) as steps:
                    is_preloading = budget is not None
                    for status in steps:
                        if not is_preloading and 0 < status.done < status.total:
                            is_preloading = True
                            billing.preload_if_needed(self.index)
                        yield status
                if budget is None:
                    billing.settle(self.index, self._stores)
                self.load()
                return
            except FAILURES as error:
                if not attempts_left:
                    raise
                self.index.cache.recover(error)

    def _left_out(self, source: Source) -> Collection[str]:
        """A trashed session must not come back as an expired one."""
        return record.deleted_ids() if source.on_request else ()

    def load(self) -> None:
        by_id: dict[str, Session] = {}
        for store in self._stores:
            found = self.index.sessions(store)
            running = self.index.sources[store].running() if found else set()
            for session in found:
                session.live = session.id in running
                by_id.setdefault(session.id, session)
        self.by_id = by_id
        self.sessions = sorted(self.by_id.values(), key=attrgetter("last_active", "id"), reverse=True)
        exists = {cwd: os.path.isdir(cwd) for cwd in {session.cwd for session in self.sessions}}
        # Those that are shown by default come first, so that showing more changes nobody's number.
        in_number_order = sorted(self.sessions, key=lambda s: 2 if s.origin == "expired" else s.hidden is not None)
        for number, session in enumerate(in_number_order, 1):
            session.number = number
            session.cwd_exists = exists[session.cwd]
        self._drop_searcher()

    def _drop_searcher(self) -> None:
        if self._searcher:
            self._searcher.close()
        self._searcher = None

    def load_so_far(self) -> None:
        """Between two steps of a refresh. A damaged cache is left to the refresh, which will meet it too."""
        with suppress(*FAILURES):
            self.load()

    def _from_cache(self, read: Callable[[], T]) -> T:
        try:
            return read()
        except FAILURES as error:
            self.index.cache.recover(error)
            self.refresh()
            return read()

    def details(self, session: Session) -> Details:
        return self.details_by_id([session])[session.id]

    def details_by_id(self, sessions: Collection[Session]) -> dict[str, Details]:
        return self._from_cache(lambda: self.index.details(sessions))

    def with_details(self, sessions: Sequence[Session]) -> Iterator[tuple[Session, Details]]:
        """A few at a time, since all the prompts together can be large."""
        for start in range(0, len(sessions), _DETAILS_AT_ONCE):
            batch = sessions[start : start + _DETAILS_AT_ONCE]
            details = self.details_by_id(batch)
            yield from ((session, details[session.id]) for session in batch)

    def spending(self, sessions: Collection[Session]) -> list[tuple[Session, list[Spending]]]:
        return self._from_cache(lambda: self.index.ledger.spending(sessions))

    def problems(self) -> list[Problem]:
        return self._from_cache(self.index.problems)

    def why_empty(self) -> CcrError:
        """What to tell someone whose list has no rows."""
        if self.sessions:
            return CcrError("sessions.none_in_scope")
        places = [source.root for source in self.sources if source.is_primary]
        return CcrError("sessions.none", places=", ".join(places))

    def source(self, session: Session) -> Source:
        return self.index.source(session)

    def read(self, session: Session, full: bool = False) -> Conversation:
        try:
            return self.source(session).read(self.index.unit(session), full)
        except OSError as error:
            raise CcrError("sessions.unreadable", path=session.path, reason=error.strerror or error) from error

    def _search_engine(self) -> "Searcher":
        if self._searcher is None:
            from ccr.search.engine import Searcher

            self._searcher = Searcher(self.index, self.by_id, lambda: self.is_wanted())
        return self._searcher

    def search(self, query: "Query", sessions: list[Session]) -> "Results":
        """Those of `sessions` that match, best first. Sessions that match equally well keep their order."""
        return self._from_cache(lambda: self._search_engine().search(query, sessions))

    def preparing_searches(self) -> Generator[None, None, None]:
        """Work for idle moments, in short steps. Close it before a refresh."""
        with suppress(*FAILURES):
            searcher = self._search_engine()
            yield
            yield from searcher.prepare()

    def close(self) -> None:
        self._drop_searcher()
        self.index.cache.close()
