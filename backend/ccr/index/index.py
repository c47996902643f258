"""Keeps the cache in step with the agents' files."""

import os
import time
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from ccr.index import database
from ccr.index.cache import FAILURES, Cache
from ccr.index.ledger import Ledger
from ccr.index.rows import Rows
from ccr.model import Problem, Progress, Session
from ccr.sources.discovery import Discovery, Location, bad_file, stamp_of
from ccr.sources.store import Store

if TYPE_CHECKING:
    from ccr.index.scanning import Job, Scanned

LeftOut = Callable[[Store], Collection[str]]
_JUST_NOW = 0.1


class Index:
    def __init__(self) -> None:
        self.stores: dict[str, Store] = {}
        """By id, those that the catalog has looked for so far."""
        self.cache = Cache()
        self.rows = Rows(self.cache)
        self.ledger = Ledger(self.cache)
        self.locations: dict[str, dict[str, Location]] = {}
        """What the last refresh found, by store and id."""
        self.wants_lines = False
        """Set it before a refresh to have edited lines indexed. The cache then goes on doing so."""
        self._discovery_problems: dict[str, list[Problem]] = {}
        self._failed_scans: dict[tuple[str, str], Problem] = {}
        """Each refresh tries these again."""
        self._looked_at: dict[tuple[str, str], float] = {}
        """When a refresh of that session alone found it."""
        self._may_postpone_purge = self._is_purge_postponed = False
        self._strays: dict[int, str] = {}
        self._pending: dict[tuple[str, str], float] | None = None

    def store_of(self, session: Session) -> Store:
        return self.stores[session.store]

    def location_of(self, session: Session) -> Location | None:
        return self.locations.get(session.store, {}).get(session.id)

    def locate(self, session: Session) -> Location | None:
        """Where it is now. It changes nothing here."""
        if time.monotonic() - self._looked_at.get((session.store, session.id), -_JUST_NOW) < _JUST_NOW:
            return self.location_of(session)
        found = self._look(self.store_of(session), session.id)
        return next((location for location in found.locations if location.id == session.id), None)

    def unreadable(self) -> list[Problem]:
        """The files and folders whose sessions are missing from the list."""
        found = (problem for problems in self._discovery_problems.values() for problem in problems)
        return [*(problem for problem in found if problem.kind == "bad_file"), *self._failed_scans.values()]

    def problems(self) -> list[Problem]:
        """Everything that the last refresh, or the scans before it, could not read."""
        found = (problem for problems in self._discovery_problems.values() for problem in problems)
        return [*found, *self._failed_scans.values(), *self.rows.problems(self.locations)]

    def refresh(
        self, stores: Collection[Store], left_out: LeftOut, budget: int | None = None, only: str | None = None
    ) -> Generator[Progress]:
        """Read what changed, newest first. It yields often, and `rows` has all that was read by then.

        `budget` stops it after about that many bytes. `only` is the id of the one session to look at.
        """
        self.cache.reopen_if_replaced()
        self._discover(stores, left_out, only)
        changed, gone = self._compare(stores, only)
        if not (changed or gone or self.cache.note("is_unsettled", bool) or self._lacks_lines()):
            return
        with self.cache.locking() as waiting:
            has_waited = False
            for _ in waiting:
                has_waited = True
                if budget is not None:
                    return
                yield Progress(0, len(changed))
            self.cache.reopen_if_replaced()
            if self._lacks_lines():
                with self.cache.changing():
                    self.rows.outdate_those_with_work()
                    self.cache.set_note("has_lines", True)
            if has_waited:
                self._discover(stores, left_out, only)
            changed, gone = self._compare(stores, only)
            with self.cache.changing():
                self._delete(gone)
            try:
                yield from self._scan(self._jobs(changed, budget))
            finally:
                self._pending = None
            if budget is None:
                self._settle()

    def _lacks_lines(self) -> bool:
        return self.wants_lines and not self.cache.note("has_lines", bool)

    def read_back_to(self) -> float:
        """During a refresh: every session that was written to after this time has been read."""
        return float("inf") if self._pending is None else max(self._pending.values(), default=0)

    def forget(self, session_ids: Collection[str]) -> None:
        """Remove every trace of these sessions' text from the cache. Raises OSError if some could not be removed."""
        try:
            with self.cache.locked():
                self.cache.reopen_if_replaced()
                with self.cache.changing():
                    self._delete(self.rows.with_ids(session_ids))
                self._settle()
        except FAILURES as error:
            self.cache.recover(error)
        if self.cache.unusable_because:
            # The cache on disk has not followed this process, and cannot be written. It may yet be deleted.
            self.cache.delete()

    @contextmanager
    def postponing_purge(self) -> Iterator[None]:
        """Text that a refresh drops meanwhile stays in the files until `finish_purge`, or any later refresh."""
        self._may_postpone_purge = True
        try:
            yield
        finally:
            self._may_postpone_purge = False

    def finish_purge(self) -> None:
        if self._is_purge_postponed:
            self._is_purge_postponed = False
            with suppress(*FAILURES), self.cache.locked():
                self.cache.reopen_if_replaced()
                self._settle()

    def _look(self, store: Store, only: str | None, skipped: Collection[str] = ()) -> Discovery:
        found = Discovery(self.cache.note(f"memo {store.id}", dict[str, Any]), only, skipped)
        try:
            store.discover(found)
        except OSError as error:
            found.problems.append(bad_file(os.fsdecode(error.filename or store.root), error))
        return found

    def _discover(self, stores: Collection[Store], left_out: LeftOut, only: str | None) -> None:
        for store in stores:
            found = self._look(store, only, skipped := left_out(store))
            located = {one.id: one for one in found.locations if one.id not in skipped and only in (None, one.id)}
            if only:
                self.locations.setdefault(store.id, {}).pop(only, None)
                self.locations[store.id].update(located)
                self._looked_at[store.id, only] = time.monotonic()
                continue
            self.locations[store.id], self._discovery_problems[store.id] = located, found.problems
            if found.memo != found.remembered:
                self.cache.set_note(f"memo {store.id}", found.memo)

    def _compare(self, stores: Collection[Store], only: str | None) -> tuple[list[tuple[Store, Location]], list[int]]:
        """What must be scanned, and the rows that must go."""
        changed: list[tuple[Store, Location]] = []
        gone: list[int] = []
        if self._strays and not only:
            self.find_strays(stores)
            gone += self._strays
        for store in stores:
            known, found = self.rows.versions(store.id, only), self.locations[store.id]
            locations = found.values() if only is None else filter(None, [found.get(only)])
            changed += [(store, location) for location in locations if known.get(location.id) != location.version]
            if lost := known.keys() - found.keys():
                gone += self.rows.with_ids(lost, store.id)
        return changed, gone

    def find_strays(self, visited: Collection[Store]) -> set[str]:
        """The other stores that have a row whose file has changed, and so may have lost text.

        The next refresh drops those rows, unless it is given their store.
        """
        others, stamp = self.rows.sources_outside([store.id for store in visited]), cache(stamp_of)
        self._strays = {row: store for row, store, path, known in others if stamp(path) != known}
        return set(self._strays.values())

    def _jobs(self, changed: list[tuple[Store, Location]], budget: int | None) -> list[Job]:
        from ccr.index.scanning import Earlier, Job, weight

        jobs, has_lines = [], bool(self.cache.note("has_lines", bool))
        is_first = self.rows.is_empty()
        for store, location in sorted(changed, key=lambda item: -item[1].modified):
            earlier = None if is_first else self.rows.earlier_scan(store.id, location.id)
            job = Job(store, location, earlier and Earlier._make(earlier), has_lines)
            if budget is not None and (budget := budget - weight(job)) < 0:
                break
            jobs.append(job)
        return jobs

    def _scan(self, jobs: list[Job]) -> Generator[Progress]:
        from ccr.index.scanning import scan_all

        self._pending = {(job.store.id, job.location.id): job.location.modified for job in jobs}
        with closing(scan_all(jobs)) as batches:
            for batch in batches:
                with self.cache.changing():
                    for job, outcome in batch:
                        del self._pending[job.store.id, job.location.id]
                        self._make_way(job, outcome)
                    self.rows.save([outcome for _, outcome in batch if not isinstance(outcome, Problem)])
                self.cache.show_progress()
                yield Progress(len(jobs) - len(self._pending), len(jobs))

    def _make_way(self, job: Job, outcome: Scanned | Problem) -> None:
        name = job.store.id, job.location.id
        self._failed_scans.pop(name, None)
        before = self.rows.with_ids([job.location.id], job.store.id) if job.earlier else []
        if isinstance(outcome, Problem):
            self._failed_scans[name] = outcome
            self._delete(before)
            return
        for row in before:
            outcome.row = row
            self.ledger.release(row)
            if outcome.has_lost_text or self.rows.name_of(row) not in (None, outcome.title):
                self.rows.delete(row, database.VECTOR_TABLES)
                self.cache.note_loss(row)

    def _delete(self, rows: list[int]) -> None:
        for row in rows:
            self.ledger.release(row)
            self.rows.delete(row)
            self.cache.note_loss(row)

    def _settle(self) -> None:
        """What follows from changed rows. If this process is killed first, the next one does it."""
        with database.transaction(self.cache.db):
            self.rows.tell_titles_apart()
        if self.cache.losses():
            if self._may_postpone_purge:
                self._is_purge_postponed = True
                return
            self.cache.purge()
        self.cache.set_note("is_unsettled", False)
