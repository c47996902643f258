"""Gives every changed session its bill: each request at the rates of its own date and size."""

import os
from collections.abc import Callable
from importlib.machinery import PathFinder
from itertools import batched, filterfalse

from ccr.index import database
from ccr.index.index import Index
from ccr.index.ledger import Pool, Spending
from ccr.model import Request
from ccr.pricing.tariff import Rates, Tariff

_QUARTER_HOUR = 900
_BILLS_AT_ONCE = 50
Tariffs = dict[tuple[str, str], Tariff | None]
LookUp = Callable[[str, str], Tariff | None]
"""Given a model and a mode."""


def prices_version() -> str:
    """Changes when genai-prices does. Asking it, or its metadata, would cost more than a whole warm command."""
    spec = PathFinder.find_spec("genai_prices")
    status = os.stat(os.path.join(os.path.dirname(spec.origin or "") if spec else "", "data.py"))
    return f"{status.st_size} {status.st_mtime_ns}"


def has_current_prices(index: Index) -> bool:
    return bool(index.cache.note("prices version", str) == prices_version())


def settle(index: Index, look_up: LookUp) -> None:
    cache, ledger = index.cache, index.ledger
    pools = _pools(index)
    if has_current_prices(index) and all(map(ledger.is_settled, pools)):
        return
    with cache.locked(), database.transaction(cache.db):
        tariffs: Tariffs = {}
        if has_current_prices(index):
            tariffs = cache.note("tariffs", Tariffs) or {}
        else:
            ledger.void_bills()
            cache.set_note("prices version", prices_version())
        for pool in filterfalse(ledger.is_settled, pools):
            bills = ((unbilled, price(unbilled.requests, tariffs, look_up)) for unbilled in ledger.unbilled(pool))
            for some in batched(bills, _BILLS_AT_ONCE, strict=False):
                ledger.record(some)
        cache.set_note("tariffs", tariffs)


def _pools(index: Index) -> list[Pool]:
    """An agent's accounts are billed together. A store that is only in the cache must not take a request from them."""
    pools: dict[str, Pool] = {}
    for store in sorted(index.stores.values(), key=lambda store: (store.account.name or "", store.id)):
        # Desktop's store is the same under any config folder, and would have each billed again in turn.
        pools.setdefault(store.id if store.origin == "desktop" else store.agent.name, []).append(store.id)
    return list(pools.values())


def price(requests: list[Request], tariffs: Tariffs, look_up: LookUp) -> list[Spending]:
    """Sum requests by model and quarter of an hour, adding to `tariffs` any model that it lacks."""
    groups: dict[tuple[float, str, str], tuple[Spending, list[Rates]]] = {}
    for request in requests:
        key = (request.time // _QUARTER_HOUR, request.model, request.mode)
        group = groups.get(key)
        if group is None:
            tiers = _tiers(request, tariffs, look_up)
            group = groups[key] = Spending(int(key[0]) * _QUARTER_HOUR, request.model, bool(tiers)), tiers
        spending, tiers = group
        fresh, output, read, written = request.input, request.output, request.cache_read, request.cache_write
        spending.input += fresh
        spending.output += output
        spending.cache_read += read
        spending.cache_write += written
        for rates in tiers:
            if fresh + read + written > rates.above:
                spending.cost += (
                    fresh * rates.input
                    + output * rates.output
                    + read * rates.cache_read
                    + (written - request.cache_write_1h) * rates.cache_write
                    + request.cache_write_1h * rates.cache_write_1h
                    + request.web_searches * rates.web_search
                )
                break
    return [spending for spending, _ in groups.values()]


def _tiers(request: Request, tariffs: Tariffs, look_up: LookUp) -> list[Rates]:
    key = (request.model, request.mode)
    if key not in tariffs:
        tariffs[key] = look_up(*key)
    tariff = tariffs[key]
    return tariff.tiers_at(request.time) if tariff else []
