"""`recap`."""

import sys

import click

from ccr.cli.app import App, complete_date, folder_options, json_option, period_from, period_options, scope_from
from ccr.cli.command import command
from ccr.errors import MisuseError
from ccr.render.messages import t
from ccr.terminal import output


@command("recap.help")
@click.argument("when", metavar="[PERIOD]", required=False, shell_complete=complete_date)
@period_options
@folder_options
@json_option
@click.pass_obj
def recap_command(
    app: App, /, when: str | None, since: str | None, until: str | None, here: bool, project: str | None, as_json: bool
) -> None:
    from ccr.catalog.recap import period_named, recap
    from ccr.catalog.stats import spenders
    from ccr.render import recap as report
    from ccr.render.style import Palette

    period = period_from(since, until)
    if period and when is not None:
        raise MisuseError("resume.only_one", choices="PERIOD, --since/--until")
    period = period or period_named(when)
    catalog = app.with_every_agent().catalog
    found = recap(catalog, spenders(catalog, scope_from(here, project, True, False).folder), period)
    app.say_what_is_missing()
    if as_json:
        output.print_json(report.as_json(catalog, found))
    elif not found.efforts:
        output.say(t("recap.nothing", days=report.days(found)))
    elif sys.stdout.isatty():
        output.print_lines(report.lines(catalog, found, Palette.for_stream(sys.stdout), output.columns()))
    else:
        output.print_lines(report.lines(catalog, found))
