"""Tokens and cost, summed by period, project, model or session."""

import time
from collections.abc import Callable, Collection
from datetime import date, timedelta
from functools import cache

from msgspec import Struct

from ccr.catalog.catalog import Catalog
from ccr.index.ledger import Spending
from ccr.model import Session, Usage

PERIODS = ("day", "week", "month")
GROUPINGS = (*PERIODS, "project", "model", "session")

_QUARTER_HOUR = 900


class Row(Struct, gc=False):
    key: str
    """`2026-12-31` for a day or for a week's Monday, `2026-12`, a folder, a model's name, or a session's id."""
    tokens: Usage = Usage()
    priced_cost: float = 0.0
    unpriced_tokens: int = 0

    @property
    def cost_usd(self) -> float | None:
        return None if self.unpriced_tokens else self.priced_cost


class Stats(Struct):
    rows: list[Row]
    """Periods oldest first, without the idle ones; anything else dearest first."""
    total: Row


def summarise(
    catalog: Catalog, sessions: Collection[Session], by: str, since: float | None = None, until: float = float("inf")
) -> Stats:
    """`by` is one of GROUPINGS. Days are local. `since` and `until` are widened to whole quarters of an hour."""
    start = max(since or 0, 0) // _QUARTER_HOUR * _QUARTER_HOUR
    key_of = _key_function(by)
    groups: dict[str, list[Spending]] = {}
    for session, spending in catalog.spending(sessions):
        for item in spending:
            if start <= item.time < until:
                groups.setdefault(key_of(session, item.model, item.time), []).append(item)
    rows = [row for key in sorted(groups) if (row := _sum(key, groups[key])).tokens.total or row.priced_cost]
    if by not in PERIODS:
        rows.sort(key=lambda row: (-row.priced_cost, -row.tokens.total))
    tokens = sum((row.tokens for row in rows), Usage())
    return Stats(rows, Row("", tokens, sum(r.priced_cost for r in rows) or 0.0, sum(r.unpriced_tokens for r in rows)))


def _key_function(by: str) -> Callable[[Session, str, int], str]:
    @cache
    def period(moment: int) -> str:
        day = date(*time.localtime(moment)[:3])
        if by == "week":
            day -= timedelta(day.weekday())
        return day.isoformat()[: 7 if by == "month" else 10]

    match by:
        case "project":
            return lambda session, model, moment: session.cwd
        case "model":
            return lambda session, model, moment: model
        case "session":
            return lambda session, model, moment: session.id
        case "day" | "week" | "month":
            return lambda session, model, moment: period(moment)
    raise ValueError(f"cannot group by {by!r}")


def _sum(key: str, spending: list[Spending]) -> Row:
    fresh = output = read = written = unpriced = 0
    cost = 0.0
    for item in spending:
        fresh += item.input
        output += item.output
        read += item.cache_read
        written += item.cache_write
        cost += item.cost
        if not item.is_priced:
            unpriced += item.input + item.output + item.cache_read + item.cache_write
    return Row(key, Usage(fresh, output, read, written), cost, unpriced)
