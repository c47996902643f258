"""Who paid for which request, and the bills that result.

A fork copies its parent's responses. Sources leave out the copies that are marked as such; the ledger finds the rest
by their keys, and gives each to the session of the lowest generation that began first, then ended first. That does not
depend on the order in which files were indexed.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec import Struct, msgpack

from ccr.index.cache import Cache
from ccr.model import Request, Session, Usage


class Bill(NamedTuple):
    tokens: Usage
    priced_cost: float
    unpriced_tokens: int


class Spending(Struct, array_like=True, gc=False):
    """One session's use of one model in a quarter of an hour, which no time zone's midnight splits."""

    time: int
    model: str
    is_priced: bool
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost: float = 0.0


class Unbilled(NamedTuple):
    slot: int
    requests: list[Request]
    """Only those that this session paid for."""
    shares_requests: bool


BILL = msgpack.Decoder(Bill)
_REQUESTS = msgpack.Decoder(list[Request])
_SPENDING = msgpack.Decoder(list[Spending])


def _keys(data: bytes) -> memoryview:
    return memoryview(data).cast("q")


class Ledger:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def has_unbilled(self, store: str) -> bool:
        query = "SELECT count(*) FROM sessions WHERE bill IS NULL AND store = ?"
        return bool(self._cache.db.execute(query, (store,)).fetchone()[0])

    def void_bills(self) -> None:
        self._cache.db.execute("UPDATE sessions SET bill = NULL")

    def release(self, slot: int) -> None:
        """A session is about to change or go, so whoever holds copies of its requests may now own them."""
        db = self._cache.db
        sharers = db.execute(
            "SELECT slot, keys FROM sessions JOIN request_keys USING (slot) WHERE shares_requests AND bill NOT NULL"
        ).fetchall()
        if sharers:
            (data,) = db.execute("SELECT keys FROM request_keys WHERE slot = ?", (slot,)).fetchone()
            held = set(_keys(data))
            affected = [(sharer,) for sharer, keys in sharers if not held.isdisjoint(_keys(keys))]
            db.executemany("UPDATE sessions SET bill = NULL WHERE slot = ?", affected)

    def unbilled(self, store: str) -> Iterator[Unbilled]:
        """The sessions without a bill, and those that may have lost a request to one of them."""
        db = self._cache.db
        accounts = db.execute(
            "SELECT slot, bill IS NULL, keys FROM sessions JOIN request_keys USING (slot) WHERE store = ?"
            " ORDER BY generation, started_at, last_active, id",
            (store,),
        ).fetchall()
        due = {slot for slot, is_due, _ in accounts if is_due}
        at_stake: set[int] | None = None
        if len(due) < len(accounts):
            at_stake = set().union(*(_keys(keys) for slot, _, keys in accounts if slot in due))
            touched = [account for account in accounts if account[1] or not at_stake.isdisjoint(_keys(account[2]))]
            if len(touched) == len(due):
                accounts = touched
            due.update(slot for slot, _, _ in touched)
            at_stake.update(*(_keys(keys) for _, _, keys in touched))

        claimed: set[int] = set()
        for slot, _, keys in accounts:
            held = set(_keys(keys)) if at_stake is None else at_stake.intersection(_keys(keys))
            copies = held & claimed
            claimed |= held
            if slot in due:
                (data,) = db.execute("SELECT requests FROM progress WHERE slot = ?", (slot,)).fetchone()
                requests = _REQUESTS.decode(data)
                if copies:
                    requests = [request for request in requests if request.key not in copies]
                yield Unbilled(slot, requests, bool(copies))

    def record(self, account: Unbilled, spending: list[Spending]) -> None:
        tokens = Usage(
            sum(item.input for item in spending),
            sum(item.output for item in spending),
            sum(item.cache_read for item in spending),
            sum(item.cache_write for item in spending),
        )
        unpriced = sum(s.input + s.output + s.cache_read + s.cache_write for s in spending if not s.is_priced)
        bill = Bill(tokens, sum(item.cost for item in spending), unpriced)
        execute = self._cache.db.execute
        execute(
            "UPDATE sessions SET bill = ?, shares_requests = ? WHERE slot = ?",
            (msgpack.encode(bill), account.shares_requests, account.slot),
        )
        execute("INSERT OR REPLACE INTO spending VALUES (?, ?)", (account.slot, msgpack.encode(spending)))

    def spending(self, sessions: Collection[Session]) -> list[tuple[Session, list[Spending]]]:
        wanted = {(session.store, session.id): session for session in sessions}
        found = self._cache.db.execute("SELECT store, id, spending FROM sessions JOIN spending USING (slot)")
        return [(wanted[store, key], _SPENDING.decode(data)) for store, key, data in found if (store, key) in wanted]
