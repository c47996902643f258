"""The peak resident memory of the largest process that a piece of work starts."""

import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks import screens
from benchmarks.bench import COMMON_WORD, LIST, PEER_LIST, Bench, expect
from benchmarks.results import Result, Target
from benchmarks.terminal import Terminal, session_members

_LIMIT = Target("under", 100)


def peaks(bench: Bench) -> Iterator[Result]:
    bench.store.forget("ccr")
    bench.store.forget("fast-resume")
    yield Result("Peak memory, index", _of_command(bench, *LIST), "fr", _of_command(bench, *PEER_LIST), _LIMIT, "MB")
    ours, theirs = _of_picker(bench, "ccc", f"/{COMMON_WORD}"), _of_picker(bench, "fr", COMMON_WORD)
    yield Result("Peak memory, picker with a search", ours, "fr", theirs, _LIMIT, "MB")
    for command in (("search", "--deep", COMMON_WORD), ("stats",), ("view",)):
        peak = _of_command(bench, "ccc", *command)
        yield Result(f"Peak memory, `{' '.join(command[:2])}`", peak, target=_LIMIT, unit="MB")


def _of_command(bench: Bench, *command: str) -> float:
    process = bench.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with _watching(process.pid) as seen:
        expect(process.wait() == 0, f"{' '.join(command)} failed")
    return max(seen) / 1e6


def _of_picker(bench: Bench, program: str, query: str) -> float:
    with Terminal(bench.store, program) as terminal, _watching(terminal.process.pid) as seen:
        terminal.time_to_settle()
        expect(terminal.time_to_settle(query) and screens.rows(terminal.text), f"{program} found nothing")
    return max(seen) / 1e6


@contextmanager
def _watching(leader: int) -> Iterator[list[int]]:
    """Samples a session's processes. `wait4` would miss detached ones, and count this one's memory from the fork."""
    seen, is_done = [0], threading.Event()

    def watch() -> None:
        while not is_done.wait(0.002):
            for process in session_members(leader):
                with suppress(OSError, psutil.Error):
                    seen.append(_peak_so_far(process))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield seen
    finally:
        is_done.set()
        watcher.join()


def _peak_so_far(process: psutil.Process) -> int:
    if sys.platform != "linux":
        return process.memory_info().rss
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0
