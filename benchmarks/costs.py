"""The cost report beside ccusage's: its speed, and whether the totals agree."""

from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.results import Result, Target

_OURS = ("ccc", "stats", "--json")
_THEIRS = ("ccusage", "daily", "--offline", "--json")
_TOKENS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheCreationTokens",
}


def report(bench: Bench) -> Iterator[Result]:
    ours, theirs = bench.warm(_OURS, _THEIRS)
    yield Result("Warm cost report", ours, "ccusage", theirs, Target("faster", bench.by_size(4, 20)))


def agreement(bench: Bench) -> Iterator[Result]:
    ours, theirs = bench.json(*_OURS)["total"], bench.json(*_THEIRS)["totals"]
    for kind, name in _TOKENS.items():
        yield Result(f"Total `{kind}`", ours["tokens"][kind], "ccusage", float(theirs[name]), Target("equal"), "tokens")
    yield Result("Total cost", ours["cost_usd"], "ccusage", theirs["totalCost"], Target("equal", 0.0001), "$")
