"""`accounts`."""

import os
import sys
from collections import Counter

import click

from ccr import config
from ccr.catalog.catalog import Catalog
from ccr.cli.app import App, json_option
from ccr.cli.command import Group, command
from ccr.render import units
from ccr.render.messages import t
from ccr.sources import AGENTS, agent_named
from ccr.sources.accounts import is_in_use
from ccr.terminal import output


@click.group(cls=Group, help="accounts.help", invoke_without_command=True, subcommand_metavar="[COMMAND]")
@json_option
@click.pass_context
def accounts_command(context: click.Context, /, as_json: bool) -> None:
    if context.invoked_subcommand is None:
        app: App = context.obj
        _list(app.with_every_agent().catalog.ready(), as_json)


def _list(catalog: Catalog, as_json: bool) -> None:
    from ccr.render.style import Palette
    from ccr.render.table import Column, table

    counts = Counter(catalog.store_of(session).account for session in catalog.sessions)
    accounts = dict.fromkeys(store.account for store in catalog.stores)
    in_use = [account for account in accounts if is_in_use(account)]
    if as_json:
        output.print_json(
            [{"account": a.name, "agent": a.agent.name, "folder": a.folder, "sessions": counts[a]} for a in in_use]
        )
        return
    rows = [(a.name or config.DEFAULT_ACCOUNT, a.agent.name, units.folder(a.folder), str(counts[a])) for a in in_use]
    if not rows:
        output.say(output.explain(catalog.why_empty()))
    elif sys.stdout.isatty():
        headings = [Column(t("accounts.column_account")), Column(t("accounts.column_agent"))]
        headings += [Column(t("sessions.column_folder"), keep_end=True), Column(t("sessions.column_sessions"), True)]
        output.print_lines(table(headings, rows, output.columns(), Palette.for_stream(sys.stdout)))
    else:
        output.print_lines("\t".join(row) for row in rows)


@command("accounts.help_add")
@click.argument("name")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False))
@click.option("--agent", type=click.Choice(list(AGENTS)), default=next(iter(AGENTS)), help="accounts.help_agent")
def add_command(name: str, folder: str, agent: str) -> None:
    from ccr.setup import accounts

    accounts.add(name, agent_named(agent), os.path.abspath(folder))
    output.say(t("accounts.added", name=name, path=units.folder(config.path())))


def _complete_name(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [name for name in config.load().accounts if name.startswith(typed)]


@command("accounts.help_remove")
@click.argument("name", shell_complete=_complete_name)
@click.option("--agent", type=click.Choice(list(AGENTS)), help="accounts.help_only_agent")
def remove_command(name: str, agent: str | None) -> int:
    from ccr.cli.setup import tell
    from ccr.setup import accounts, agents

    leaving = accounts.remove(name, agent)
    output.say(t("accounts.removed", name=name))
    if failures := tell(agents.disconnect(leaving)):
        output.say(t("accounts.still_connected"))
    return min(failures, 1)


accounts_command.add_command(add_command)
accounts_command.add_command(remove_command)
