"""Interactive shells that have loaded ccr's code and nothing else."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.bench import Bench
from benchmarks.results import Result, Target
from benchmarks.terminal import ENTER, Terminal

PROMPT = "ready>"
_BARE = {
    "bash": ("bash", "--norc", "--noprofile", "-i"),
    "zsh": ("zsh", "-f", "-i"),
    "fish": ("fish", "--no-config", "-i"),
}
_SET_PROMPT = {
    "bash": f"PS1='{PROMPT} '",
    "zsh": f"PS1='{PROMPT} '",
    "fish": f"function fish_prompt; echo '{PROMPT} '; end",
}
SHELLS = tuple(_BARE)


def _load_command(bench: Bench, shell: str) -> str:
    path = bench.store.scratch / f"init.{shell}"
    code = bench.run("ccr", "init", shell)[1]
    path.write_bytes(code)
    return f"source {shlex.quote(str(path))}"


def is_at_prompt(screen: str) -> bool:
    return screen.rstrip().endswith(PROMPT)


@contextmanager
def shell_session(bench: Bench, shell: str) -> Iterator[Terminal]:
    with Terminal(bench.store, *_BARE[shell]) as terminal:
        terminal.time_to_settle()
        terminal.time_until(f"{_load_command(bench, shell)}; {_SET_PROMPT[shell]}{ENTER}", is_at_prompt)
        yield terminal


def type_command(terminal: Terminal, command: str) -> None:
    """Leave a command at an idle prompt on an empty screen, so that only Enter remains."""
    terminal.time_until(f"clear{ENTER}", lambda screen: screen.strip() == PROMPT)
    terminal.time_until(command, lambda screen: command in screen)


def loading(bench: Bench) -> Iterator[Result]:
    for shell in bench.shells:
        start = (*_BARE[shell], "-c")
        loaded, bare = bench.more_runs(10).warm((*start, _load_command(bench, shell)), (*start, "source /dev/null"))
        yield Result(f"Loading the shell code, {shell}", max(loaded - bare, 0), target=Target("under", 0.003))
