"""Building the index, keeping it fresh, and listing from it."""

import json
import os
import sys
import time
import uuid
from collections.abc import Iterator, Sequence

from benchmarks.bench import LIST, PEER_LIST, Bench, expect
from benchmarks.results import Result, Target
from ccr.sources.script import iso

_TAIL_BYTES = 1 << 20


def from_nothing(bench: Bench) -> Iterator[Result]:
    def cold(program: str, command: Sequence[str]) -> float:
        bench.store.forget(program)
        return bench.time(*command)

    bench.run("rg", "--count", "--hidden", "-g", "*.jsonl", "^$", ".", allow=(0, 1))  # into the page cache
    ours, theirs = bench.medians(lambda: cold("ccr", LIST), lambda: cold("fast-resume", PEER_LIST))
    expect(len(bench.json(*LIST, "--all")) == bench.store.facts.sessions, "sessions are missing from the list")
    yield Result("Index from nothing (`list --json`)", ours, "fr", theirs, Target("faster", bench.by_size(1.5, 2)))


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


def against_listing(bench: Bench, work: str, command: Sequence[str]) -> Result:
    """On a small store Python's start-up is the floor; on a large one, fast-resume is the mark."""
    if bench.store.name == "1x":
        ours, theirs = bench.more_runs(3).warm(command, (sys.executable, "-c", "import click"))
        return Result(work, ours, "`import click`", theirs, Target("within", 1.7))
    ours, theirs = bench.warm(command, PEER_LIST)
    return Result(work, ours, "fr", theirs, Target("faster", 1))


def warm_list(bench: Bench) -> Iterator[Result]:
    yield against_listing(bench, "Warm `list --json`", LIST)


def completion(bench: Bench) -> Iterator[Result]:
    command = ("ccr-backend", "--as", "ccc", "--shell", "fish", "--complete", "resume", "")
    expect(bench.store.facts.newest.id[:8].encode() in bench.run(*command)[1], "completion lacks the newest session")
    yield against_listing(bench, "Tab completion of ids", command)
