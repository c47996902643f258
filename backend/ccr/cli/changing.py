"""`rename`, `rm`, `prune` and `restore`."""

import re
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ccr.catalog.catalog import Catalog
from ccr.cli.app import App, complete_date, folder_options, json_option, scope_from, session_argument
from ccr.cli.command import command
from ccr.errors import CcrError, MisuseError
from ccr.model import Session
from ccr.render.messages import t
from ccr.terminal import output, questions

if TYPE_CHECKING:
    from ccr.manage.bundle import Deletion

_BYTES = {"b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmg", 1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}


def yes_option[F: Callable[..., Any]](command: F) -> F:
    return click.option("-y", "--yes", is_flag=True, help="changes.help_yes")(command)


def is_agreed(question: str, yes: bool) -> bool:
    """Without a terminal only -y agrees, whatever is piped in."""
    if not yes and not questions.can_ask():
        raise CcrError("changes.needs_yes")
    if yes or questions.confirm(question):
        return True
    output.say(t("changes.cancelled"))
    return False


@command("changes.help_rename")
@session_argument(required=True)
@click.argument("words", metavar="TITLE", nargs=-1, required=True)
@click.pass_obj
def rename_command(app: App, /, reference: str, words: tuple[str, ...]) -> None:
    from ccr.manage.titles import quotable

    session = app.find(reference, strict=True)
    title = app.catalog.changes.rename(session, " ".join(words))
    output.say(t("changes.renamed", old=quotable(session.title), title=title))


@command("changes.help_rm")
@session_argument("references", nargs=-1, required=True, metavar="SESSION...")
@click.option("--force", is_flag=True, help="changes.help_force")
@yes_option
@click.pass_obj
def rm_command(app: App, /, references: tuple[str, ...], force: bool, yes: bool) -> None:
    from ccr.manage import trash
    from ccr.render.rows import brief

    catalog = app.with_every_agent().catalog.ready()
    found = [app.find(reference, strict=True) for reference in references]
    chosen = list({session.key: session for session in found}.values())
    warnings = catalog.changes.check_trash(chosen, force)
    for session in chosen:
        output.say("  " + brief(session))
    warn(warnings)
    pins = trash.pinned(chosen)
    warn(pins if yes or not questions.can_ask() else [])
    asked = [t("keep.ask_trash_pinned", **pin.values) for pin in pins]
    asked += [t("changes.ask_trash", count=len(chosen))] * (len(chosen) > len(pins))
    if not all(is_agreed(question, yes) for question in asked):
        return
    if not yes:
        # While the question was open, a session may have gained files or a fork.
        catalog.refresh()
        catalog.changes.check_trash(chosen, force)
    send_to_trash(catalog, chosen, force)


def warn(warnings: list[CcrError]) -> None:
    for warning in warnings:
        output.say(output.explain(warning))


def send_to_trash(catalog: Catalog, chosen: list[Session], force: bool = False) -> None:
    from ccr.manage import trash
    from ccr.render.units import folder

    held = None
    while chosen:
        # One deletion cannot hold an id twice, as two accounts may.
        batch = {session.id: session for session in chosen}
        chosen = [session for session in chosen if batch[session.id] is not session]
        held = catalog.changes.hold(list(batch.values()), force, held)
        if stays_in := trash.release(held):
            output.say(t("changes.no_trash", count=len(batch), folder=folder(stays_in)))
        else:
            output.say(t("changes.trashed", count=len(batch)))


def _moment(context: click.Context, parameter: click.Parameter, value: str | None) -> float | None:
    from ccr.search import dates

    if value is None or context.resilient_parsing:
        return None
    if number := dates.ambiguous_number(value):
        raise MisuseError("changes.ambiguous_age", value=value, number=number)
    # A bare number may be days rather than a year, and a date to come would take every session.
    period = None if value.strip().isdigit() else dates.period(value)
    if not period or period[0] > time.time():
        raise MisuseError("changes.bad_age", value=value)
    return period[0]


def _size(context: click.Context, parameter: click.Parameter, value: str | None) -> float | None:
    if value is None or context.resilient_parsing:
        return None
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([a-z]+)", value.strip().lower())
    if not match or match[2] not in _BYTES:
        raise MisuseError("changes.bad_size", value=value)
    return float(match[1]) * _BYTES[match[2]]


