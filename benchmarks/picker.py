"""The picker beside fast-resume's and beside bare fzf, from a key to what appears on the screen."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import screens
from benchmarks.bench import COMMON_WORD, LIST, PEER_LIST, Bench, expect
from benchmarks.generator.store import RARE_WORD
from benchmarks.results import Result, Target
from benchmarks.shells import is_at_prompt, shell_session, type_command
from benchmarks.terminal import DOWN, ENTER, Terminal, control

_QUERIES = {"common word": COMMON_WORD, "rare word": RARE_WORD, "sentence": "why did the retry policy fail in tests"}
_MOVES = 3


def open_picker(bench: Bench, terminal: Terminal, command: str = "ccc") -> float:
    """Seconds from Enter at the prompt to the newest row. It returns once the picker is idle."""
    type_command(terminal, command)
    seconds = terminal.time_until(ENTER, screens.showing(bench.store.facts.newest))
    terminal.time_to_settle()
    return seconds


def close_picker(terminal: Terminal) -> None:
    terminal.time_until(control("c"), is_at_prompt)


def _time_opening(bench: Bench, terminal: Terminal, command: str) -> float:
    seconds = open_picker(bench, terminal, command)
    close_picker(terminal)
    return seconds


def first_run(bench: Bench) -> Iterator[Result]:
    def cold(program: str, command: str) -> float:
        bench.store.forget(program)
        return _time_opening(bench, terminal, command)

    with shell_session(bench, bench.shells[0]) as terminal:
        ours, theirs = bench.medians(lambda: cold("ccr", "ccc"), lambda: cold("fast-resume", "fr"))
    yield Result("First run: newest row on screen", ours, "fr", theirs, Target("faster", bench.by_size(3, 10)))


def _write_bare_rows(bench: Bench) -> list[str]:
    """Rows like the picker's for bare fzf, and a preview file for the first of them. Returns the ids."""
    sessions = bench.json(*LIST)
    rows = [f"{s['agent']} {s['last_active'][:10]} │ {s['title'][:60]:60} │ {s['cwd']} {s['branch']}" for s in sessions]
    (bench.store.scratch / "rows").write_text("\n".join(rows))
    (bench.store.scratch / "reversed").write_text("\n".join(reversed(rows)))
    for n, session in enumerate(sessions[: 1 + bench.runs * _MOVES]):
        (bench.store.scratch / f"preview{n}").write_text(f"{session['id']}\n{session['first_prompt']}\n")
    return [session["id"] for session in sessions]


def warm_start(bench: Bench) -> Iterator[Result]:
    _write_bare_rows(bench)
    bench.run(*PEER_LIST)
    for shell in bench.shells:
        with shell_session(bench, shell) as terminal:
            _time_opening(bench, terminal, "ccc")
            commands = ("ccc", "fzf --reverse < scratch/rows", "fr")
            ours, bare, peer = bench.medians(*(partial(_time_opening, bench, terminal, one) for one in commands))
        yield Result(f"Warm picker: rows on screen, {shell}", ours, "`fzf < rows`", bare, Target("within", 1.5))
    yield Result(f"Warm picker: rows on screen, {shell}", ours, "fr", peer)


def content_search(bench: Bench) -> Iterator[Result]:
    bench.run(*LIST)
    bench.run(*PEER_LIST)
    target = Target("faster", 1)
    for kind, query in _QUERIES.items():
        with shell_session(bench, bench.shells[0]) as terminal:
            ours, theirs = (_key_times(bench, terminal, command, query) for command in ("ccc", "fr"))
        work = f"Search, {kind}"
        yield Result(f"{work}: median key", statistics.median(ours), "fr", statistics.median(theirs), target)
        yield Result(f"{work}: slowest key", max(ours), "fr", max(theirs))


def median_key(bench: Bench) -> float:
    with shell_session(bench, bench.shells[0]) as terminal:
        return statistics.median(_key_times(bench, terminal, "ccc", _QUERIES["sentence"]))


def _key_times(bench: Bench, terminal: Terminal, command: str, query: str) -> list[float]:
    """Types the query a key at a time. For each key that changes the list, the median time to its last change."""
    times: dict[int, list[float]] = {}
    for _ in range(bench.runs):
        # A new picker each time, so that nothing is answered from an earlier run's memory.
        open_picker(bench, terminal, command)
        for position, key in enumerate(query):
            if (seconds := terminal.time_to_settle(key, screens.rows)) is not None:
                times.setdefault(position, []).append(seconds)
        is_found = screens.showing(*bench.store.facts.with_rare_word) if query == RARE_WORD else screens.rows
        expect(times and is_found(terminal.text), f"{command} did not find {query}:\n{terminal.text}")
        close_picker(terminal)
    return [statistics.median(runs) for runs in times.values()]


def reloading(bench: Bench) -> Iterator[Result]:
    """Sorting by title and by time in turn, beside fzf swapping two files of as many rows."""

    def swaps(command: str) -> float:
        open_picker(bench, terminal, command)
        times = [terminal.time_to_settle(control(key), screens.rows) or 0 for key in "ot" * bench.runs]
        expect(all(times), f"{command} did not change its order")
        close_picker(terminal)
        return statistics.median(times)

    _write_bare_rows(bench)
    with shell_session(bench, bench.shells[0]) as terminal:
        ours = swaps("ccc")
        bindings = "ctrl-o:reload-sync(cat scratch/reversed),ctrl-t:reload-sync(cat scratch/rows)"
        theirs = swaps(f"fzf --reverse --bind '{bindings}' < scratch/rows")
    yield Result("Sorting in the picker", ours, "fzf's reload", theirs, Target("within", 2))


def preview(bench: Bench) -> Iterator[Result]:
    ids = _write_bare_rows(bench)[1 : 1 + bench.runs * _MOVES]

    def holding(id: str) -> Callable[[str], bool]:
        return lambda screen: id in screen

    def moves(command: str) -> float:
        open_picker(bench, terminal, command)
        times = [terminal.time_until(DOWN, holding(id)) for id in ids]
        close_picker(terminal)
        return statistics.median(times)

    with shell_session(bench, bench.shells[0]) as terminal:
        ours = moves("ccc")
        theirs = moves("fzf --reverse --with-shell 'sh -c' --preview 'cat scratch/preview{n}' < scratch/rows")
    yield Result("Preview after a move", ours, "`cat`", theirs, Target("within", 2))
