"""What every row gets: a store, and ways to time programs in it."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from benchmarks.stores import BenchmarkError, Store

# fast-resume and ccusage read Codex's sessions too, so ccr runs as `ccc`.
LIST = ("ccc", "list", "--json")
PEER_LIST = ("fr", "--json", "--all")
COMMON_WORD = "function"


class Bench(NamedTuple):
    store: Store
    runs: int
    shells: Sequence[str]

    def by_size(self, at_1x: float, larger: float) -> float:
        return at_1x if self.store.is_small else larger

    def start(self, *command: str, **streams: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [self.store.which(command[0]), *command[1:]],
            env=self.store.env,
            cwd=self.store.home,
            start_new_session=True,
            **{"stdin": subprocess.DEVNULL, **streams},
        )

    def run(self, *command: str, allow: Sequence[int] = (0,)) -> tuple[float, bytes]:
        """The seconds that a program took, and what it printed."""
        started_at = time.perf_counter()
        process = self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate()
        seconds = time.perf_counter() - started_at
        if process.returncode not in allow:
            raise BenchmarkError(f"{' '.join(command)} ended with {process.returncode}: {errors.decode()[-2000:]}")
        return seconds, output

    def time(self, *command: str) -> float:
        return self.run(*command)[0]

    def json(self, *command: str) -> Any:
        return json.loads(self.run(*command)[1])

    def medians(self, *measures: Callable[[], float]) -> list[float]:
        """The measures take turns, so that a busy moment costs them alike."""
        rounds = [[measure() for measure in measures] for _ in range(self.runs)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]

    def warm(self, *commands: Sequence[str], allow: Sequence[int] = (0,)) -> list[float]:
        """The commands' median times, after a first run that is not counted."""

        def timer(command: Sequence[str]) -> Callable[[], float]:
            self.run(*command, allow=allow)
            return lambda: self.run(*command, allow=allow)[0]

        return self.medians(*map(timer, commands))

    def more_runs(self, factor: int) -> Bench:
        """For work that is too quick for a few runs to tell."""
        return self._replace(runs=self.runs * factor)


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise BenchmarkError(otherwise)
