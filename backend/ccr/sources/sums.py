"""For an agent whose sum of input may not say how much of it was cached."""

from collections.abc import Sequence
from itertools import islice

from ccr.model import Request
from ccr.sources.builder import Builder

_UNSPLIT = "cached=unknown"
"""No model has a price in this mode. Priced as fresh, such input could come to ten times what it cost."""


def spend(out: Builder, name: str, total: Request, is_split: bool, times: Sequence[float] = ()) -> None:
    before = len(out.tally.requests)
    out.usage_in_all(name, total, times)
    for request in islice(reversed(out.tally.requests.values()), 0 if is_split else len(out.tally.requests) - before):
        request.mode = _UNSPLIT
