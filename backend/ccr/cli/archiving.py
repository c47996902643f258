"""`pin`, `unpin` and `archive`."""

import click

from ccr import config
from ccr.catalog import keeping
from ccr.catalog.catalog import Catalog
from ccr.cli.app import App, json_option, session_argument
from ccr.cli.changing import is_agreed, send_to_trash, warn, yes_option
from ccr.cli.command import Group, command
from ccr.manage import archive, remembered
from ccr.manage.titles import quotable
from ccr.render import units
from ccr.render.messages import t
from ccr.render.rows import brief
from ccr.setup import config_file
from ccr.terminal import output

_PROBLEMS_SHOWN = 5


@command("keep.help_pin")
@session_argument("references", nargs=-1, required=True, metavar="SESSION...")
@click.pass_obj
def pin_command(app: App, /, references: tuple[str, ...]) -> int:
    return _pin(app, references, is_pinned=True)


@command("keep.help_unpin")
@session_argument("references", nargs=-1, required=True, metavar="SESSION...")
@click.pass_obj
def unpin_command(app: App, /, references: tuple[str, ...]) -> int:
    return _pin(app, references, is_pinned=False)


def _pin(app: App, references: tuple[str, ...], is_pinned: bool) -> int:
    catalog = app.with_every_agent().catalog.ready()
    sessions = list({session.key: session for session in map(app.find, references)}.values())
    problems = keeping.pin(catalog, sessions, is_pinned)
    for session in sessions:
        output.say(t("keep.pinned" if is_pinned else "keep.unpinned", title=quotable(session.title)))
    warn(problems)
    return int(any(problem.key == "keep.archive_failed" for problem in problems))


@click.group(cls=Group, help="keep.help_archive", invoke_without_command=True, subcommand_metavar="[COMMAND]")
@click.pass_context
def archive_command(context: click.Context, /) -> int | None:
    context.obj.with_every_agent()
    return None if context.invoked_subcommand else context.invoke(status_command, as_json=False)


def choose(is_on: bool) -> None:
    with config_file.editing() as document:
        document["archive"] = is_on


@command("keep.help_on")
@click.pass_obj
def on_command(app: App, /) -> int:
    choose(is_on=True)
    return report(app.catalog)


@command("keep.help_off")
@yes_option
@click.pass_obj
def off_command(app: App, /, yes: bool) -> int:
    from ccr.manage.archiving import has_more_than_the_agent

    catalog = app.catalog.ready()
    remembered.read(remembered.Pins)  # If they cannot be read, pinned sessions would go too.
    only_here = [session for session in catalog.sessions if session.origin == "archived" and not session.pinned]
    in_part = [s for copies, s in keeping.unpinned_copies(catalog) if has_more_than_the_agent(copies.bundle(s.id))]
    for session in (at_stake := only_here + in_part):
        output.say("  " + brief(session))
    if at_stake and not is_agreed(t("keep.ask_off", count=len(at_stake)), yes):
        return 0
    send_to_trash(catalog, only_here)
    choose(is_on=False)
    catalog.refresh()
    warn(problems := keeping.drop_copies(catalog))
    output.say(t("keep.is_off"))
    warn(keeping.out_of_reach(catalog))
    return int(bool(problems))


@command("keep.help_status")
@json_option
@click.pass_obj
def status_command(app: App, /, as_json: bool) -> int:
    return report(app.catalog, as_json)


def report(catalog: Catalog, as_json: bool = False) -> int:
    """Bring the archive up to date, and say what it holds."""
    problems = list(filter(None, keeping.archiving(catalog.ready(), wait=True)))
    holdings, is_on = list(keeping.holdings(catalog)), bool(config.load().archive)
    if as_json:
        output.print_json({"on": is_on, "folder": archive.folder(), "stores": list(map(_as_json, holdings))})
    else:
        state = t("keep.is_on", folder=units.folder(archive.folder())) if is_on else t("keep.is_off")
        notes = keeping.policy_notes([holding.archive for holding in holdings])
        output.print_lines([state, *map(_as_line, holdings), *map(output.explain, notes)])
    warn(problems[:_PROBLEMS_SHOWN] + keeping.out_of_reach(catalog)[:_PROBLEMS_SHOWN])
    return int(bool(problems))


def _as_line(holding: keeping.Holding) -> str:
    agent, account = holding.archive.agent.label, holding.archive.account.name
    sizes = {"size": units.size(holding.size), "own_size": units.size(holding.own_size)}
    label = f"{agent} ({account})" if account else agent
    return t("keep.holding", agent=label, count=holding.sessions, deleted=holding.deleted, **sizes)


def _as_json(holding: keeping.Holding) -> dict[str, object]:
    store, policy = holding.archive, archive.policy_of(holding.archive.source)
    return {
        "agent": store.agent.name,
        "account": store.account.name,
        "sessions": holding.sessions,
        "archived": holding.deleted,
        "bytes": holding.size,
        "own_bytes": holding.own_size,
        "policy": policy and {"path": policy.path, "days": policy.days},
    }


for subcommand in (on_command, off_command, status_command):
    archive_command.add_command(subcommand)
