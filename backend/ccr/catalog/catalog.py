"""The sessions of some agents: refreshed, priced and numbered."""

import os
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache, cached_property
from itertools import batched
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from ccr import atomic, paths
from ccr.catalog import selection
from ccr.catalog.projects import adopt_worktrees
from ccr.catalog.selection import Scope
from ccr.errors import CcrError
from ccr.index.cache import FAILURES
from ccr.index.index import Index
from ccr.manage import archive, record, recovery, remembered
from ccr.model import ARCHIVE_SUFFIX, Conversation, Details, Passage, Problem, Progress, Session, Total
from ccr.pricing import billing
from ccr.pricing.price_list import PriceList
from ccr.sources import AGENTS
from ccr.sources.discovery import Location
from ccr.sources.store import Store

if TYPE_CHECKING:
    from ccr.catalog.changing import Changes
    from ccr.meaning.service import Meaning
    from ccr.search.engine import Searcher
    from ccr.search.query import Query
    from ccr.search.results import Results
    from ccr.sources.builder import Builder
    from ccr.sources.work import Work

ALL_TIME = (0.0, float("inf"))
_DETAILS_AT_ONCE = 100
_COMPRESSING_ON_CLOSE = 0.5
_ATTEMPTS = 3  # as it is, rebuilt, in memory


class GoneError(CcrError):
    """The session was trashed or deleted after it was listed."""


