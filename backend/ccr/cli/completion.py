"""Tab completion, from the command tree: `ccr-backend --complete WORD… TYPED`.

Each line is a value, then a tab and a description except in bash. `:directory` and `:file` ask the shell for paths.
"""

import click
from click.shell_completion import CompletionItem, ShellComplete

from ccr.catalog.selection import Scope
from ccr.cli import main
from ccr.cli.app import App
from ccr.terminal import output

_SESSIONS_BESIDE_COMMANDS = 10
_SESSIONS = 200
_MAY_START_AN_ID = frozenset("0123456789abcdef-")


def complete(app: App, words: list[str]) -> int:
    *before, typed = words or [""]
    if before[-1:] == ["="]:  # bash splits a word there
        before.pop()
    elif typed == "=":
        typed = ""
    if "--" in before:
        return 0
    name, arguments = main.split_command(before)
    command = main.command_named(name)
    settings = {"obj": app, "help_option_names": main.HELP_OPTIONS}
    items = ShellComplete(command, settings, app.caller.command_name, "").get_completions(arguments, typed)
    is_described = app.caller.shell != "bash"
    if typed.startswith("--") and "=" in typed:
        option = typed.partition("=")[0]
        items = [CompletionItem(f"{option}={item.value}") for item in items if item.type == "plain"]
    if not before and not typed.startswith("-"):
        names = [name for name in main.COMMANDS if name.startswith(typed)]
        commands = [CompletionItem(name, help=main.summary_of(name) if is_described else None) for name in names]
        items = commands + (items if typed else items[:_SESSIONS_BESIDE_COMMANDS])
        if typed.startswith((".", "~")) or "/" in typed or not items:
            items.append(CompletionItem("", type="dir"))
    output.print_lines(_line(item, is_described) for item in items)
    return 0


def _line(item: CompletionItem, is_described: bool) -> str:
    if item.type != "plain":
        return ":directory" if item.type == "dir" else ":file"
    return f"{item.value}\t{item.help}" if is_described and item.help else str(item.value)


def sessions(context: click.Context, typed: str) -> list[CompletionItem]:
    """Newest first. Hidden sessions come up once something is typed."""
    if not _MAY_START_AN_ID.issuperset(typed):
        return []
    app: App = context.obj
    found = [session for session in app.sessions(Scope(hidden=bool(typed))) if session.id.startswith(typed)]
    if app.caller.shell == "bash":
        return [CompletionItem(session.id) for session in found[:_SESSIONS]]

    from ccr.render.text import cut, one_line

    return [CompletionItem(session.id, help=cut(one_line(session.title[:200]), 60)) for session in found[:_SESSIONS]]
