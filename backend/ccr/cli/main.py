"""The command tree. A command's module is imported only when it runs, and anything else goes to the picker."""

from importlib import import_module

import click

from ccr.cli.app import App
from ccr.cli.command import Command, translate_click
from ccr.errors import CcrError
from ccr.render import messages
from ccr.terminal import output
from ccr.terminal.caller import Caller

# Each command's module under `cli`, where it is the function `NAME_command`.
COMMANDS = {
    "resume": "opening",
    "reopen": "reopening",
    "list": "listing",
    "projects": "listing",
    "search": "searching",
    "blame": "blaming",
    "recap": "recap",
    "view": "reading",
    "tree": "reading",
    "copy": "exporting",
    "export": "exporting",
    "rename": "changing",
    "rm": "changing",
    "prune": "changing",
    "restore": "changing",
    "meaning": "meaning",
    "keep": "keeping",
    "pin": "archiving",
    "unpin": "archiving",
    "archive": "archiving",
    "mv": "carrying",
    "pack": "carrying",
    "unpack": "carrying",
    "accounts": "accounts",
    "ps": "processes",
    "stats": "stats",
    "web": "web",
    "mcp": "recall",
    "demo": "demo",
    "init": "init",
    "setup": "setup",
    "doctor": "doctor",
}
ALIASES = {"ls": "list", "s": "search", "v": "view", "cp": "copy"}
PICKER = ""


def command_named(name: str) -> Command:
    module = import_module(f"ccr.cli.{COMMANDS[name] if name else 'opening'}")
    command: Command = getattr(module, f"{name or 'pick'}_command")
    return command


class _Root(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return command_named(cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["help"] and all(_command_in(word) for word in args[1:2]):
            args = [*args[1:], "--help"]
        position = 0 if args and args[0][:1] != "-" else _after_options(args)
        if name := _command_in(args[position]) if position < len(args) else None:
            return super().parse_args(ctx, [name, *args[:position], *args[position + 1 :]])
        return super().parse_args(ctx, [PICKER, *args])


def _command_in(word: str) -> str | None:
    name = ALIASES.get(word, word)
    return name if name in COMMANDS else None


def _after_options(arguments: list[str]) -> int:
    """Where a command's name may stand, after options that it shares with the picker; else the end."""
    picker = command_named(PICKER)
    context = click.Context(picker, resilient_parsing=True, allow_interspersed_args=False)
    values, _, given = picker.make_parser(context).parse_args(arguments[:])
    rest = values["words"] if isinstance(values.get("words"), tuple) else ()
    position = len(arguments) - len(rest)
    if rest and "--" not in arguments[:position] and (name := _command_in(arguments[position])):
        shared = {flag for option in command_named(name).params for flag in option.opts}
        if all(option.opts[0] in shared for option in given if isinstance(option, click.Option)):
            return position
    return len(arguments)


ROOT = _Root(add_help_option=False)


def run(caller: Caller, arguments: list[str]) -> int:
    """Run a command line and return its exit status."""
    app = App(caller)
    try:
        translate_click()
        if arguments[:1] == ["--complete"]:
            from ccr.cli.completion import complete

            return complete(app, arguments[1:])
        with ROOT.make_context(caller.command_name, arguments, obj=app) as context:
            return int(ROOT.invoke(context) or 0)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        from ccr.render.text import clean

        output.say(f"{caller.command_name}: {clean(error.format_message())}")
        if isinstance(error, click.UsageError) and error.ctx:
            output.say(messages.t("help.try_help", command=error.ctx.command_path))
        return error.exit_code
    except CcrError as error:
        output.say(f"{caller.command_name}: {output.explain(error)}")
        return error.exit_status
    except BrokenPipeError:
        raise
    except (OSError, MemoryError) as error:
        failure = CcrError("help.system_error" if isinstance(error, OSError) else "help.no_memory", reason=error)
        output.say(f"{caller.command_name}: {output.explain(failure)}")
        return 1
    finally:
        app.close()
