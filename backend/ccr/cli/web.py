"""`web`."""

import click

from ccr.cli.app import App
from ccr.cli.command import command


@command("web.help")
@click.option("--port", type=click.IntRange(0, 65535), default=5959, envvar="PORT", metavar="N", help="web.help_port")
@click.option("--no-open", is_flag=True, help="web.help_no_open")
@click.pass_obj
def web_command(app: App, /, port: int, no_open: bool) -> None:
    from ccr.web.server import serve

    serve(app.caller, port, open_browser=not no_open)
