"""The command line of `scripts/benchmark`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks import commands, costs, dashboard, history, indexing, keys, memory, picker, reading, report, shells
from benchmarks.bench import Bench
from benchmarks.results import Result
from benchmarks.stores import SIZES, TOOLS, BenchmarkError, Store


class Row(NamedTuple):
    measure: Callable[[Bench], Iterator[Result]]
    store: str = ""
    """The one store that it runs on, whatever the sizes."""


ROWS = {
    "index": Row(indexing.from_nothing),
    "first-search": Row(indexing.to_first_search),
    "first-run": Row(picker.first_run),
    "picker": Row(picker.warm_start),
    "search": Row(picker.content_search),
    "preview": Row(picker.preview),
    "refresh": Row(indexing.after_append, "140mb"),
    "list": Row(indexing.warm_list),
    "completion": Row(indexing.completion),
    "id": Row(indexing.given_an_id),
    "absent": Row(indexing.absent_agents, "1x"),
    "pipe": Row(reading.search_to_pipe),
    "history": Row(history.commands),
    "mcp": Row(history.server),
    "reload": Row(picker.reloading),
    "cost": Row(costs.report),
    "totals": Row(costs.agreement),
    "deep": Row(reading.deep_search),
    "view": Row(reading.last_turns, "500mb"),
    "dashboard": Row(dashboard.requests),
    "load": Row(shells.loading, "1x"),
    "memory": Row(memory.peaks),
    "memory-huge": Row(memory.peaks, "500mb"),
}
TABLES = ("commands", "keys")
"""What has no peer, and so a table of its own."""


def _some_of(choices: Sequence[str]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    def convert(context: click.Context, parameter: click.Parameter, value: str) -> list[str]:
        return [click.Choice(choices).convert(one, parameter, context) for one in value.split(",") if one]

    return convert


def _list_option(name: str, choices: Sequence[str], about: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    about = f"{about}, with commas between them: {', '.join(choices)}. By default, all."
    return click.option(name, default=",".join(choices), metavar="NAMES", callback=_some_of(choices), help=about)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@_list_option("--rows", (*ROWS, *TABLES), "What to measure")
@_list_option("--sizes", SIZES, "The stores")
@_list_option("--shells", shells.SHELLS, "The shells (rows that need only one take the first)")
@click.option("--seed", default=1, show_default=True, help="The generator's seed.")
@click.option("--runs", default=5, type=click.IntRange(1), show_default=True, help="Runs for each median.")
@click.option(
    "--data",
    default=TOOLS / "benchmark",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where the generated stores are kept between runs, about 5 GB a seed. By default, .tools/benchmark.",
)
@click.option(
    "--real",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A home folder whose Claude Code transcripts are copied into one more store, named for the folder.",
)
def main(
    rows: list[str], sizes: list[str], shells: list[str], seed: int, runs: int, data: Path, real: list[Path]
) -> None:
    """Time ccr beside fast-resume (fr) and ccusage on generated sessions, and print Markdown tables.

    1x is 283 sessions shaped like real ones, 10x ten times as many, and 20k is 20,000 small ones, held to the targets
    of 10x. Everything runs in a generated home folder. The exit status is 1 if a row could not be measured.
    """
    # The terminal's reader notes when output arrives, and must not wait long for the main thread.
    sys.setswitchinterval(0.0002)
    used: dict[str, Bench] = {}
    failures: list[str] = []
    homes = {f"real-{home.name}": home for home in real}
    sizes = [*homes, *sizes]

    def bench(name: str) -> Bench:
        return used.get(name) or used.setdefault(name, Bench(Store(data, name, seed, homes.get(name)), runs, shells))

    @contextmanager
    def carrying_on(row: str) -> Iterator[None]:
        try:
            yield
        except BenchmarkError as error:
            failures.append(row)
            click.echo(f"{row}: {error}", err=True)

    if compared := [name for name in rows if name in ROWS]:
        click.echo(report.heading(report.COMPARISON))
        for name in compared:
            for size in [ROWS[name].store] if ROWS[name].store else sizes:
                with carrying_on(f"{name} at {size}"):
                    for result in ROWS[name].measure(bench(size)):
                        click.echo(report.comparison(result, bench(size).store))
        click.echo()
    if "commands" in rows:
        with carrying_on("commands"):
            click.echo(report.grid("Command", {size: dict(commands.times(bench(size))) for size in sizes}))
    if "keys" in rows:
        with carrying_on("keys"):
            columns = {f"{one}, {size}": keys.times(bench(size), one) for size in sizes for one in shells}
            click.echo(report.grid("Key", columns))
    stores = [one.store for one in used.values()]
    click.echo(f"Medians of {runs} runs, seed {seed}. {'; '.join(map(str, stores))}.\n{report.hardware(stores[0])}")
    if failures:
        raise click.ClickException(f"not measured: {', '.join(failures)}")


main(prog_name="scripts/benchmark")
