"""One model's prices over time, in a form that is quick to store and to apply."""

from bisect import bisect_right

from msgspec import Struct


class Rates(Struct, array_like=True, gc=False):
    """Dollars for one of each, for a request with more than `above` tokens of input, cached ones included."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    web_search: float


class Tariff(Struct, array_like=True):
    starts: list[float]
    """When each period begins; the first at 0."""
    daily_starts: list[float]
    """The same within a UTC day, for off-peak prices."""
    tiers: list[list[list[Rates]]]
    """By period and time of day, the highest tier first. Empty where no price is known."""

    def tiers_at(self, time: float) -> list[Rates]:
        return self.tiers[bisect_right(self.starts, time) - 1][bisect_right(self.daily_starts, time % 86400) - 1]
