"""`blame`."""

import os
import re
import sys
from typing import TYPE_CHECKING

import click

from ccr.cli.app import App, json_option, mask_option
from ccr.cli.command import command
from ccr.errors import CcrError, MisuseError
from ccr.render.messages import t
from ccr.terminal import output

if TYPE_CHECKING:
    from ccr.catalog.blaming import Author, Blame

_SESSIONS_ON_TERMINAL = 5


@command("blame.help")
@click.argument("target", metavar="FILE[:LINE[-LINE]] | COMMIT | PR_URL", type=click.Path(readable=False))
@click.option("--view", is_flag=True, help="blame.help_view")
@click.option("--resume", is_flag=True, help="blame.help_resume")
@mask_option
@json_option
@click.pass_obj
def blame_command(app: App, /, target: str, view: bool, resume: bool, mask: bool, as_json: bool) -> None:
    from ccr.catalog.blaming import blame

    if view + resume + as_json > 1:
        raise MisuseError("resume.only_one", choices="--view, --resume, --json")
    catalog = app.with_every_agent().catalog
    try:
        found = blame(catalog, target, lambda: catalog.ready().sessions, os.getcwd())
    except FileNotFoundError as error:
        raise CcrError("sessions.here_is_gone") from error
    app.say_what_is_missing()
    if as_json:
        from ccr.render.blame import author_json

        output.print_json([author_json(catalog, author, mask) for author in found.authors])
    if not found.authors:
        raise CcrError("blame.no_author", target=target)
    if view or resume:
        _open(app, found.authors[0], resume, mask)
    elif not as_json:
        _print(app, found, mask)
        _offer(app, found, mask)


def _print(app: App, found: Blame, mask: bool) -> None:
    from ccr.render.blame import report
    from ccr.render.style import Palette

    is_terminal = sys.stdout.isatty()
    columns, limit = (min(output.columns(), 120), _SESSIONS_ON_TERMINAL) if is_terminal else (200, None)
    output.print_lines(report(app.catalog, found, columns, Palette.for_stream(sys.stdout), mask, limit))
    sys.stdout.flush()


def _offer(app: App, found: Blame, mask: bool) -> None:
    from ccr.terminal import questions

    while sys.stdout.isatty() and questions.can_ask():
        answer = questions.ask("\n" + t("blame.question_one" if len(found.authors) == 1 else "blame.question"))
        if not answer or answer in ("q", "n"):
            return
        choice = re.fullmatch(r"([vr]?) ?([1-9][0-9]{0,5})?", answer.lower())
        if choice and int(choice[2] or 1) <= len(found.authors):
            _open(app, found.authors[int(choice[2] or 1) - 1], choice[1] == "r", mask)
            if choice[1] == "r":
                return


def _open(app: App, author: Author, resume: bool, mask: bool) -> None:
    if resume:
        from ccr.catalog.resuming import Intent
        from ccr.terminal.resume import open_session

        open_session(app.catalog, author.session, Intent(), app.caller)
    else:
        from ccr.terminal import reader

        reader.show_evidence(app.catalog, author.session, author.evidence[0], mask)