@command("changes.help_prune")
@click.option("--older-than", metavar="AGE", callback=_moment, shell_complete=complete_date, help="changes.help_age")
@click.option("--larger-than", metavar="SIZE", callback=_size, help="changes.help_size")
@click.option("--empty", is_flag=True, help="changes.help_empty")
@click.option("--missing", is_flag=True, help="changes.help_missing")
@folder_options
@click.option("--dry-run", is_flag=True, help="changes.help_dry_run")
@yes_option
@click.pass_obj
def prune_command(app: App, /, here: bool, project: str | None, dry_run: bool, yes: bool, **given: Any) -> None:
    from ccr.manage import prune
    from ccr.render import deletions, units

    criteria = prune.Criteria(**given)
    if criteria == prune.Criteria():
        raise MisuseError("changes.no_criteria")
    scope = scope_from(here, project, hidden=True, expired=False)
    catalog = app.catalog
    matching, doubts = criteria.choose(app.catalog.select(scope))
    chosen, refusals, warnings = catalog.changes.prunable(matching)
    freed = catalog.changes.space_freed(chosen)
    if chosen:
        output.print_lines(deletions.prune_lines(chosen, freed, _table_width()))
        sys.stdout.flush()
    _say_skipped(doubts + refusals)
    if not chosen:
        output.say(t("changes.nothing_to_prune"))
        return
    output.say(t("changes.frees", count=len(chosen), size=units.size(sum(freed.values()))))
    warn(warnings)
    if dry_run or not is_agreed(t("changes.ask_trash", count=len(chosen)), yes):
        return
    if not yes:
        # While the question was open, a session may have been used, or its folder may have come back.
        catalog.refresh()
        shown = {session.key for session in chosen}
        matching, _ = criteria.choose([session for session in app.catalog.select(scope) if session.key in shown])
        if len(matching) < len(shown):
            output.say(t("changes.no_longer_match", count=len(shown) - len(matching)))
        chosen, refusals, later_warnings = catalog.changes.prunable(matching)
        _say_skipped(refusals)
        said = set(map(str, warnings))
        warn([warning for warning in later_warnings if str(warning) not in said])
    if chosen:
        send_to_trash(catalog, chosen)
    else:
        output.say(t("changes.cancelled"))


def _say_skipped(reasons: list[CcrError]) -> None:
    for reason in reasons:
        output.say(t("changes.skipped", reason=output.explain(reason)))


def _table_width() -> int | None:
    return output.columns() if sys.stdout.isatty() else None


def _complete_trashed(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    from ccr.manage.titles import quotable
    from ccr.search.ids import with_id_prefix

    changes = context.obj.with_every_agent().catalog.changes
    found = changes.sessions_in(changes.restorable())
    return [CompletionItem(s.id, help=quotable(s.title)) for s in with_id_prefix(found, typed)]


@command("changes.help_restore")
@click.argument("reference", metavar="[SESSION | PATH]", required=False, shell_complete=_complete_trashed)
@click.option("--list", "as_list", is_flag=True, help="changes.help_list")
@json_option
@click.pass_obj
def restore_command(app: App, /, reference: str | None, as_list: bool, as_json: bool) -> None:
    from ccr.manage import restore

    if as_json and not as_list:
        raise MisuseError("changes.json_needs_list")
    if as_list and reference is not None:
        raise MisuseError("changes.list_takes_nothing")
    # Nothing here needs a refresh, and `ccr` puts back what `ccc` trashed.
    changes = app.with_every_agent().catalog.changes
    finished = changes.finish_restores()
    for deletion in finished:
        _say_restored(deletion.titles)
    if as_list:
        _list_deletions(changes.restorable(), as_json)
        return
    blocked = None
    for deletion in changes.to_restore(reference, finished):
        try:
            _say_restored(changes.restore(deletion))
        except restore.InTheWayError as error:
            _say_restored(error.restored)
            if reference is not None:  # The rest cannot resume without this one.
                raise
            blocked = error
    if blocked:
        raise blocked


def _say_restored(titles: list[str]) -> None:
    from ccr.manage.titles import quotable

    for title in titles:
        output.say(t("changes.restored", title=quotable(title)))


def _list_deletions(deletions: list[Deletion], as_json: bool) -> None:
    from ccr.manage.restore import not_found
    from ccr.render.deletions import deletion_json, deletion_lines

    if as_json:
        output.print_json([deletion_json(d, entry) for d in deletions for entry in d.sessions])
    elif deletions:
        output.print_lines(deletion_lines(deletions, _table_width()))
    else:
        output.say(output.explain(not_found(CcrError("changes.nothing_to_restore"))))
