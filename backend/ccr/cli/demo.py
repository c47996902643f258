"""`demo`."""

import click

from ccr.cli.app import App
from ccr.cli.command import command
from ccr.errors import MisuseError

# These reach outside a home folder: they download, open terminals, or are meant for the real shell.
_NOT_IN_DEMO = ("demo", "doctor", "init", "reopen", "setup", "web")


@command("demo.help", context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", metavar="[ARGS]...", nargs=-1, type=click.UNPROCESSED)
@click.pass_obj
def demo_command(app: App, /, arguments: tuple[str, ...]) -> int:
    from ccr.demo import sandbox

    if arguments and arguments[0] in _NOT_IN_DEMO:
        raise MisuseError("demo.not_in_demo", command=arguments[0])
    return sandbox.run(app.caller, list(arguments))
