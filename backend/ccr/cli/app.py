"""What the commands share: the catalog, finding a session, and the common options."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import click

from ccr.catalog import selection
from ccr.catalog.catalog import Catalog
from ccr.catalog.selection import NoMatchError, Scope
from ccr.errors import CcrError, MisuseError
from ccr.model import Session
from ccr.render.messages import t
from ccr.terminal.caller import Caller

F = TypeVar("F", bound=Callable[..., Any])

_PROGRESS_AFTER = 0.4


class App:
    def __init__(self, caller: Caller, agent_arguments: list[str] | None = None) -> None:
        self.caller = caller
        self.agent_arguments = agent_arguments or []
        """What followed `--`, for the commands that start an agent."""
        self._catalog: Catalog | None = None

    def catalog(self, expired: bool = False) -> Catalog:
        """The catalog, refreshed. A long refresh shows its progress on a terminal."""
        if self._catalog is None or (expired and not self._catalog.has_expired):
            self._catalog = self._catalog or Catalog(self.caller.every_agent)
            show_from = time.monotonic() + _PROGRESS_AFTER if sys.stderr.isatty() else float("inf")
            has_shown = False
            for status in self._catalog.refreshing(expired):
                if time.monotonic() > show_from:
                    has_shown, show_from = True, time.monotonic() + 0.1
                    print("\r" + t("sessions.indexing", **status._asdict()), end="", file=sys.stderr, flush=True)
            if has_shown:
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        return self._catalog

    def sessions(self, scope: Scope, sort: str = "time") -> list[Session]:
        return selection.select(self.catalog(scope.expired).sessions, scope, sort)

    def find(self, reference: str | None, scope: Scope | None = None, strict: bool = False) -> Session:
        """The session that SESSION names, or the newest in scope when it was left out."""
        if reference is None:
            if newest := self.sessions(scope or Scope())[:1]:
                return newest[0]
            raise self.nothing_found()
        for expired in (False, True):
            with suppress(NoMatchError):
                return selection.find(self.catalog(expired).sessions, reference, strict)
        raise CcrError(
            "sessions.no_match" if self.caller.every_agent else "sessions.no_match_here", reference=reference
        )

    def nothing_found(self) -> CcrError:
        return self.catalog().why_empty()

    def close(self) -> None:
        if self._catalog:
            self._catalog.close()


def complete_session(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    from ccr.cli.completion import sessions

    return sessions(context, typed)


def session_argument(name: str = "reference", **settings: Any) -> Callable[[F], F]:
    """A SESSION argument, optional unless told otherwise, that completes to ids."""
    settings.setdefault("required", False)
    settings.setdefault("metavar", "SESSION" if settings["required"] else "[SESSION]")
    return click.argument(name, shell_complete=complete_session, **settings)


def json_option(command: F) -> F:
    return click.option("--json", "as_json", is_flag=True, help=t("help.json"))(command)


def with_options(command: F, options: Sequence[Callable[[F], F]]) -> F:
    """Add options, to be listed in this order."""
    for option in reversed(options):
        command = option(command)
    return command


def folder_options(command: F) -> F:
    """Adds --here and -p."""
    options: tuple[Callable[[F], F], ...] = (
        click.option("--here", is_flag=True, help=t("help.here")),
        click.option("-p", "--project", metavar="DIR", type=click.Path(file_okay=False), help=t("help.project")),
    )
    return with_options(command, options)


def scope_options(command: F) -> F:
    """Adds --here, -p, --all and --expired. Pass what they give to `scope_from`."""
    options: tuple[Callable[[F], F], ...] = (
        folder_options,
        click.option("--all", "hidden", is_flag=True, help=t("help.all")),
        click.option("--expired", is_flag=True, help=t("help.expired")),
    )
    return with_options(command, options)


def complete_date(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from ccr.search.dates import WORDS

    return [word for word in WORDS if word.startswith(typed)]


def period_options(command: F) -> F:
    """Adds --since and --until. Pass what they give to `period_from`."""
    options: list[Callable[[F], F]] = [
        click.option(f"--{name}", metavar="WHEN", shell_complete=complete_date, help=t(f"sessions.help_{name}"))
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


def sort_option(command: F) -> F:
    choice = click.Choice(list(selection.SORTS))
    return click.option("-s", "--sort", type=choice, default="time", metavar="KEY", help=t("help.sort"))(command)


def scope_from(here: bool, project: str | None, hidden: bool, expired: bool) -> Scope:
    if project == "":  # a script's unset variable, which must not mean every folder
        raise MisuseError("sessions.empty_project")
    folder = project or ("." if here else None)
    try:
        return Scope(folder and os.path.abspath(os.path.expanduser(folder)), hidden, expired)
    except FileNotFoundError as error:
        raise CcrError("sessions.here_is_gone") from error
