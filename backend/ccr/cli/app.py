"""What the commands share: the catalog, finding a session, and the common options."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import click

from ccr import sources
from ccr.catalog import finding, selection
from ccr.catalog.catalog import Catalog
from ccr.catalog.selection import Scope
from ccr.errors import CcrError, MisuseError
from ccr.model import Progress, Session
from ccr.render.messages import t
from ccr.terminal import output
from ccr.terminal.caller import Caller

_PROGRESS_AFTER = 0.4


class App:
    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.agent_arguments: list[str] = []
        """What followed `--`, for the commands that start an agent."""
        self._agents: list[str] = []
        self._progress_due: float | None = None
        self._is_showing_progress = False

    @cached_property
    def catalog(self) -> Catalog:
        catalog = Catalog(self._agents or sources.listed_by(self.caller.program))
        if sys.stderr.isatty():
            catalog.on_progress = self._show_progress
        return catalog

    def with_every_agent(self) -> App:
        """For what is the same under `ccr` and `ccc`. Call it before `catalog`."""
        self._agents = list(sources.AGENTS)
        return self

    def _show_progress(self, progress: Progress | None) -> None:
        if progress is None:
            print("\r\x1b[K" * self._is_showing_progress, end="", file=sys.stderr, flush=True)
            self._progress_due, self._is_showing_progress = None, False
        elif self._progress_due is None:
            self._progress_due = time.monotonic() + _PROGRESS_AFTER
        elif time.monotonic() > self._progress_due:
            self._progress_due, self._is_showing_progress = time.monotonic() + 0.1, True
            print("\r" + t("sessions.indexing", **progress._asdict()), end="", file=sys.stderr, flush=True)

    def find(self, reference: str | None, scope: Scope | None = None, strict: bool = False) -> Session:
        """The session that SESSION names, or the newest in scope when it was left out."""
        if reference is not None:
            return finding.find(self.catalog, reference, sources.listed_by(self.caller.program), strict)
        if newest := self.catalog.page(scope or Scope(), "time", 1):
            return newest[0]
        raise self.catalog.why_empty(scope or Scope())

    def say_what_is_missing(self) -> None:
        """For a result that covers many sessions."""
        if unreadable := self.catalog.unreadable():
            first = unreadable[0]
            problem = CcrError("sessions.left_out", count=len(unreadable), path=first.path, reason=first.detail)
            output.say(output.explain(problem))

    def close(self) -> None:
        if "catalog" in vars(self):
            with suppress(OSError):  # Closing may take a moment, which the output need not wait for.
                sys.stdout.flush()
            self.catalog.close()


def complete_session(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    from ccr.cli.completion import sessions

    return sessions(context, typed)


def session_argument[F: Callable[..., Any]](name: str = "reference", **settings: Any) -> Callable[[F], F]:
    """A SESSION argument, optional unless told otherwise, that completes to ids."""
    settings.setdefault("required", False)
    settings.setdefault("metavar", "SESSION" if settings["required"] else "[SESSION]")
    return click.argument(name, shell_complete=complete_session, **settings)


def json_option[F: Callable[..., Any]](command: F) -> F:
    return click.option("--json", "as_json", is_flag=True, help="help.json")(command)


def mask_option[F: Callable[..., Any]](command: F) -> F:
    return click.option("--mask", is_flag=True, help="reader.help_mask")(command)


def with_options[F: Callable[..., Any]](command: F, options: Sequence[Callable[[F], F]]) -> F:
    """Add options, to be listed in this order."""
    for option in reversed(options):
        command = option(command)
    return command


def folder_options[F: Callable[..., Any]](command: F) -> F:
    """Adds --here and -p."""
    options: tuple[Callable[[F], F], ...] = (
        click.option("--here", is_flag=True, help="help.here"),
        click.option("-p", "--project", metavar="DIR", type=click.Path(file_okay=False), help="help.project"),
    )
    return with_options(command, options)


def scope_options[F: Callable[..., Any]](command: F) -> F:
    """Adds --here, -p, --all and --expired. Pass what they give to `scope_from`."""
    options: tuple[Callable[[F], F], ...] = (
        folder_options,
        click.option("--all", "hidden", is_flag=True, help="help.all"),
        click.option("--expired", is_flag=True, help="help.expired"),
    )
    return with_options(command, options)


def complete_date(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from ccr.search.dates import WORDS

    return [word for word in WORDS if word.startswith(typed)]


def period_options[F: Callable[..., Any]](command: F) -> F:
    """Adds --since and --until. Pass what they give to `period_from`."""
    options: list[Callable[[F], F]] = [
        click.option(f"--{name}", metavar="WHEN", shell_complete=complete_date, help=f"sessions.help_{name}")
        for name in ("since", "until")
    ]
    return with_options(command, options)


def period_from(since: str | None, until: str | None) -> tuple[float, float] | None:
    if since is None and until is None:
        return None
    from ccr.search import dates

    for option, value in (("--since", since), ("--until", until)):
        if value is not None and not dates.period(value):
            raise MisuseError("sessions.bad_date", option=option, value=value)
    if not (period := dates.between(since or "", until or "")):
        raise MisuseError("sessions.backwards", since=since, until=until)
    return period


def sort_option[F: Callable[..., Any]](command: F) -> F:
    choice = click.Choice(list(selection.SORTS))
    return click.option("-s", "--sort", type=choice, default="time", metavar="KEY", help="help.sort")(command)


def scope_from(here: bool, project: str | None, hidden: bool, expired: bool) -> Scope:
    if project == "":  # a script's unset variable, which must not mean every folder
        raise MisuseError("sessions.empty_project")
    folder = project or ("." if here else None)
    try:
        return Scope(folder and os.path.abspath(os.path.expanduser(folder)), hidden, expired)
    except FileNotFoundError as error:
        raise CcrError("sessions.here_is_gone") from error
