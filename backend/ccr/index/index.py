"""Keeps the cache in step with the agents' files, and reads sessions back from it."""

import os
import sqlite3
from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import json, msgpack

from ccr import paths
from ccr.index import database, text
from ccr.index.cache import FAILURES, Cache, empty_folder
from ccr.index.ledger import BILL, Ledger
from ccr.model import Details, Problem, Session
from ccr.sources.base import Discovery, Source, Unit

if TYPE_CHECKING:
    from ccr.index.scanning import Encoded, Job

_SESSION = msgpack.Decoder(Session)
_DETAILS = msgpack.Decoder(Details)
_NO_DETAILS = Details()


class Status(NamedTuple):
    """How many of the changed sessions have been read."""

    done: int
    total: int


class Index:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.sources = {source.store: source for source in sources}
        self.cache = Cache()
        self.ledger = Ledger(self.cache)
        self.units: dict[str, dict[str, Unit]] = {}
        """What the last refresh found on disk, by store and id."""
        self._discovery_problems: dict[str, list[Problem]] = {}
        self.unreadable: dict[str, Problem] = {}
        """By id, the sessions whose scan failed. Each refresh tries them again."""
        self._pending: dict[str, Unit] | None = None
        self._pid = os.getpid()

    def refresh(
        self, stores: Collection[str], skip: Callable[[Source], Collection[str]], budget: int | None = None
    ) -> Generator[Status, None, None]:
        """Read what changed, newest first. It yields often, and `sessions` has all that was read by then.

        `skip` gives the ids to leave out of a source. `budget` stops it after about that many bytes.
        """
        self.cache.reopen_if_replaced()
        self._discover(stores, skip)
        changed, gone = self._compare(stores)
        if not changed and not gone:
            return
        try:
            has_waited = False
            for _ in self.cache.wait_for_lock():
                has_waited = True
                if budget is not None:
                    return
                yield Status(0, len(changed))
            self.cache.reopen_if_replaced()
            if has_waited:
                self._discover(stores, skip)
            changed, gone = self._compare(stores)
            with database.transaction(self.cache.db):
                for store, session_id in gone:
                    self._delete(store, session_id)
            yield from self._scan(self._jobs(changed, budget))
        finally:
            self._pending = None
            self.cache.unlock()

    def _discover(self, stores: Collection[str], skip: Callable[[Source], Collection[str]]) -> None:
        for store in stores:
            source = self.sources[store]
            remembered = self.cache.note(f"memo {store}", dict[str, Any]) or {}
            found = Discovery(remembered)
            source.discover(found)
            skipped = skip(source)
            self.units[store] = {unit.id: unit for unit in found.units if unit.id not in skipped}
            self._discovery_problems[store] = found.problems
            if found.memo != remembered:
                self.cache.set_note(f"memo {store}", found.memo)

    def _compare(self, stores: Collection[str]) -> tuple[list[tuple[str, Unit]], list[tuple[str, str]]]:
        changed, gone = [], []
        for store in stores:
            known = dict(self.cache.db.execute("SELECT id, signature FROM sessions WHERE store = ?", (store,)))
            units = self.units[store]
            changed += [(store, unit) for unit in units.values() if known.get(unit.id) != unit.signature]
            gone += [(store, session_id) for session_id in known.keys() - units.keys()]
        return changed, gone

    def _jobs(self, changed: list[tuple[str, Unit]], budget: int | None) -> "list[Job]":
        from ccr.index.scanning import Job, Saved

        jobs = []
        for store, unit in sorted(changed, key=lambda item: -item[1].files[0].mtime_ns):
            saved = self.cache.db.execute(
                "SELECT problems, requests, state, folded_size, original_size FROM sessions JOIN progress USING (slot)"
                " WHERE store = ? AND id = ? AND length(state) > 0",
                (store, unit.id),
            ).fetchone()
            stem = None if self.cache.unusable_because else self.cache.text_stem(store, unit.id)
            job = Job(self.sources[store], store, unit, stem, saved and Saved._make(saved))
            if budget is not None and (budget := budget - job.cost) < 0:
                break
            jobs.append(job)
        return jobs

    def _scan(self, jobs: "list[Job]") -> Generator[Status, None, None]:
        from ccr.index.scanning import scan_all

        done = 0
        self._pending = {job.unit.id: job.unit for job in jobs}
        with closing(scan_all(jobs)) as batches:
            for batch in batches:
                with database.transaction(self.cache.db):
                    for job, outcome in batch:
                        del self._pending[job.unit.id]
                        self.unreadable.pop(job.unit.id, None)
                        if isinstance(outcome, Problem):
                            self.unreadable[job.unit.id] = outcome
                            self._delete(job.store, job.unit.id)
                        else:
                            self._save(job, outcome)
                self.cache.show_progress()
                done += len(batch)
                yield Status(done, len(jobs))

    def read_back_to(self) -> float:
        """During a refresh: every session that was written to after this time has been read."""
        if self._pending is None:
            return float("inf")
        changes = (max(unit.files[0].mtime_ns, unit.files[0].ctime_ns) for unit in self._pending.values())
        return max(changes, default=0) / 1e9

    def _slot(self, store: str, session_id: str) -> int | None:
        found = self.cache.db.execute("SELECT slot FROM sessions WHERE store = ? AND id = ?", (store, session_id))
        return next((slot for (slot,) in found.fetchall()), None)

    def _save(self, job: "Job", scan: "Encoded") -> None:
        execute = self.cache.db.execute
        if (slot := self._slot(job.store, job.unit.id)) is not None:
            self.ledger.release(slot)
        slot = execute(
            "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, NULL, 0)",
            (slot, job.store, job.unit.id, job.unit.signature, scan.summary, scan.folded_size, scan.original_size),
        ).lastrowid
        execute("INSERT OR REPLACE INTO details VALUES (?, ?)", (slot, scan.details))
        execute("INSERT OR REPLACE INTO progress VALUES (?, ?, ?, ?)", (slot, scan.problems, scan.requests, scan.state))
        execute(
            "INSERT OR REPLACE INTO request_keys VALUES (?, ?, ?, ?, ?)",
            (slot, scan.generation, scan.started_at, scan.last_active, scan.request_keys),
        )

    def _delete(self, store: str, session_id: str) -> None:
        if (slot := self._slot(store, session_id)) is not None:
            self.ledger.release(slot)
            for table in database.SESSION_TABLES:
                self.cache.db.execute(f"DELETE FROM {table} WHERE slot = ?", (slot,))
        with suppress(OSError):
            text.remove(self.cache.text_stem(store, session_id))

    def forget(self, session_ids: Collection[str]) -> None:
        """Remove every trace of these sessions' text from the cache, whichever store it is in.

        Raises OSError if some of it could not be removed.
        """
        for units in self.units.values():
            for session_id in session_ids:
                units.pop(session_id, None)
        try:
            with self.cache.locked():
                self._forget_rows(session_ids)
                self._forget_files(session_ids)
        except FAILURES as error:
            self.cache.recover(error)
            self._forget_files(session_ids)
        if self.cache.unusable_because:
            # The database on disk has not followed this process, and cannot be written. It may yet be deleted.
            database.delete(self.cache.path)

    def _forget_rows(self, session_ids: Collection[str]) -> None:
        self.cache.reopen_if_replaced()
        db = self.cache.db
        with database.transaction(db):
            for store, session_id in db.execute("SELECT store, id FROM sessions").fetchall():
                if session_id in session_ids:
                    self._delete(store, session_id)
        # secure_delete misses the copies that SQLite leaves in a page when it moves rows to another.
        db.execute("VACUUM")
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise sqlite3.OperationalError("the log is in use")

    def _forget_files(self, session_ids: Collection[str]) -> None:
        empty_folder(self.cache.text_folder, keep=lambda name: name.partition("-")[2][:36] not in session_ids)
        empty_folder(self.cache.derived_folder)
        empty_folder(paths.saved_screens_dir())

    def mark_stale(self, session: Session) -> None:
        """Have the next refresh read a session again from nothing, because its text files are damaged."""
        # A worker must not touch the connection that it inherited.
        if os.getpid() == self._pid and (slot := self._slot(session.store, session.id)) is not None:
            with suppress(sqlite3.Error), database.transaction(self.cache.db):
                self.cache.db.execute("UPDATE sessions SET signature = 0 WHERE slot = ?", (slot,))
                self.cache.db.execute("UPDATE progress SET state = x'' WHERE slot = ?", (slot,))

    def sessions(self, store: str) -> list[Session]:
        units = self.units.get(store, {})
        sessions = []
        # The + keeps SQLite from going through an index, which is slower for so many of the rows.
        query = "SELECT summary, bill FROM sessions WHERE +store = ?"
        for summary, bill in self.cache.db.execute(query, (store,)) if units else ():
            session = _SESSION.decode(summary)
            if session.id in units:
                session.store = store
                if bill:
                    session.is_billed = True
                    session.tokens, session.priced_cost, session.unpriced_tokens = BILL.decode(bill)
                sessions.append(session)
        return sessions

    def details(self, sessions: Collection[Session]) -> dict[str, Details]:
        details = {session.id: _NO_DETAILS for session in sessions}
        for store in {session.store for session in sessions}:
            ids = json.encode([session.id for session in sessions if session.store == store]).decode()
            found = self.cache.db.execute(
                "SELECT id, details FROM sessions JOIN details USING (slot)"
                " WHERE store = ? AND id IN (SELECT value FROM json_each(?))",
                (store, ids),
            )
            details.update((session_id, _DETAILS.decode(data)) for session_id, data in found)
        return details

    def text_versions(self) -> dict[str, tuple[int, int, int]]:
        """Each text file's stem, with its session's signature and the sizes of the folded and the original file."""
        found = self.cache.db.execute("SELECT store, id, signature, folded_size, original_size FROM sessions")
        return {self.cache.text_stem(store, key): (a, b, c) for store, key, a, b, c in found}

    def problems(self) -> list[Problem]:
        """Everything that the last refresh, or the scans before it, could not read."""
        problems = [problem for found in self._discovery_problems.values() for problem in found]
        problems += self.unreadable.values()
        for store, data in self.cache.db.execute("SELECT store, problems FROM sessions JOIN progress USING (slot)"):
            if store in self.units:
                problems += msgpack.decode(data, type=list[Problem])
        return problems

    def source(self, session: Session) -> Source:
        return self.sources[session.store]

    def unit(self, session: Session) -> Unit:
        return self.units[session.store][session.id]
