"""`stats`."""

import sys
from typing import Any

import click

from ccr.catalog.catalog import ALL_TIME
from ccr.catalog.stats import GROUPINGS, spenders, summarise
from ccr.cli.app import App, folder_options, json_option, period_from, period_options, scope_from
from ccr.cli.command import command
from ccr.model import Total
from ccr.render.messages import t
from ccr.render.session_json import dollars
from ccr.terminal import output


@command("stats.help")
@click.option("--by", type=click.Choice(GROUPINGS), default="day", metavar="KEY", help="stats.help_by")
@period_options
@folder_options
@json_option
@click.pass_obj
def stats_command(
    app: App, /, by: str, since: str | None, until: str | None, here: bool, project: str | None, as_json: bool
) -> None:
    period = period_from(since, until) or ALL_TIME
    folder = scope_from(here, project, hidden=True, expired=False).folder
    sessions = spenders(app.catalog, folder) if folder else None
    stats = summarise(app.catalog, sessions, by, period)
    app.say_what_is_missing()
    if as_json:
        rows = [{"key": row.key, **_figures(row)} for row in stats.rows]
        output.print_json({"rows": rows, "total": _figures(stats.total)})
    elif not stats.rows:
        output.say(
            t("stats.none")
            if (sessions if folder else app.catalog.sessions)
            else output.explain(app.catalog.why_empty())
        )
    else:
        from ccr.render import stats as report
        from ccr.render.style import Palette

        if sys.stdout.isatty():
            paint = Palette.for_stream(sys.stdout)
            output.print_lines(report.chart(stats, by, output.columns(), paint))
        else:
            output.print_lines(report.tab_separated(stats))
        sys.stdout.flush()
        output.say(report.note(stats))


def _figures(row: Total) -> dict[str, Any]:
    return {
        "tokens": row.tokens,
        "cost_usd": dollars(row.cost_usd),
        "priced_cost_usd": dollars(row.priced_cost),
        "unpriced_tokens": row.unpriced_tokens,
    }
