"""`view` and `tree`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ccr.cli.app import App, json_option, mask_option, session_argument, with_options
from ccr.cli.command import command
from ccr.errors import CcrError, MisuseError
from ccr.model import Session
from ccr.render.messages import t
from ccr.terminal import output

if TYPE_CHECKING:
    from ccr.masking import Masker
    from ccr.render.steps import Detail
    from ccr.turns import Excerpt

_TURNS_VIEWED = 5
_PIPE_WIDTH = 200
_POSITIVE = click.IntRange(min=1)


def turn_options[F: Callable[..., Any]](command: F) -> F:
    """Pass what these give to `chosen_excerpt`."""
    options: tuple[Callable[[F], F], ...] = (
        click.option("-n", "--last", metavar="N", type=_POSITIVE, help="reader.help_last"),
        click.option("-r", "--range", "span", metavar="RANGE", help="reader.help_range"),
        click.option("-a", "--all", "every", is_flag=True, help="reader.help_all"),
        click.option("--branch", metavar="N", type=_POSITIVE, help="reader.help_branch"),
        click.option("--no-stitch", is_flag=True, help="reader.help_no_stitch"),
        click.option("--compact-summaries", is_flag=True, help="reader.help_summaries"),
        click.option("--tools", is_flag=True, help="reader.help_tools"),
        click.option("--timestamps", is_flag=True, help="reader.help_timestamps"),
        click.option("--truncate", metavar="LEN", type=_POSITIVE, help="reader.help_truncate"),
    )
    return with_options(command, options)


def _find(app: App, reference: str | None) -> Session:
    session = app.find(reference)
    if session.skipped_lines:
        output.say(t("sessions.skipped_lines", count=session.skipped_lines))
    return session


def chosen_excerpt(
    app: App, reference: str | None, options: dict[str, Any], last_by_default: int | None = None
) -> tuple[Session, Excerpt, Detail, Masker | None]:
    from ccr import turns
    from ccr.catalog import ending
    from ccr.render.steps import Detail

    if selections(options) > 1:
        raise MisuseError("reader.one_selection")
    last = None if options["every"] else options["last"] or last_by_default
    span = (-last, -1) if last else turns.EVERY_TURN
    if options["span"] is not None:
        span = turns.parse_span(options["span"])
    session, extent = _find(app, reference), turns.Extent(span, options["branch"], not options["no_stitch"])
    excerpt = ending.read(app.catalog, session, extent, options["tools"])
    excerpt = excerpt or turns.choose(app.catalog.read(session, options["tools"]), extent)
    mask = None
    if options.get("mask"):
        from ccr.render import secrets

        details = app.catalog.details(session)
        prompts = details.first_prompt, details.last_prompt
        mask = secrets.mask_in_place(app.catalog, session, excerpt, options["tools"], prompts)
        session = secrets.masked_session(session, mask)
    if options["truncate"]:
        excerpt = turns.truncated(excerpt, options["truncate"])
    return session, excerpt, Detail(options["tools"], options["timestamps"], options["compact_summaries"]), mask


def selections(options: dict[str, Any]) -> int:
    return sum((options["last"] is not None, options["span"] is not None, options["every"]))


def _open_at_match(app: App, reference: str | None, query: str, options: dict[str, Any], is_paged: bool) -> bool:
    """Pages the whole conversation from its best passage, or else sets `options` to that passage's turn."""
    from ccr.catalog.reading import best_spot
    from ccr.render.steps import Detail
    from ccr.search.query import parse
    from ccr.terminal import reader

    session = app.find(reference)
    for is_deep in (False, True):
        results = app.catalog.search(parse(query, deep=is_deep), [session])
        spot = best_spot(results, session) if results.sessions else None
        if spot and not results.missing.get(session.key):
            break
    if not spot:
        raise CcrError("search.nothing_deep")
    if is_paged:
        reader.show(
            app.catalog, session, results, Detail(options["tools"], True, options["compact_summaries"]), options["mask"]
        )
    options.update(span=str(spot.turn), branch=spot.match.branch, tools=options["tools"] or spot.is_deep)
    return is_paged


@command("reader.help_view")
@session_argument()
@turn_options
@click.option("-f", "--find", metavar="QUERY", help="reader.help_find")
@click.option("--raw", is_flag=True, help="reader.help_raw")
@mask_option
@json_option
@click.pass_obj
def view_command(
    app: App, /, reference: str | None, find: str | None, raw: bool, as_json: bool, **options: Any
) -> None:
    if find is not None:
        if selections(options) or options["branch"]:
            raise MisuseError("reader.one_selection")
        if _open_at_match(app, reference, find, options, is_paged=not (raw or as_json) and sys.stdout.isatty()):
            return
    session, excerpt, detail, mask = chosen_excerpt(app, reference, options, _TURNS_VIEWED)
    if as_json:
        from ccr.render import export

        output.print_json(export.as_json(session, app.catalog.details(session), excerpt, detail, mask))
        return

    from ccr.render.marking import Marker
    from ccr.render.style import Palette
    from ccr.render.transcript import Transcript

    if raw or not sys.stdout.isatty():
        output.print_lines(Transcript(session, excerpt, detail, Marker(Palette(False)), None).lines())
    else:
        from ccr.terminal.pager import page

        page(
            list(Transcript(session, excerpt, detail, Marker(Palette.for_stream(sys.stdout)), output.columns()).lines())
        )


@command("reader.help_tree")
@session_argument()
@click.pass_obj
def tree_command(app: App, /, reference: str | None) -> None:
    from ccr.render import tree
    from ccr.render.style import Palette

    session = _find(app, reference)
    conversation = app.catalog.read(session)
    if sys.stdout.isatty():
        from ccr.terminal.pager import page

        page(list(tree.lines(session, conversation, output.columns(), Palette.for_stream(sys.stdout))))
    else:
        output.print_lines(tree.lines(session, conversation, _PIPE_WIDTH, Palette(False)))
