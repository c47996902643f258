"""The picker's command line, and `resume`."""

import os
import re
from typing import TYPE_CHECKING, Any

import click

from ccr import __version__
from ccr.catalog import selection
from ccr.catalog.selection import SAFE_PREFIX, Scope
from ccr.cli.app import App, F, complete_session, scope_from, scope_options, session_argument, sort_option, with_options
from ccr.errors import CcrError, MisuseError
from ccr.model import Session
from ccr.render import messages
from ccr.render.messages import t

if TYPE_CHECKING:
    from ccr.terminal.resume import Intent


def launch_options(command: F) -> F:
    folder = click.Path(exists=True, file_okay=False, readable=False)
    options = (
        click.option("--last", is_flag=True, help=t("resume.help_last")),
        click.option("-n", "--nth", metavar="N", type=click.IntRange(min=1), help=t("resume.help_nth")),
        click.option("--fork", is_flag=True, help=t("resume.help_fork")),
        click.option("--remote", is_flag=True, help=t("resume.help_remote")),
        click.option("--print", "only_print", is_flag=True, help=t("resume.help_print")),
        click.option("--copy", is_flag=True, help=t("resume.help_copy")),
        click.option("--yolo", is_flag=True, help=t("resume.help_yolo")),
        click.option("--in", "folder", metavar="DIR", type=folder, help=t("resume.help_in")),
        click.option("--cd", is_flag=True, help=t("resume.help_cd")),
        click.option("--new", is_flag=True, help=t("resume.help_new")),
    )
    return with_options(command, options)


def _intent(app: App, options: dict[str, Any]) -> "Intent":
    from ccr.sources.base import Launch
    from ccr.terminal.resume import Intent

    _at_most_one(
        {"--cd": options["cd"], "--new": options["new"], "--fork/--remote": options["fork"] or options["remote"]}
    )
    return Intent(
        "cd" if options["cd"] else "new" if options["new"] else "resume",
        Launch(options["fork"], options["remote"], options["yolo"]),
        options["only_print"] or options["copy"],
        options["copy"],
        options["folder"] and os.path.abspath(options["folder"]),
        app.agent_arguments,
    )


def _scope(options: dict[str, Any]) -> Scope:
    return scope_from(options["here"], options["project"], options["hidden"], options["expired"])


def _at_most_one(given: dict[str, object]) -> None:
    if len(names := [name for name, value in given.items() if value]) > 1:
        raise MisuseError("resume.only_one", choices=", ".join(names))


def _numbered(app: App, number: int) -> Session:
    for expired in (False, True):
        for session in app.catalog(expired).sessions:
            if session.number == number:
                return session
    raise CcrError("sessions.no_nth", number=number)


def _open(app: App, session: Session, intent: "Intent") -> None:
    from ccr.terminal.resume import open_session

    open_session(app.catalog(), session, intent, app.caller)


@click.command(help=t("resume.help_resume"), options_metavar="[OPTIONS]")
@session_argument(metavar="[SESSION] [-- AGENT_ARGS…]")
@launch_options
@scope_options
@click.pass_obj
def resume_command(app: App, /, reference: str | None, **options: Any) -> None:
    from ccr.terminal.handoff import take_armed

    _at_most_one({"SESSION": reference, "--last": options["last"], "--nth": options["nth"]})
    options["yolo"] |= take_armed(app.caller, reference)
    intent = _intent(app, options)
    _open(app, _numbered(app, options["nth"]) if options["nth"] else app.find(reference, _scope(options)), intent)


class _RootCommand(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from ccr.cli.main import ALIASES, COMMANDS, summary_of

        aliases = {name: alias for alias, name in ALIASES.items()}
        with formatter.section(t("resume.commands")):
            formatter.write_dl([(f"{n}, {aliases[n]}" if n in aliases else n, summary_of(n)) for n in COMMANDS])


@click.command(cls=_RootCommand, help=t("resume.help_pick"))
@click.argument(
    "words", metavar="[DIR | SESSION_ID | WORDS…] [-- AGENT_ARGS…]", nargs=-1, shell_complete=complete_session
)
@scope_options
@sort_option
@launch_options
@click.option("--json", "as_json", is_flag=True, help=t("resume.help_json"))
# `main.take_language` has removed this one already; it is here for the help and for completion.
@click.option("-l", "--lang", type=click.Choice(messages.LANGUAGES), expose_value=False, help=t("resume.help_lang"))
@click.version_option(__version__, message="ccr %(version)s", help=t("resume.help_version"))
@click.pass_obj
def pick_command(app: App, /, words: tuple[str, ...], sort: str, as_json: bool, **options: Any) -> int | None:
    scope = _scope(options)
    session = _session_named(app, words[0]) if len(words) == 1 else None
    if words and not session and (folder := _folder_named(app, words[0], is_alone=len(words) == 1)):
        scope.folder, words = folder, words[1:]
    query = "" if session else " ".join(words)
    if as_json:
        from ccr.cli.listing import print_sessions_json

        print_sessions_json(app, [session] if session else _matching(app, scope, sort, query))
        return None

    _at_most_one({"SESSION_ID": session, "--last": options["last"], "--nth": options["nth"]})
    _at_most_one({"WORDS": query, "--nth": options["nth"]})
    intent = _intent(app, options)
    if options["nth"]:
        session = _numbered(app, options["nth"])
    elif options["last"] and query:
        session = max(_matching(app, scope, sort, query), key=lambda found: found.last_active, default=None)
        if session is None:
            raise CcrError("sessions.no_match", reference=query)
    elif options["last"]:
        session = app.find(None, scope)
    if session:
        _open(app, session, intent)
        return None

    from ccr.picker.start import open_picker
    from ccr.picker.state import State
    from ccr.render.text import one_line

    app.close()
    return open_picker(app.caller, State(scope, sort, intent, one_line(query), messages.chosen_language()))


def _session_named(app: App, word: str) -> Session | None:
    """A prefix that several ids share stays a query, so that the picker shows them all."""
    if len(word) < SAFE_PREFIX or not re.fullmatch("[0-9a-fA-F-]+", word):
        return None
    found = selection.with_id_prefix(app.catalog().sessions, word)
    found = found or selection.with_id_prefix(app.catalog(expired=True).sessions, word)
    if not found and len(word) == 36:
        raise CcrError("sessions.no_match", reference=word)
    return found[0] if len(found) == 1 else None


def _folder_named(app: App, word: str, is_alone: bool) -> str | None:
    path = os.path.expanduser(word)
    is_written_as_path = word in (".", "..", "~") or "/" in word
    if is_written_as_path and os.path.isdir(path):
        return os.path.abspath(path)
    might_hold_sessions = is_written_as_path or (is_alone and os.path.isdir(path))
    return os.path.abspath(path) if might_hold_sessions and selection.in_folder(app.catalog().sessions, path) else None


def _matching(app: App, scope: Scope, sort: str, query: str) -> list[Session]:
    """Without the picker, a query's words must be in the title, folder or branch; `/` searches inside as usual."""
    sessions = app.sessions(scope, sort)
    if query.startswith("/"):
        from ccr.search.query import parse

        return app.catalog().search(parse(query[1:]), sessions).sessions
    words = query.casefold().split()
    return [s for s in sessions if all(word in f"{s.title} {s.cwd} {s.branch or ''}".casefold() for word in words)]
