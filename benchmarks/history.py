"""`blame`, `recap` and the MCP server, beside a warm `list`."""

import json
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import picker
from benchmarks.bench import COMMON_WORD, LIST, Bench, expect
from benchmarks.generator.store import RARE_WORD
from benchmarks.results import Result, Target
from benchmarks.stores import BenchmarkError

_TWICE = Target("within", 2)
_LEAST_LINES = 20


def commands(bench: Bench) -> Iterator[Result]:
    path = _file_that_a_session_wrote(bench)
    day = bench.json(*LIST)[20]["last_active"][:10]
    for work, command in (
        ("`blame FILE`", ("blame", str(path))),
        ("`blame FILE:LINE`", ("blame", f"{path}:{_LEAST_LINES // 2}-{_LEAST_LINES}")),
        ("`recap`, one day", ("recap", day)),
        ("`mcp search`, as a command", ("mcp", "search", COMMON_WORD)),
    ):
        ours, listing = bench.warm(("ccc", *command), LIST)
        yield Result(work, ours, "`list --json`", listing, _TWICE)


def _file_that_a_session_wrote(bench: Bench) -> Path:
    """Put in a repository of its own, as if the session's folder were another machine's checkout of it."""
    for session in bench.json(*LIST):
        calls = (
            call
            for turn in bench.json("ccc", "view", session["id"], "-a", "--tools", "--json")["turns"]
            for call in turn["tools"]
        )
        for call in calls if not session["cwd_exists"] or not bench.store.is_real else ():
            lines = [line[1:] for line in call.get("diff", "").split("\n") if line.startswith("+")]
            if len(lines) >= _LEAST_LINES and not call["failed"] and call["target"].startswith(session["cwd"] + "/"):
                top = Path(session["cwd"] if session["cwd_exists"] else bench.store.scratch / "checkout")
                path = top / Path(call["target"]).relative_to(session["cwd"])
                if not path.is_relative_to(bench.store.home):
                    continue
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("\n".join(lines))
                bench.run("git", "init", "--quiet", str(top), allow=(0, 128))
                return path
    raise BenchmarkError("no session wrote a file")


def server(bench: Bench) -> Iterator[Result]:
    def ask(method: str, **params: Any) -> float:
        assert process.stdin and process.stdout
        started_at = time.perf_counter()
        process.stdin.write(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
        )
        process.stdin.flush()
        result = json.loads(process.stdout.readline())["result"]
        expect(not result.get("isError"), str(result))
        return time.perf_counter() - started_at

    def call(tool: str, *each: dict[str, str]) -> float:
        return statistics.median(ask("tools/call", name=tool, arguments=arguments) for arguments in each)

    (listing,), key = bench.warm(LIST), picker.median_key(bench)
    (bench.store.home / ".cache/ccr/cleared").unlink(missing_ok=True)
    with bench.start("ccr-backend", "mcp", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        client = {"name": "benchmark", "version": "1"}
        yield Result("MCP: start", ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client))
        yield Result("MCP: first search", call("search", {"query": "config"}))
        queries = (COMMON_WORD, RARE_WORD, "why did the retry policy fail in tests", "slow start", "rename the branch")
        for work in ("MCP: search, of sessions not shown before", "MCP: search, again"):
            searching = call("search", *({"query": query} for query in queries))
            yield Result(work, searching, "a picker key", key, Target("within", 1))
        reading = call("read", *({"session": session.id} for session in bench.store.facts.with_rare_word))
        yield Result("MCP: read", reading, "`list --json`", listing, _TWICE)
