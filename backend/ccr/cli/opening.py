"""The picker's command line, and `resume`."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ccr import __version__
from ccr.catalog import finding, selection
from ccr.catalog.selection import Scope
from ccr.cli.app import App, complete_session, scope_from, scope_options, session_argument, sort_option, with_options
from ccr.cli.command import Command, command
from ccr.errors import CcrError, MisuseError
from ccr.model import Session
from ccr.render import messages
from ccr.render.messages import t

if TYPE_CHECKING:
    from ccr.catalog.resuming import Intent


def _complete_receiver(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from ccr.catalog.handing_over import receivers

    return [name for name in receivers() if name.startswith(typed)]


def launch_options[F: Callable[..., Any]](command: F) -> F:
    folder = click.Path(exists=True, file_okay=False, readable=False)
    options = (
        click.option("--last", is_flag=True, help="resume.help_last"),
        click.option("-n", "--nth", metavar="N", type=click.IntRange(min=1), help="resume.help_nth"),
        click.option("--fork", is_flag=True, help="resume.help_fork"),
        click.option("--remote", is_flag=True, help="resume.help_remote"),
        click.option("--print", "only_print", is_flag=True, help="resume.help_print"),
        click.option("--copy", is_flag=True, help="resume.help_copy"),
        click.option("--yolo", is_flag=True, help="resume.help_yolo"),
        click.option("--in", "folder", metavar="DIR", type=folder, help="resume.help_in"),
        click.option("--cd", is_flag=True, help="resume.help_cd"),
        click.option("--new", is_flag=True, help="resume.help_new"),
        click.option(
            "--with", "receiver", metavar="AGENT", shell_complete=_complete_receiver, help="handover.help_with"
        ),
    )
    return with_options(command, options)


def _intent(app: App, options: dict[str, Any]) -> Intent:
    from ccr.catalog.resuming import Intent
    from ccr.sources.agent import Launch

    _at_most_one(
        {"--cd": options["cd"], "--new": options["new"], "--fork/--remote": options["fork"] or options["remote"]}
    )
    is_handover = options["receiver"] is not None
    if is_handover:
        from ccr.catalog.handing_over import receiver

        _at_most_one({"--with": True, **{f"--{name}": options[name] for name in ("cd", "new", "fork")}})
        receiver(options["receiver"])  # to refuse before the picker opens
    return Intent(
        "cd" if options["cd"] else "new" if options["new"] else "hand_over" if is_handover else "resume",
        Launch(options["fork"], options["remote"], options["yolo"]),
        options["only_print"] or options["copy"],
        options["copy"],
        app.agent_arguments,
        options["folder"] and os.path.abspath(options["folder"]),
        receiver=options["receiver"] or "",
    )


def _scope(options: dict[str, Any]) -> Scope:
    return scope_from(options["here"], options["project"], options["hidden"], options["expired"])


def _at_most_one(given: dict[str, object]) -> None:
    if len(names := [name for name, value in given.items() if value]) > 1:
        raise MisuseError("resume.only_one", choices=", ".join(names))


class _Launching(Command):
    """Keeps what follows `--` for the agent."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        app: App = ctx.obj
        if app.caller.reply:
            import signal

            # Ctrl-Z would end the shell function, and nobody would be left to take the reply.
            signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        if "--" in args:
            args, app.agent_arguments = args[: args.index("--")], args[args.index("--") + 1 :]
        return super().parse_args(ctx, args)


def _open(app: App, session: Session, intent: Intent) -> None:
    from ccr.terminal.resume import open_session

    open_session(app.catalog, session, intent, app.caller)


@command("resume.help_resume", _Launching)
@session_argument(metavar="[SESSION] [-- AGENT_ARGS…]")
@launch_options
@scope_options
@click.pass_obj
def resume_command(app: App, /, reference: str | None, **options: Any) -> None:
    from ccr.terminal.handoff import take_armed

    _at_most_one({"SESSION": reference, "--last": options["last"], "--nth": options["nth"]})
    options["yolo"] |= take_armed(app.caller, reference)
    intent = _intent(app, options)
    _open(
        app,
        finding.numbered(app.catalog, options["nth"]) if options["nth"] else app.find(reference, _scope(options)),
        intent,
    )


class _Picking(_Launching):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from ccr.cli.main import ALIASES, COMMANDS, command_named

        aliases = {name: alias for alias, name in ALIASES.items()}
        with formatter.section(t("resume.commands")):
            formatter.write_dl(
                [(f"{n}, {aliases[n]}" if n in aliases else n, command_named(n).summary) for n in COMMANDS]
            )


@command("resume.help_pick", _Picking)
@click.argument(
    "words", metavar="[DIR | SESSION_ID | WORDS…] [-- AGENT_ARGS…]", nargs=-1, shell_complete=complete_session
)
@scope_options
@sort_option
@launch_options
@click.option("--json", "as_json", is_flag=True, help="resume.help_json")
@click.version_option(__version__, message="ccr %(version)s", help="resume.help_version")
@click.pass_obj
def pick_command(app: App, /, words: tuple[str, ...], sort: str, as_json: bool, **options: Any) -> int | None:
    scope = _scope(options)
    session = finding.by_id_or_prefix(app.catalog, words[0]) if len(words) == 1 else None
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
        session = finding.numbered(app.catalog, options["nth"])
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
    try:
        return open_picker(app.caller, State(scope, sort, intent, one_line(query), messages.chosen_language()))
    except CcrError as error:
        if error.key == "picker.no_terminal" and words:
            _suggest_command(words[0])
        raise


def _suggest_command(word: str) -> None:
    from difflib import get_close_matches

    from ccr.cli.main import COMMANDS

    for name in get_close_matches(word, COMMANDS, n=1, cutoff=0.7):
        raise MisuseError("help.did_you_mean", word=word, command=name)


def _folder_named(app: App, word: str, is_alone: bool) -> str | None:
    path = os.path.expanduser(word)
    is_written_as_path = word in (".", "..", "~") or "/" in word
    if is_written_as_path and os.path.isdir(path):
        return os.path.abspath(path)
    might_hold_sessions = is_written_as_path or (is_alone and os.path.isdir(path))
    return (
        os.path.abspath(path)
        if might_hold_sessions and selection.in_folder(app.catalog.ready().sessions, path)
        else None
    )


def _matching(app: App, scope: Scope, sort: str, query: str) -> list[Session]:
    """Without the picker, a query's words must be in the title, folder or branch; `/` searches inside as usual."""
    sessions = app.catalog.select(scope, sort)
    if query.startswith("/"):
        from ccr.search.query import parse

        return app.catalog.search(parse(query[1:]), sessions).sessions
    words = query.casefold().split()
    return [s for s in sessions if all(word in f"{s.title} {s.cwd} {s.branch or ''}".casefold() for word in words)]
