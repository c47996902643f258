"""Building the index, keeping it fresh, and listing from it."""

import json
import os
import sys
import time
import uuid
from collections.abc import Iterator, Sequence

from benchmarks.bench import LIST, PEER_LIST, Bench, expect
from benchmarks.generator.store import RARE_WORD
from benchmarks.results import Result, Target
from ccr.sources.script import iso

_TAIL_BYTES = 1 << 20
# Timed from inside, since it is less than the difference between two starts of Python.
_LOOK_FOR_ABSENT_AGENTS = """
import gc, time
from ccr.manage.archive import stores_and_archives
from ccr.sources import AGENTS
gc.set_threshold(100_000)
stores_and_archives(["claude", "codex"])
started_at = time.perf_counter()
assert not stores_and_archives(AGENTS.keys() - {"claude", "codex"})
print(time.perf_counter() - started_at)
"""


def _cold(bench: Bench, ours: Sequence[str], theirs: Sequence[str]) -> list[float]:
    def cold(program: str, command: Sequence[str]) -> float:
        bench.store.forget(program)
        return bench.time(*command)

    bench.run("rg", "--count", "--hidden", "-g", "*.jsonl", "^$", ".", allow=(0, 1))  # into the page cache
    return bench.medians(lambda: cold("ccr", ours), lambda: cold("fast-resume", theirs))


def from_nothing(bench: Bench) -> Iterator[Result]:
    ours, theirs = _cold(bench, LIST, PEER_LIST)
    times = 1.5 if bench.store.name == "20k" else 2
    expect(len(bench.json(*LIST, "--all")) == bench.store.facts.sessions, "sessions are missing from the list")
    yield Result("Index from nothing (`list --json`)", ours, "fr", theirs, Target("faster", times))


def to_first_search(bench: Bench) -> Iterator[Result]:
    ours, theirs = _cold(
        bench, ("ccc", "search", "--json", "--limit=5", RARE_WORD), ("fr", "--json", "--limit=5", RARE_WORD)
    )
    yield Result("Index from nothing, to a ranked search", ours, "fr", theirs, Target("faster", 1.5))


def after_append(bench: Bench) -> Iterator[Result]:
    def refreshed(command: Sequence[str]) -> float:
        _append_prompt(bench.store.facts.newest.path, f"Carry on from {uuid.uuid4()}")
        return bench.time(*command)

    before = bench.json(*LIST)[0]["prompts"]
    bench.run(*PEER_LIST)
    (ours,) = bench.medians(lambda: refreshed(LIST))
    expect(bench.json(*LIST)[0]["prompts"] == before + bench.runs, "the added prompts were not read")
    (theirs,) = bench.medians(lambda: refreshed(PEER_LIST))
    yield Result("Refresh after one line is added", ours, "fr", theirs, Target("faster", 3))


def _append_prompt(path: str, prompt: str) -> None:
    with open(path, "rb+") as transcript:
        transcript.seek(-_TAIL_BYTES, os.SEEK_END)
        last = next(record for record in map(json.loads, reversed(transcript.readlines())) if "uuid" in record)
        record = {name: last[name] for name in ("isSidechain", "cwd", "sessionId", "gitBranch", "entrypoint")}
        record |= {"type": "user", "message": {"role": "user", "content": prompt}, "timestamp": iso(time.time())}
        record |= {"parentUuid": last["uuid"], "uuid": str(uuid.uuid4())}
        transcript.write(json.dumps(record, separators=(",", ":")).encode() + b"\n")


def warm_list(bench: Bench) -> Iterator[Result]:
    """On a small store Python's start-up is the floor; on a large one, fast-resume is the mark."""
    if bench.store.is_small:
        ours, theirs = bench.more_runs(3).warm(LIST, (sys.executable, "-c", "import click"))
        yield Result("Warm `list --json`", ours, "`import click`", theirs, Target("within", 1.5))
    else:
        ours, theirs = bench.warm(LIST, PEER_LIST)
        yield Result("Warm `list --json`", ours, "fr", theirs, Target("faster", 1.5))


def against_version(bench: Bench, work: str, command: Sequence[str], times: float = 1.4) -> Result:
    """The pair of runs with the median ratio, since the gap is smaller than a shared machine's swings."""
    bench.run(*command)
    pairs = [(bench.run(*command)[0], bench.run("ccc", "--version")[0]) for _ in range(15 * bench.runs)]
    ours, theirs = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
    return Result(work, ours, "`--version`", theirs, Target("within", times))


def completion(bench: Bench) -> Iterator[Result]:
    command = ("ccr-backend", "--as", "ccc", "--shell", "fish", "--complete", "resume", "")
    expect(bench.store.facts.newest.id[:8].encode() in bench.run(*command)[1], "completion lacks the newest session")
    yield against_version(bench, "Tab completion of ids", command)


def given_an_id(bench: Bench) -> Iterator[Result]:
    for command in ("resume ID --print", "view ID", "tree ID"):
        yield against_version(
            bench, f"`{command}`", ("ccc", *command.replace("ID", bench.store.facts.newest.id).split())
        )


def absent_agents(bench: Bench) -> Iterator[Result]:
    (seconds,) = bench.more_runs(5).medians(lambda: float(bench.run(sys.executable, "-c", _LOOK_FOR_ABSENT_AGENTS)[1]))
    yield Result("Looking for ten agents that are not installed", seconds, target=Target("under", 0.002))