class Catalog:
    """Not safe to call from two threads at once."""

    def __init__(self, agents: Collection[str] = AGENTS) -> None:
        self.agents = list(agents)
        self.index = Index()
        self.has_expired = False
        """Whether expired sessions are loaded. They cost time, so they are left out until asked for."""
        self.is_wanted: Callable[[], bool] = lambda: True
        """Asked now and then during a long search, which raises AbandonedError once this is false."""
        self.on_progress: Callable[[Progress | None], None] = lambda progress: None
        """Told how a `refresh` is going, and then None."""
        self.is_read_only = False
        """It writes only to the cache: it neither archives, nor finishes a change that was interrupted."""
        self._looked_for: set[str] = set()
        self._is_refreshed = False
        self._is_archive_due = False
        self._sessions: list[Session] | None = []
        self._loaded_state: bytes | None = None
        self._searcher: Searcher | None = None
        self._earlier_searcher: Searcher | None = None

    @cached_property
    def stores(self) -> list[Store]:
        return self.stores_of(self.agents)

    def stores_of(self, agents: Collection[str]) -> list[Store]:
        """Each agent is looked for when it is first asked about, since a command that is given an id needs only one."""
        known = self.index.stores
        if new := [name for name in agents if name not in self._looked_for]:
            for store in archive.stores_and_archives(new):
                known.setdefault(store.id, store)
            self._looked_for.update(new)
        return [store for name in agents for store in known.values() if store.agent.name == name]

    @property
    def listed_stores(self) -> list[Store]:
        return [store for store in self.stores if self.has_expired or not store.is_on_request]

    def include_every_store(self) -> list[Store]:
        """Also those of the agents that are not listed, where an id is still found and a deletion put back."""
        return self.stores_of(AGENTS)

    def list_too(self, store: Store) -> Store:
        """From the next refresh on. Returns the catalog's own store for that place."""
        self.stores_of([store.agent.name])  # Those know the accounts that share their folder.
        for one in archive.with_archives([store]):
            if (one := self.index.stores.setdefault(one.id, one)) not in self.stores:
                self.stores.append(one)
        return self.index.stores[store.id]

    def of_other_agents(self) -> Catalog:
        """Close it after use."""
        return Catalog([name for name in AGENTS if name not in self.agents])

    def store_of(self, session: Session) -> Store:
        return self.index.store_of(session)

    @cached_property
    def changes(self) -> Changes:
        from ccr.catalog.changing import Changes

        return Changes(self)

    # Refreshing

    def ready(self, expired: bool = False) -> Catalog:
        """Refresh, unless that has been done."""
        if not self._is_refreshed or expired > self.has_expired:
            self.refresh(expired)
        return self

    def refresh(self, expired: bool = False, budget: int | None = None) -> None:
        for progress in self.refreshing(expired, budget):
            self.on_progress(progress)
        self.on_progress(None)

    def include_lines(self) -> None:
        """From the next refresh on, `works` has the lines of each edit. At first that reads the sessions anew."""
        self.index.wants_lines = True

    def catch_up(self) -> None:
        """A refresh that keeps what is loaded, and ready for a search, unless a session has changed."""
        for _ in self._updating(self.listed_stores):
            pass
        if not self.is_as_loaded():
            self._set_sessions(None)
        self._is_refreshed = True

    def is_as_loaded(self) -> bool:
        """No ccr has changed the cache since. It does not look at the agents' files."""
        state = self._from_cache(lambda: self.index.cache.note("state", bytes))
        return self._is_refreshed and state == self._loaded_state

    def refreshing(self, expired: bool = False, budget: int | None = None) -> Generator[Progress]:
        """Refresh in short steps. Between two of them, `load_so_far` gives the sessions read so far.

        With a budget, only about that many bytes are read and nothing is priced.
        """
        self.has_expired |= expired
        self._is_refreshed = True
        yield from self._updating(self.listed_stores, budget)
        self._set_sessions(None)
        self._is_archive_due = budget is None and not self.is_read_only

    def refresh_only(self, ids: Collection[str]) -> None:
        """After a change to these sessions, in a catalog that was up to date.

        A former name leaves the cache's files before the next search or on closing, so that no key waits for that.
        """
        with self.index.postponing_purge():
            for id in ids:
                self._update_one(id, self.stores)
        self._set_sessions(None)

    def _update_one(self, id: str, stores: list[Store]) -> None:
        for _ in self._updating([store for store in stores if not store.is_on_request], only=id):
            pass

    def _updating(self, stores: list[Store], budget: int | None = None, only: str | None = None) -> Generator[Progress]:
        if not self.is_read_only:
            recovery.finish_interrupted(self.index)
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                if not only and (changed := self.index.find_strays(stores)):
                    sources = {id.removesuffix(ARCHIVE_SUFFIX) for id in changed}
                    # Dropping another agent's row would cost the search files, which is more than reading it again.
                    stores = stores + [
                        s
                        for s in self.include_every_store()
                        if s.id.removesuffix(ARCHIVE_SUFFIX) in sources and not s.is_on_request
                    ]
                yield from self._reading_and_billing(stores, budget, only)
                return
            except FAILURES as error:
                if not attempts_left:
                    raise
                self.index.cache.recover(error)

    def _reading_and_billing(self, stores: list[Store], budget: int | None, only: str | None) -> Generator[Progress]:
        with closing(PriceList()) as prices:
            with closing(self.index.refresh(stores, self._left_out, budget, only)) as steps:
                may_load_prices = budget is None
                for progress in steps:
                    if may_load_prices and 0 < progress.done < progress.total:
                        may_load_prices = False
                        if not billing.has_current_prices(self.index):
                            prices.start()
                    yield progress
            if budget is None:
                billing.settle(self.index, prices.tariff_for)

    def _left_out(self, store: Store) -> Collection[str]:
        """A session is listed once, where most of it is. A trashed one must not come back as an expired one."""
        locations = self.index.locations
        if isinstance(store, archive.Archive):
            return locations.get(store.source.id, ())
        if not store.is_on_request:
            return ()
        return record.deleted_ids().union(
            *(
                locations[s.id]
                for s in self.stores
                if s.account == store.account and s.origin == "archived" and s.id in locations
            )
        )

    def archiving(self, seconds: float = float("inf")) -> Generator[None]:
        """The last part of a refresh, left until its rows have been shown. `close` does what remains of it."""
        # What fails is tried again next time, and `archive status` and `doctor` tell of it.
        with suppress(OSError, CcrError, *FAILURES):
            if self._is_archive_due and archive.is_in_use():
                from ccr.catalog import keeping

                with closing(keeping.archiving(self, seconds=seconds)) as steps:
                    for _ in steps:
                        yield
                keeping.archiving_other_agents(self)
        self._is_archive_due = False

    def load_so_far(self) -> None:
        """Between two steps of a refresh. A damaged cache is left to the refresh, which will meet it too."""
        with suppress(*FAILURES):
            self._set_sessions(self._load())

    def count_on_disk(self) -> int:
        """How many sessions the last refresh found, whether or not it has read them."""
        return sum(map(len, self.index.locations.values()))

    def read_back_to(self) -> float:
        return self.index.read_back_to()

    def _set_sessions(self, sessions: list[Session] | None) -> None:
        """None has them loaded when they are next needed."""
        self._sessions = sessions
        vars(self).pop("by_key", None)
        self._drop_searcher()

    def _from_cache[T](self, read: Callable[[], T]) -> T:
        for _ in range(_ATTEMPTS - 1):
            try:
                return read()
            except FAILURES as error:
                self.index.cache.recover(error)
                self.refresh()
        return read()

    # Sessions

    @property
    def sessions(self) -> list[Session]:
        """Newest first, hidden ones included."""
        if self._sessions is None:
            self._sessions = self._from_cache(self._load)
        return self._sessions

    def _load(self) -> list[Session]:
        self._loaded_state = self.index.cache.note("state", bytes)
        found = self._completed(self.index.rows.sessions([store.id for store in self.listed_stores]))
        found.sort(key=attrgetter("last_active", "id", "store"), reverse=True)
        # Those that are shown by default come first, so that showing more changes nobody's number.
        in_order = sorted(found, key=lambda s: 2 if s.origin == "expired" else s.hidden is not None)
        for number, session in enumerate(in_order, 1):
            session.number = number
        return found

    @cached_property
    def by_key(self) -> dict[str, Session]:
        return {session.key: session for session in self.sessions}

    def _completed(self, rows: list[Session]) -> list[Session]:
        """Those that are to be listed, with what the index cannot know."""
        stores, locations = self.index.stores, self.index.locations
        exists, running = cache(os.path.isdir), cache(lambda store: stores[store].running_in_any_account())
        remembered.apply(rows, stores)
        sessions = []
        for session in rows:
            location = locations.get(session.store, {}).get(session.id)
            if location and session.hidden != "subagent":
                session.path, session.account = location.path, stores[session.store].account.name
                session.live = session.id in running(session.store)
                if session.folders:
                    session.cwd = next(filter(exists, session.folders), session.cwd)
                session.cwd_exists = exists(session.cwd)
                sessions.append(session)
        return adopt_worktrees(sessions, self.index.rows.projects)

    def select(self, scope: Scope, sort: str = "time") -> list[Session]:
        return selection.select(self.ready(scope.expired).sessions, scope, sort)

    def page(self, scope: Scope, sort: str, count: int | None) -> list[Session]:
        """The first few of `select`. The usual ones need no other row loaded."""
        if count is None or (scope, sort) != (Scope(), "time"):
            return self.select(scope, sort)[:count]
        self.ready()
        stores = [store.id for store in self.stores if not store.is_on_request]
        sessions = self._completed(self._from_cache(lambda: self.index.rows.newest(stores, min(count, 1 << 62))))
        for number, session in enumerate(sessions, 1):
            session.number = number
        return sessions

    def as_indexed(self, stores: list[Store], limit: int, id_prefix: str, hidden: bool) -> list[Session]:
        """The newest rows as the index has them, without a look at any agent's files."""
        ids = [store.id for store in stores if not store.is_on_request]
        return self._from_cache(lambda: self.index.rows.newest(ids, limit, id_prefix, hidden))

    def agents_with(self, id: str) -> set[str]:
        """As the index has it."""
        return self._from_cache(lambda: self.index.rows.agents_with(id))

    def with_id(self, id: str, stores: list[Store]) -> list[Session]:
        """Brings that session alone up to date, in each of these stores that has it."""
        self._update_one(id, stores)
        return self._completed([row for row in self.as_indexed(stores, 1000, id, hidden=True) if row.id == id])

    def folders(self) -> set[str]:
        return self._from_cache(self.index.rows.folders)

    def details(self, session: Session) -> Details:
        return next(self.with_details([session]))[1]

    def with_details(self, sessions: Sequence[Session]) -> Iterator[tuple[Session, Details]]:
        """A few at a time, since all the prompts together can be large."""
        for batch in batched(sessions, _DETAILS_AT_ONCE, strict=False):
            details = self._from_cache(lambda: self.index.rows.details(batch))  # noqa: B023
            yield from ((session, details[session.key]) for session in batch)

    def works(
        self, sessions: Sequence[Session], test: Callable[[memoryview], bool] | None = None
    ) -> list[tuple[Session, Work]]:
        """What they did. `test` picks sessions by their `Work.marks`."""

        def read() -> dict[str, Work]:
            keys = {session.key for session in sessions}
            return self.index.rows.works(keys & self.index.rows.with_marks(test) if test else keys)

        found = self._from_cache(read)
        return [(session, found[session.key]) for session in sessions if session.key in found]

    def texts(self, session: Session) -> tuple[list[Passage], Conversation]:
        """Its passages, and the outline of its turns."""
        from ccr.turns import outlined

        rows = self.index.rows
        return self._from_cache(lambda: (rows.passages(session.key), outlined(*rows.outline(session.key))))

    def totals(
        self,
        by: Literal["time", "model", "key"],
        sessions: Collection[Session] | None = None,
        period: tuple[float, float] = ALL_TIME,
    ) -> list[Total]:
        """What these sessions spent, or else everything in the listed stores."""
        totals = self.ready().index.ledger.totals
        if sessions is None:
            return self._from_cache(lambda: totals(by, "store", [store.id for store in self.stores], period))
        return self._from_cache(lambda: totals(by, "key", [session.key for session in sessions], period))

    def unlisted(self) -> list[Session]:
        """The subagents whose parent is gone. What they spent counts all the same."""
        found = self._from_cache(lambda: self.ready().index.rows.subagents([store.id for store in self.stores]))
        return adopt_worktrees(found, lambda: self._from_cache(self.index.rows.projects))

    def cache_files(self, folder: str, files: dict[str, bytes]) -> None:
        """Keep something that was made from the rows, unless any of them has changed or been trashed since."""
        cache = self.index.cache
        with suppress(OSError, *FAILURES), cache.locked():
            if not cache.unusable_because and cache.note("state", bytes) == self._loaded_state:
                for name, content in files.items():
                    atomic.write(os.path.join(paths.make_private_dir(folder), name), content)

    def problems(self) -> list[Problem]:
        return self._from_cache(self.index.problems)

    def why_cache_is_unusable(self) -> str | None:
        return self.index.cache.unusable_because

    def unreadable(self) -> list[Problem]:
        return self.index.unreadable()

    def why_empty(self, scope: Scope | None = None) -> CcrError:
        """What to tell someone whose list has no rows. Given its scope, this also reads other agents' sessions."""
        if scope and len(self.agents) < len(AGENTS):
            with closing(self.of_other_agents()) as others:
                if count := len(others.select(scope)):
                    return CcrError("sessions.only_other_agents", count=count)
        if self.sessions:
            return CcrError("sessions.none_in_scope")
        return CcrError("sessions.none", places=", ".join(s.root for s in self.stores if s.origin == "cli"))

    # Reading

    def locate(self, session: Session) -> Location:
        """Where it is now, which may not be where the last refresh saw it."""
        if location := self._from_cache(lambda: self.index.locate(session)):
            return location
        raise GoneError("sessions.gone", id=session.id)

    def read(self, session: Session, full: bool = False, location: Location | None = None) -> Conversation:
        """`full` adds thinking, and tools' input and output. Given a location, any thread may call this."""
        from ccr.sources.builder import Builder

        return self.decode(session, Builder("whole" if full else "turns"), location).conversation()

    def decode(self, session: Session, out: Builder, location: Location | None = None) -> Builder:
        try:
            self.store_of(session).decode(location or self.locate(session), out)
        except OSError as error:
            raise CcrError("sessions.unreadable", path=session.path, reason=error.strerror or error) from error
        return out

    # Searching

    @cached_property
    def meaning(self) -> Meaning:
        from ccr.meaning.service import Meaning

        return Meaning(self.index)

    def _search_engine(self) -> Searcher:
        if self._searcher is None:
            from ccr.search.engine import Searcher

            self.index.finish_purge()
            self.meaning.forget_vectors()
            self._searcher = Searcher(self.index, self.meaning, lambda: self.is_wanted())
        return self._searcher

    def search(self, query: Query, sessions: list[Session]) -> Results:
        """Those of `sessions` that match, best first. Sessions that match equally well keep their order."""
        return self._from_cache(lambda: self._search_engine().search(query, sessions))

    def search_meanwhile(self, query: Query, sessions: list[Session]) -> Results | None:
        """Until `can_search_at_once`: by the text as it was before the last refresh, whose files may be deleted.

        A trash costs the word index, which takes seconds to build. The passages are the database's, so none is stale.
        """
        with suppress(*FAILURES):
            if self._earlier_searcher:
                return self._earlier_searcher.search(query, sessions)
        return None

    def preparing_searches(self) -> Generator[None]:
        """Work for idle moments, in short steps. Close it before a refresh."""
        with suppress(*FAILURES):
            searcher = self._search_engine()
            yield
            self.meaning.load_aside()
            try:
                yield from searcher.preparing()
            finally:
                # Its workers must not go on writing text that a refresh is about to purge.
                if searcher is self._searcher and not searcher.is_ready:
                    self._drop_searcher()
            self._earlier_searcher = None

    @property
    def can_search_at_once(self) -> bool:
        return bool(self._searcher and self._searcher.is_ready)

    def _drop_searcher(self) -> None:
        if self._searcher:
            self._searcher.close()
        if self.can_search_at_once:
            self._earlier_searcher = self._searcher
        self._searcher = None

    def close(self) -> None:
        for _ in self.archiving(_COMPRESSING_ON_CLOSE):
            pass
        self._drop_searcher()
        self.index.finish_purge()
        self.index.cache.close()
