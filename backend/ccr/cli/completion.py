"""Tab completion, from the command tree: `ccr-backend --complete WORD… TYPED`.

Each line is a value, then a tab and a description except in bash. `:directory` and `:file` ask the shell for paths.
"""

import click
from click.shell_completion import CompletionItem, ShellComplete

from ccr.cli import main
from ccr.cli.app import App
from ccr.config import DEFAULT_ACCOUNT
from ccr.terminal import output

_SESSIONS_BESIDE_COMMANDS = 10
_SESSIONS = 200


def complete(app: App, words: list[str]) -> int:
    *before, typed = words or [""]
    if before[-1:] == ["="]:  # bash splits a word there
        before.pop()
    elif typed == "=":
        typed = ""
    if "--" in before:
        return 0
    items = ShellComplete(main.ROOT, {"obj": app}, app.caller.command_name, "").get_completions(before, typed)
    is_described = app.caller.shell != "bash"
    if typed.startswith("--") and "=" in typed:
        option = typed.partition("=")[0]
        items = [CompletionItem(f"{option}={item.value}") for item in items if item.type == "plain"]
    if not before and not typed.startswith("-"):
        names = [name for name in main.COMMANDS if name.startswith(typed)]
        commands = [
            CompletionItem(name, help=main.command_named(name).summary if is_described else None) for name in names
        ]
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
    """Newest first, as the index has them. Hidden sessions come up once something is typed."""
    app: App = context.obj
    catalog, (account, colon, prefix) = app.catalog, typed.rpartition(":")
    if not typed.isprintable():
        return []
    if not catalog.as_indexed(catalog.stores, 1, "", hidden=True):
        catalog.ready()
    stores = [store for store in catalog.stores if account in ("", store.account.name or DEFAULT_ACCOUNT)]
    found = catalog.as_indexed(stores, _SESSIONS, prefix, hidden=bool(prefix))
    titles = {account + colon + s.id: s.title for s in found if s.id.startswith(prefix) and s.id.isprintable()}
    if app.caller.shell == "bash":
        return list(map(CompletionItem, titles))

    from ccr.render.text import cut, one_line

    return [CompletionItem(id, help=cut(one_line(title[:200]), 60)) for id, title in titles.items()]
