"""`search`."""

import sys
from collections.abc import Callable, Generator
from contextlib import closing
from operator import add
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from ccr.cli.app import App, json_option, mask_option, scope_from, scope_options
from ccr.cli.command import command
from ccr.errors import CcrError, MisuseError
from ccr.model import Session
from ccr.render.messages import t
from ccr.terminal import output

if TYPE_CHECKING:
    from ccr.search.results import Results

_SESSIONS_ON_TERMINAL = 20
_PASSAGES, _PASSAGES_IN_JSON = 3, 5


@command("search.help")
@click.argument("words", metavar="QUERY…", nargs=-1, required=True)
@click.option("--exact", is_flag=True, help="search.help_exact")
@click.option("--deep", is_flag=True, help="search.help_deep")
@click.option("--regex", is_flag=True, help="search.help_regex")
@click.option("--limit", metavar="N", type=click.IntRange(min=1), help="search.help_limit")
@scope_options
@mask_option
@json_option
@click.pass_obj
def search_command(app: App, /, words: tuple[str, ...], limit: int | None, as_json: bool, **options: Any) -> None:
    from ccr.render.units import folder
    from ccr.search.query import from_arguments, parse

    ways = {name: options.pop(name) for name in ("regex", "deep", "exact")}
    query = parse(" ".join(words) if ways["regex"] else from_arguments(list(words)), **ways)
    if query.is_empty:
        raise MisuseError("search.empty")
    mask = options.pop("mask")
    scope = scope_from(**options)
    catalog = app.catalog
    results = catalog.search(query, catalog.select(scope))
    app.say_what_is_missing()
    if catalog.meaning.trouble:
        output.say(output.explain(catalog.meaning.trouble))
    if results.allowed_typo:
        output.say(t("search.typo"))
    for path in sorted(results.unsearched):
        output.say(t("search.unsearched", path=folder(path)))
    is_table = sys.stdout.isatty() and not as_json
    shown = results.first(limit or (_SESSIONS_ON_TERMINAL if is_table else None))
    if as_json:
        _print_json(app, results, shown, mask)
    elif shown:
        _print_results(app, results, shown, mask)
    if is_table and not limit and len(shown) < len(results.sessions):
        output.say(t("search.more", shown=len(shown), total=len(results.sessions)))
    if not shown:
        with closing(catalog.of_other_agents()) as others:
            if others.stores and (count := len(others.search(query, others.select(scope)).sessions)):
                raise CcrError("search.nothing_here", count=count)
        hidden = [] if scope.hidden else [s for s in app.catalog.select(replace(scope, hidden=True)) if s.hidden]
        if count := len(catalog.search(query, hidden).sessions):
            raise CcrError("search.only_hidden", count=count)
        raise CcrError("search.nothing_deep" if query.deep else "search.nothing")


def _each[T](
    results: Results, describe: Callable[[Session], T], sessions: list[Session], is_masked: bool
) -> Generator[T]:
    """Masking stays in this process, since its native library is not known to be safe across a fork."""
    return (describe(session) for session in sessions) if is_masked else results.each(describe, sessions)


def _print_json(app: App, results: Results, sessions: list[Session], is_masked: bool) -> None:
    from ccr.render.secrets import masked_json, masked_matches
    from ccr.render.session_json import matches_json

    def row(session: Session) -> dict[str, Any]:
        details = app.catalog.details(session)
        prompts = details.first_prompt, details.last_prompt
        matches, mask = (
            masked_matches(app.catalog, results, session, _PASSAGES_IN_JSON, prompts)
            if is_masked
            else (results.matches(session, _PASSAGES_IN_JSON), None)
        )
        return masked_json(session, details, mask) | matches_json(results, session, matches)

    with closing(_each(results, row, sessions, is_masked)) as rows:
        output.print_json_array(rows)


def _print_results(app: App, results: Results, sessions: list[Session], is_masked: bool) -> None:
    from ccr.cli.listing import numbered_rows, tab_separated
    from ccr.render.passages import lacking, passage_lines
    from ccr.render.style import Palette

    paint = Palette.for_stream(sys.stdout)
    is_terminal = sys.stdout.isatty()
    columns = output.columns() - 4 if is_terminal else 10_000

    def described(session: Session) -> tuple[Session, str]:
        if is_masked:
            from ccr.render.secrets import masked_matches, masked_session

            matches, mask = masked_matches(app.catalog, results, session, _PASSAGES)
            session = masked_session(session, mask)
        else:
            matches = results.matches(session, _PASSAGES)
        lines = passage_lines(matches, columns, paint) + lacking(results.missing.get(session.key), columns, paint)
        return session, "".join(f"\n    {line}" for line in lines) + "\n" * bool(lines)

    with closing(_each(results, described, sessions, is_masked)) as found:
        if is_terminal:
            shown, passages = zip(*found, strict=True)
            output.print_lines(map(add, numbered_rows(app, list(shown)), passages, strict=True))
        else:
            output.print_lines(tab_separated(session) + passages for session, passages in found)
