"""`ps`."""

import sys
from typing import TYPE_CHECKING

import click

from ccr.cli.app import App, json_option
from ccr.cli.command import command
from ccr.errors import CcrError, MisuseError
from ccr.render.messages import t
from ccr.terminal import output

if TYPE_CHECKING:
    from ccr.processes.scan import Process

_JSON_FIELDS = ("pid", "ports", "cpu", "memory", "command", "project")


@command("processes.help")
@click.option("--stop", "pid", metavar="PID", type=click.IntRange(min=1), help="processes.help_stop")
@click.option("-y", "--yes", is_flag=True, help="processes.help_yes")
@json_option
@click.pass_obj
def ps_command(app: App, /, pid: int | None, yes: bool, as_json: bool) -> None:
    from ccr.processes.scan import ProcessSampler

    if pid and as_json:
        raise MisuseError("processes.stop_with_json")
    processes = ProcessSampler({session.cwd for session in app.catalog.ready().sessions}).finish()
    if pid:
        _stop(processes, pid, yes)
    elif as_json:
        output.print_json([{name: getattr(process, name) for name in _JSON_FIELDS} for process in processes])
    elif processes:
        from ccr.render.processes import lines
        from ccr.render.style import Palette

        columns = output.columns() if sys.stdout.isatty() else sys.maxsize
        output.print_lines(lines(processes, columns, Palette.for_stream(sys.stdout)))
    else:
        output.say(t("processes.none"))


def _stop(processes: list[Process], pid: int, yes: bool) -> None:
    from ccr.processes.stop import stop
    from ccr.render.processes import lines
    from ccr.render.style import Palette
    from ccr.render.text import one_line
    from ccr.terminal import questions

    process = next((process for process in processes if pid in process.members), None)
    if process is None:
        raise CcrError("processes.not_listed", pid=pid)
    command = one_line(process.command)
    if not yes:
        if not questions.can_ask():
            raise CcrError("processes.cannot_ask", pid=pid)
        output.say(lines([process], output.columns(), Palette.for_stream(sys.stderr))[0])
        if not questions.confirm(t("processes.confirm", command=command, count=len(process.members))):
            return
    stop(process)
    output.say(t("processes.stopped", command=command, pid=process.pid))
