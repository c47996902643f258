"""`reopen`."""

import click

from ccr.cli.app import App, json_option, session_argument
from ccr.cli.command import command
from ccr.render.messages import t
from ccr.terminal import output


def _complete_terminal(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from ccr.windows import terminals

    return [terminal.id for terminal in terminals.available() if terminal.id.startswith(typed)]


@command("windows.help_reopen")
@session_argument("references", nargs=-1, metavar="[SESSION…]")
@click.option("-y", "--yes", is_flag=True, help="windows.help_yes")
@click.option("--dry-run", is_flag=True, help="windows.help_dry_run")
@click.option("--terminal", metavar="NAME", default="", shell_complete=_complete_terminal, help="windows.help_terminal")
@click.option("--yolo", is_flag=True, help="resume.help_yolo")
@json_option
@click.pass_obj
def reopen_command(
    app: App, /, references: tuple[str, ...], yes: bool, dry_run: bool, terminal: str, yolo: bool, as_json: bool
) -> None:
    from ccr.catalog import interrupted
    from ccr.catalog.resuming import Intent
    from ccr.render.rows import brief
    from ccr.sources.agent import Launch
    from ccr.terminal import handoff, reopen

    yolo |= handoff.take_armed(app.caller, " ".join(references) or None)
    named = {session.key: session for session in map(app.find, references)}
    sessions = list(named.values()) or interrupted.sessions(app.with_every_agent().catalog)
    if as_json:
        from ccr.cli.listing import print_sessions_json

        print_sessions_json(app, sessions)
    elif not sessions:
        output.say(t("windows.none_interrupted"))
    elif dry_run:
        output.print_lines(map(brief, sessions))
    else:
        if not (named or yes):
            output.say(t("windows.interrupted"))
            sessions = reopen.choose(sessions)
        reopen.reopen(app.catalog, sessions, Intent(launch=Launch(skip_permissions=yolo)), app.caller, terminal)
