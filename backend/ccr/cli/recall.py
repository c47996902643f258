"""`mcp`, and its tools as commands."""

from typing import TYPE_CHECKING, Any

import click

from ccr.cli.app import App, complete_date, session_argument
from ccr.cli.command import Group, command
from ccr.errors import CcrError
from ccr.render import messages
from ccr.terminal import output

if TYPE_CHECKING:
    from ccr.recall.tools import Tools

_page = click.option("--page", metavar="N", type=click.IntRange(min=1), default=1, help="recall.help_page")
_here = click.option("--here", "here_only", is_flag=True, help="help.here")


def _tools(app: App, all_accounts: bool) -> Tools:
    from ccr.recall.tools import Tools

    messages.set_language("en")  # The tools' descriptions refer to the English labels.
    return Tools(app.with_every_agent().catalog, all_accounts)


@command("recall.help", Group, invoke_without_command=True)
@click.option("--all-accounts", is_flag=True, help="recall.help_all_accounts")
@click.pass_context
def mcp_command(context: click.Context, /, all_accounts: bool) -> None:
    if not context.invoked_subcommand:
        from ccr.recall.server import serve

        serve(_tools(context.obj, all_accounts))


def _answer(**arguments: Any) -> None:
    context = click.get_current_context()
    assert context.parent and context.command.name
    tools = _tools(context.obj, context.parent.params["all_accounts"])
    try:
        output.print_lines([getattr(tools, context.command.name)(**arguments)])
    except CcrError as error:
        output.say(tools.explain(error))
        context.exit(error.exit_status)


@command("recall.help_search")
@click.argument("words", metavar="QUERY…", nargs=-1, required=True)
@_here
@_page
def search_command(words: tuple[str, ...], **options: Any) -> None:
    _answer(query=" ".join(words), **options)


@command("recall.help_read")
@session_argument("session", required=True)
@click.option("-r", "--turns", metavar="RANGE", default="1-", help="reader.help_range")
@click.option("--tools", is_flag=True, help="reader.help_tools")
@_page
def read_command(**options: Any) -> None:
    _answer(**options)


@command("recall.help_blame")
@click.argument("target", type=click.Path(readable=False))
@_page
def blame_command(**options: Any) -> None:
    _answer(**options)


@command("recall.help_recap")
@click.argument("period", default="", shell_complete=complete_date)
@_here
@_page
def recap_command(**options: Any) -> None:
    _answer(**options)


assert isinstance(mcp_command, Group)
for _tool in (search_command, read_command, blame_command, recap_command):
    mcp_command.add_command(_tool)
