"""The command tree. A command's module is imported only when it runs, and anything else goes to the picker."""

import gettext
from importlib import import_module

import click

from ccr.cli.app import App
from ccr.errors import CcrError, MisuseError
from ccr.render import messages
from ccr.terminal import output
from ccr.terminal.caller import Caller

# Each command's module under `cli`, where it is the function `NAME_command`.
COMMANDS = {
    "resume": "opening",
    "list": "listing",
    "projects": "listing",
    "search": "searching",
    "view": "reading",
    "tree": "reading",
    "copy": "reading",
    "export": "reading",
    "rename": "changing",
    "rm": "changing",
    "prune": "changing",
    "restore": "changing",
    "keep": "keeping",
    "ps": "processes",
    "stats": "stats",
    "web": "web",
    "demo": "demo",
    "init": "init",
    "setup": "setup",
    "doctor": "doctor",
}
ALIASES = {"ls": "list", "s": "search", "v": "view", "cp": "copy"}
HELP_OPTIONS = ["-h", "--help"]
# With how many words each takes up.
_SHARED_OPTIONS = {"--here": 1, "--all": 1, "--expired": 1, "--json": 1, "-p": 2, "--project": 2, "-s": 2, "--sort": 2}
_STARTS_AGENT = (None, "resume")


def command_named(name: str | None) -> click.Command:
    """None names the picker."""
    module = import_module(f"ccr.cli.{COMMANDS[name] if name else 'opening'}")
    command: click.Command = getattr(module, f"{name or 'pick'}_command")
    return command


def summary_of(name: str) -> str:
    """The first paragraph of a command's help."""
    return (command_named(name).help or "").partition("\n")[0]


def split_command(arguments: list[str]) -> tuple[str | None, list[str]]:
    """The command and its arguments. The options that commands share may come before its name."""
    position = 0
    while position < len(arguments) and arguments[position] in _SHARED_OPTIONS:
        position += _SHARED_OPTIONS[arguments[position]]
    name = ALIASES.get(arguments[position], arguments[position]) if position < len(arguments) else None
    return (name, arguments[:position] + arguments[position + 1 :]) if name in COMMANDS else (None, arguments)


def take_language(arguments: list[str]) -> list[str]:
    """Apply and remove -l/--lang. It comes before Click, whose help texts are translated as they are defined."""
    rest: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            return [*rest, argument, *remaining]
        if argument in ("-l", "--lang") or argument.startswith("--lang=") or argument in ("-len", "-lzh"):
            value = argument.removeprefix("--lang").removeprefix("-l").removeprefix("=") or next(remaining, "")
            if value not in messages.LANGUAGES:
                raise MisuseError("help.bad_language", value=value)
            messages.set_language(value)
        else:
            rest.append(argument)
    return rest


def _translate_click() -> None:
    """Click sends its own words through gettext. Answering from the catalogue also saves a search of the disk."""

    def translated(message: str, otherwise: str) -> str:
        if messages.language() == "en":
            return otherwise
        from ccr.render.messages.click_words import MESSAGES

        return next((messages.in_language(pair) for pair in MESSAGES.values() if pair[0] == message), otherwise)

    gettext.dgettext = lambda domain, message: translated(message, message)
    gettext.dngettext = lambda domain, msgid1, msgid2, n: translated(msgid1, msgid1 if n == 1 else msgid2)


def run(caller: Caller, arguments: list[str]) -> int:
    """Run a command line and return its exit status."""
    app = App(caller)
    try:
        _translate_click()
        if arguments[:1] == ["--complete"]:
            from ccr.cli.completion import complete

            return complete(app, arguments[1:])
        name, arguments = split_command(take_language(arguments))
        if name in _STARTS_AGENT and caller.reply:
            import signal

            # Ctrl-Z would end the shell function, and nobody would be left to take the reply.
            signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        if name in _STARTS_AGENT and "--" in arguments:
            cut = arguments.index("--")
            arguments, app.agent_arguments = arguments[:cut], arguments[cut + 1 :]
        command = command_named(name)
        title = f"{caller.command_name} {name or ''}".strip()
        with command.make_context(title, arguments, obj=app, help_option_names=HELP_OPTIONS) as context:
            return int(command.invoke(context) or 0)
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
