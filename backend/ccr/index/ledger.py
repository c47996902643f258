"""Who paid for which request, and what each session spent.

A fork copies its parent's responses. Decoders leave out the copies that are marked as such. The ledger finds the rest
by their keys, and gives each to one session in a way that does not depend on the order in which files were indexed.
"""

from collections.abc import Collection, Iterator
from itertools import chain
from typing import Literal, NamedTuple

from msgspec import Struct, msgpack
from msgspec.structs import astuple

from ccr.index.cache import Cache
from ccr.index.rows import EACH, SESSION, as_json
from ccr.model import Request, Total, Usage

_REQUESTS = msgpack.Decoder(list[Request])
_KEYS = "SELECT row, request_keys FROM sessions JOIN requests USING (row)"
Pool = list[str]
"""Stores in which a request counts once. Of equal copies, the one in the first store pays."""


class Spending(Struct, gc=False):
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
    row: int
    requests: list[Request]
    """Only those that this session paid for."""
    is_sharing: bool
    """Whether another session holds any of its requests."""
    summary: bytes


def _keys(data: bytes) -> memoryview:
    return memoryview(data).cast("q")


def _with_bill(summary: bytes, spending: list[Spending]) -> bytes:
    session = SESSION.decode(summary)
    session.is_billed, session.tokens, session.priced_cost, session.unpriced_tokens = True, Usage(), 0.0, 0
    for item in spending:
        tokens = Usage(item.input, item.output, item.cache_read, item.cache_write)
        session.tokens += tokens
        session.priced_cost += item.cost
        session.unpriced_tokens += 0 if item.is_priced else tokens.total
    return msgpack.encode(session)


class Ledger:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def is_settled(self, pool: Pool) -> bool:
        query = f"SELECT 1 FROM sessions WHERE NOT is_billed AND +store IN {EACH}"
        return self._was_billed_as(pool) and not self._cache.db.execute(query, (as_json(pool),)).fetchone()

    def _was_billed_as(self, pool: Pool) -> bool:
        pools = self._pools()
        return all(pools.get(store, [store]) == pool for store in pool)

    def _pools(self) -> dict[str, Pool]:
        """By store, the pool in which it was last billed."""
        return self._cache.note("pools", dict[str, Pool]) or {}

    def void_bills(self) -> None:
        self._cache.db.execute("UPDATE sessions SET is_billed = 0")

    def release(self, row: int) -> None:
        """A session is about to change or go, so whoever holds copies of its requests may now own them."""
        db = self._cache.db
        sharers = f"{_KEYS} WHERE is_sharing"
        for _, own in db.execute(f"{sharers} AND row = ?", (row,)).fetchall():
            held = set(_keys(own))
            affected = [(other,) for other, keys in db.execute(sharers).fetchall() if not held.isdisjoint(_keys(keys))]
            db.executemany("UPDATE sessions SET is_billed = 0 WHERE row = ?", affected)

    def unbilled(self, pool: Pool) -> Iterator[Unbilled]:
        """The sessions without a bill, and all that share requests with them."""
        if not self._was_billed_as(pool):
            self._cache.db.execute(f"UPDATE sessions SET is_billed = 0 WHERE store IN {EACH}", (as_json(pool),))
            self._cache.set_note("pools", self._pools() | dict.fromkeys(pool, pool))
        due, shared = self._due(pool)
        sharing = {row for row, keys in due.items() if not shared.isdisjoint(_keys(keys))}
        claimed: set[int] = set()
        in_order = sorted(sharing, key=lambda row: self._seniority(row, due[row], shared, pool))
        for row in chain(in_order, due.keys() - sharing):
            requests, summary = self._requests(row)
            if row in sharing:
                requests = [one for key, one in zip(_keys(due[row]), requests, strict=True) if key not in claimed]
                claimed.update(_keys(due[row]))
            yield Unbilled(row, requests, row in sharing, summary)

    def _due(self, pool: Pool) -> tuple[dict[int, bytes], set[int]]:
        """Their request keys by row, and the keys that several of them hold."""
        db = self._cache.db
        added = dict(db.execute(f"{_KEYS} WHERE NOT is_billed AND +store IN {EACH}", (as_json(pool),)))
        # Apart, since a join would read every session's whole row.
        in_pool = {row for (row,) in db.execute(f"SELECT row FROM sessions WHERE store IN {EACH}", (as_json(pool),))}
        in_pool -= added.keys()
        found = db.execute("SELECT row, request_keys FROM requests") if in_pool else ()
        others = {row: keys for row, keys in found if row in in_pool}
        due: dict[int, bytes] = {}
        held: set[int] = set()
        shared: set[int] = set()
        while added:
            due |= added
            for keys in (_keys(data).tolist() for data in added.values()):
                shared |= held.intersection(keys)
                held.update(keys)
            added = {row: keys for row, keys in others.items() if row not in due and not held.isdisjoint(_keys(keys))}
        return due, shared

    def _requests(self, row: int) -> tuple[list[Request], bytes]:
        """And its summary."""
        query = "SELECT requests, summary FROM requests JOIN sessions USING (row) WHERE row = ?"
        data, summary = self._cache.db.execute(query, (row,)).fetchone()
        return _REQUESTS.decode(data), summary

    def _seniority(self, row: int, keys: bytes, shared: set[int], pool: Pool) -> tuple[object, ...]:
        """Sorts the likeliest payer first.

        A fork copies all that its parent has at the time, and is made in order to be used. So of two sessions that
        began together, the one that goes its own way first is the fork, however long the parent carries on afterwards.
        """
        query = "SELECT store, generation, started_at, last_active, id FROM sessions JOIN requests USING (row)"
        store, generation, started_at, *rest = self._cache.db.execute(f"{query} WHERE row = ?", (row,)).fetchone()
        requests = zip(_keys(keys), self._requests(row)[0], strict=True)
        own_times = (request.time for key, request in requests if key not in shared)
        return generation, started_at, -min(own_times, default=float("inf")), *rest, pool.index(store)

    def record(self, bills: Collection[tuple[Unbilled, list[Spending]]]) -> None:
        db = self._cache.db
        db.executemany(
            "UPDATE sessions SET summary = ?, is_billed = 1, is_sharing = ? WHERE row = ?",
            [(_with_bill(one.summary, spending), one.is_sharing, one.row) for one, spending in bills],
        )
        db.executemany("DELETE FROM spending WHERE row = ?", [(one.row,) for one, _ in bills])
        db.executemany(
            "INSERT INTO spending VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(one.row, *astuple(item)) for one, spending in bills for item in spending],
        )

    def totals(
        self,
        by: Literal["time", "model", "key"],
        among: Literal["store", "key"],
        wanted: Collection[str],
        period: tuple[float, float],
    ) -> list[Total]:
        """What those stores or sessions spent from the start of a period up to its end, in the order of `by`."""
        found = self._cache.db.execute(
            f"SELECT {by}, sum(input), sum(output), sum(cache_read), sum(cache_write), sum(cost),"
            " sum(iif(is_priced, 0, input + output + cache_read + cache_write)) FROM sessions JOIN spending USING (row)"
            f" WHERE {among} IN {EACH} AND time >= ? AND time < ? GROUP BY 1 ORDER BY 1",
            (as_json(wanted), *period),
        )
        return [Total(str(group), Usage(*tokens), cost, unpriced) for group, *tokens, cost, unpriced in found]
