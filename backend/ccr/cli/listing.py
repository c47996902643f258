"""`list` and `projects`."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import click

from ccr.catalog import finding, projects
from ccr.cli.app import App, json_option, period_from, period_options, scope_from, scope_options, sort_option
from ccr.cli.command import command
from ccr.model import Session
from ccr.render.messages import t
from ccr.render.session_json import dollars, session_json, timestamp
from ccr.terminal import output

_ROWS_ON_TERMINAL = 20


@command("help.list")
@click.argument("count", metavar="[N]", type=click.IntRange(min=0), required=False)
@period_options
@scope_options
@sort_option
@json_option
@click.pass_obj
def list_command(
    app: App, /, count: int | None, since: str | None, until: str | None, sort: str, as_json: bool, **scope: Any
) -> None:
    period = period_from(since, until)
    sessions = in_scope = app.catalog.page(scope_from(**scope), sort, None if period else count or None)
    if period:
        from ccr.search.filters import in_use

        sessions = list(filter(in_use(period, in_scope, partial(app.catalog.totals, "key")), in_scope))
    app.say_what_is_missing()
    if as_json:
        print_sessions_json(app, sessions[:count])
    elif not sessions:
        output.say(t("sessions.none_then") if in_scope else output.explain(app.catalog.why_empty(scope_from(**scope))))
    elif sys.stdout.isatty():
        shown = sessions[: _ROWS_ON_TERMINAL if count is None else count]
        output.print_lines(numbered_rows(app, shown, sort))
        if count is None and len(shown) < len(sessions):
            output.say(t("sessions.list_more", shown=len(shown), total=len(sessions)))
    else:
        output.print_lines(map(tab_separated, sessions[:count]))


def print_sessions_json(app: App, sessions: list[Session]) -> None:
    output.print_json_array(session_json(*pair) for pair in app.catalog.with_details(sessions))


def numbered_rows(app: App, sessions: list[Session], sort: str = "time") -> Iterator[str]:
    from ccr.render import style
    from ccr.render.rows import Rows
    from ccr.render.text import one_line

    paint = style.Palette.for_stream(sys.stdout)
    digits = len(str(max((session.number for session in sessions), default=0)))
    enough = finding.id_length(sessions, app.catalog.sessions)
    ids = [one_line(session.id)[:enough] for session in sessions]
    id_length = max(map(len, ids), default=0)
    rows = Rows(
        sessions, output.columns() - digits - id_length - 3, paint, sort=sort, show_agent=len(app.catalog.agents) > 1
    )
    for session, id in zip(sessions, ids, strict=True):
        number = paint(f"{session.number:>{digits}}", style.BOLD)
        yield f"{number} {paint(id.ljust(id_length), style.DIM)} {rows.line(session)}".rstrip()


def tab_separated(session: Session) -> str:
    from ccr.render.text import one_line, path_line

    fields = (
        session.number,
        session.id,
        session.agent,
        timestamp(session.last_active),
        one_line(session.title),
        path_line(session.cwd),
        one_line(session.branch or ""),
        session.messages,
        session.size,
        "" if session.cost_usd is None else f"{session.cost_usd:.4f}",
    )
    return "\t".join(map(str, fields))


@command("help.projects")
@scope_options
@json_option
@click.pass_obj
def projects_command(app: App, /, as_json: bool, **scope: Any) -> None:
    folders = projects.folders(app.catalog.select(scope_from(**scope)))
    app.say_what_is_missing()
    if as_json:
        output.print_json([_project_json(folder) for folder in folders])
    elif folders:
        _print_projects(folders)
    else:
        output.say(output.explain(app.catalog.why_empty()))


def _project_json(project: projects.Folder) -> dict[str, object]:
    return {
        "cwd": project.path or None,
        "cwd_exists": project.exists,
        "sessions": project.sessions,
        "bytes": project.size,
        "tokens": project.spent.tokens,
        "cost_usd": dollars(project.spent.cost_usd),
        "last_active": timestamp(project.last_active),
    }


def _print_projects(folders: list[projects.Folder]) -> None:
    from ccr.render import style, units
    from ccr.render.table import Column, table

    rows = [
        (
            units.folder(project.path) + ("" if project.exists else " ✗"),
            str(project.sessions),
            units.size(project.size),
            units.tokens(project.spent.tokens.total),
            units.money(project.spent.priced_cost, project.spent.unpriced_tokens),
            units.age(project.last_active),
        )
        for project in folders
    ]
    if not sys.stdout.isatty():
        output.print_lines("\t".join(row) for row in rows)
        return
    columns = [Column(t("sessions.column_folder"), style=style.CYAN, keep_end=True)]
    columns += [Column(t(f"sessions.column_{n}"), True) for n in ("sessions", "size", "tokens", "cost", "last_used")]
    output.print_lines(table(columns, rows, output.columns(), style.Palette.for_stream(sys.stdout)))
    note = t("sessions.cost_note")
    if unpriced := sum(project.spent.unpriced_tokens for project in folders):
        note += " " + t("sessions.unpriced_note", tokens=units.tokens(unpriced))
    output.say(note)
