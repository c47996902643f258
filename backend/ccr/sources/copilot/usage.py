"""What a session spent. Recent versions record each request, and earlier ones only totals when they exit."""

from msgspec import Struct

from ccr.model import Request
from ccr.sources.builder import Builder
from ccr.sources.copilot.records import Metrics

_MOST_REQUESTS = 2000
_OUTPUT_ONLY = "input=unknown"
"""No model has a price in this mode, so a run that never wrote its totals has an unknown cost and not a low one."""


class Meter(Struct):
    model: str = ""
    is_itemised: bool = False
    """This run of the CLI records each request."""
    uncovered: dict[str, Request] = {}
    """This run's replies, with their output alone, until totals take their place."""
    totals: dict[str, list[int]] = {}
    """By model, at the last exit: the number of requests, and then the tokens."""

    def pay(self, out: Builder, name: str, time: float, model: str, counts: list[int], requests: int = 1) -> None:
        input, output, read, written = counts
        if not is_inherited(out, time):
            total = Request(time, model or self.model, input - read - written, output, read, written)
            out.usage_in_all(name, total, [time] * max(min(requests, _MOST_REQUESTS), 1))

    def reply(self, out: Builder, name: str, time: float, output: int) -> None:
        if not (self.is_itemised or is_inherited(out, time)):
            self.uncovered[name] = Request(time, self.model, 0, output, 0, 0, mode=_OUTPUT_ONLY)

    def exit(self, out: Builder, name: str, time: float, metrics: dict[str, Metrics]) -> None:
        before = self.totals
        self.totals = {model: [_requests_in(one), *one.usage.counts()] for model, one in metrics.items()}
        if self.totals and not self.is_itemised:
            for model, (requests, *counts) in self._spent_since(before).items():
                self.pay(out, f"{name} {model}", time, model, counts, requests)
            self.uncovered.clear()
        self.end_run(out)

    def _spent_since(self, before: dict[str, list[int]]) -> dict[str, list[int]]:
        """Totals restart on a resume in 1.0.40 and carry on in 1.0.102. The replies' own output tells which."""
        growth = {
            model: [now - then for now, then in zip(counts, before.get(model, [0] * 5), strict=True)]
            for model, counts in self.totals.items()
        }
        if before.keys() - growth.keys() or min(map(min, growth.values())) < 0:
            return self.totals
        seen = sum(request.output for request in self.uncovered.values())
        return min(growth, self.totals, key=lambda spent: abs(sum(counts[2] for counts in spent.values()) - seen))

    def end_run(self, out: Builder) -> None:
        for name, request in self.uncovered.items():
            if request.output:
                out.usage(name, request)
        self.uncovered, self.is_itemised = {}, False


def is_inherited(out: Builder, time: float) -> bool:
    """A fork is a copy with a later start."""
    return 0 < time < (out.facts.started_at or 0)


def _requests_in(metrics: Metrics) -> int:
    return count if isinstance(count := metrics.requests.get("count"), int) else 1
