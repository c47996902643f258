"""`stats`."""

import sys
from typing import Any

import click

from ccr.catalog.stats import GROUPINGS, Row, summarise
from ccr.cli.app import App, folder_options, json_option, period_from, period_options, scope_from
from ccr.render.messages import t
from ccr.render.session_json import dollars
from ccr.terminal import output


@click.command(help=t("stats.help"))
@click.option("--by", type=click.Choice(GROUPINGS), default="day", metavar="KEY", help=t("stats.help_by"))
@period_options
@folder_options
@json_option
@click.pass_obj
def stats_command(
    app: App, /, by: str, since: str | None, until: str | None, here: bool, project: str | None, as_json: bool
) -> None:
    period = period_from(since, until) or ()
    sessions = app.sessions(scope_from(here, project, hidden=True, expired=False))
    stats = summarise(app.catalog(), sessions, by, *period)
    if as_json:
        rows = [{"key": row.key, **_figures(row)} for row in stats.rows]
        output.print_json({"rows": rows, "total": _figures(stats.total)})
    elif not stats.rows:
        output.say(t("stats.none") if sessions else output.explain(app.nothing_found()))
    else:
        from ccr.render import stats as report
        from ccr.render.style import Palette

        if sys.stdout.isatty():
            paint = Palette.for_stream(sys.stdout)
            output.print_lines(report.chart(stats, by, app.catalog().by_id, output.columns(), paint))
        else:
            output.print_lines(report.tab_separated(stats))
        sys.stdout.flush()
        output.say(report.note(stats))


def _figures(row: Row) -> dict[str, Any]:
    return {
        "tokens": row.tokens,
        "cost_usd": dollars(row.cost_usd),
        "priced_cost_usd": dollars(row.priced_cost),
        "unpriced_tokens": row.unpriced_tokens,
    }
