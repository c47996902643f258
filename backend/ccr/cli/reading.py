"""`view`, `tree`, `copy` and `export`."""

import os
import stat
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ccr import paths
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
_FORMATS = ("md", "json", "html")
_TRANSCRIPT_SUFFIXES = (".jsonl", ".jsonl.zst")
_POSITIVE = click.IntRange(min=1)


def _turn_options[F: Callable[..., Any]](command: F) -> F:
    """Pass what these give to `_excerpt`."""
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


def _excerpt(
    app: App, reference: str | None, options: dict[str, Any], last_by_default: int | None = None
) -> tuple[Session, Excerpt, Detail, Masker | None]:
    from ccr import turns
    from ccr.catalog import ending
    from ccr.render.steps import Detail

    if _selections(options) > 1:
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


def _selections(options: dict[str, Any]) -> int:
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
@_turn_options
@click.option("-f", "--find", metavar="QUERY", help="reader.help_find")
@click.option("--raw", is_flag=True, help="reader.help_raw")
@mask_option
@json_option
@click.pass_obj
def view_command(
    app: App, /, reference: str | None, find: str | None, raw: bool, as_json: bool, **options: Any
) -> None:
    if find is not None:
        if _selections(options) or options["branch"]:
            raise MisuseError("reader.one_selection")
        if _open_at_match(app, reference, find, options, is_paged=not (raw or as_json) and sys.stdout.isatty()):
            return
    session, excerpt, detail, mask = _excerpt(app, reference, options, _TURNS_VIEWED)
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


@command("reader.help_copy")
@session_argument()
@_turn_options
@click.pass_obj
def copy_command(app: App, /, reference: str | None, **options: Any) -> None:
    from ccr.render.export import turns_as_markdown
    from ccr.render.text import clean
    from ccr.terminal import clipboard

    wants_turns = _selections(options) or any(options[name] for name in ("tools", "timestamps", "compact_summaries"))
    session, excerpt, detail, _ = _excerpt(app, reference, options, 1 if wants_turns else None)
    if wants_turns:
        content = turns_as_markdown(session, excerpt, detail)
        done = t("reader.copied_turns", count=len(excerpt.turns), size=len(content))
    else:
        content = clean(next(filter(None, (turn.reply for turn in reversed(excerpt.turns))), ""))
        done = t("reader.copied_reply", size=len(content))
    if not content:
        raise CcrError("reader.nothing_to_copy", id=session.id)
    if not clipboard.copy(content):
        raise CcrError("reader.no_clipboard", id=session.id)
    output.say(done)


@command("reader.help_export")
@session_argument()
@click.option("-f", "--format", "kind", type=click.Choice(_FORMATS), help="reader.help_format")
@click.option("-o", "--output", "target", metavar="FILE", type=click.Path(readable=False), help="reader.help_output")
@click.option("--no-mask", is_flag=True, help="reader.help_no_mask")
@_turn_options
@click.pass_obj
def export_command(app: App, /, reference: str | None, kind: str | None, target: str | None, **options: Any) -> None:
    from ccr.render import export
    from ccr.render.session_json import encode
    from ccr.render.text import one_line

    options["mask"] = not options["no_mask"]
    if options["mask"] and sys.stderr.isatty() and not os.path.isdir(paths.secret_rules_dir()):
        output.say(t("reader.first_mask"))
    session, excerpt, detail, mask = _excerpt(app, reference, options)
    kind = kind or os.path.splitext(target or "")[1][1:].lower()
    if kind == "json":
        document = encode(
            export.as_json(session, app.catalog.details(session), excerpt, detail, mask), for_terminal=True
        )
    elif kind in ("html", "htm"):
        from ccr.render.page import as_html

        document = as_html(session, excerpt, detail).encode()
    else:
        document = export.as_markdown(session, excerpt, detail).encode()
    if mask and mask.count:
        output.say(t("reader.masked", count=mask.count))
    if target is None or target == "-":
        sys.stdout.buffer.write(document)
        return
    target = os.path.expanduser(target)
    if _belongs_to_an_agent(app, target):
        raise CcrError("reader.not_over_transcript", path=target)
    _write_private(target, document)
    output.say(t("reader.exported", count=len(excerpt.turns), path=one_line(target)))


def _belongs_to_an_agent(app: App, target: str) -> bool:
    """Whether it is a transcript under any name, is named like one, or is another file in an agent's store."""
    real = os.path.realpath(target)
    if any(name.lower().endswith(_TRANSCRIPT_SUFFIXES) for name in (target, real)):
        return True
    if not os.path.isfile(real):
        return False
    if any(paths.is_within(real, os.path.realpath(store.root)) for store in app.catalog.include_every_store()):
        return True
    transcripts = {session.path for session in app.catalog.ready().sessions}
    return any(os.path.exists(path) and os.path.samefile(path, real) for path in transcripts)


def _write_private(target: str, document: bytes) -> None:
    try:
        with open(target, "wb", opener=paths.open_private) as file:
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                os.fchmod(file.fileno(), 0o600)
            file.write(document)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CcrError("reader.cannot_write", path=target, reason=error.strerror or error) from error
