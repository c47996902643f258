"""Click's commands, with help texts that are catalogue keys, so that `--lang` can stand anywhere on the line."""

import gettext
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import click

from ccr.errors import MisuseError
from ccr.render import messages
from ccr.render.messages import t


def _set_language(context: click.Context, parameter: click.Parameter, value: str | None) -> None:
    if value is not None and not context.resilient_parsing:
        if value not in messages.LANGUAGES:
            raise MisuseError("help.bad_language", value=value)
        messages.set_language(value)


class Command(click.Command):
    def __init__(self, name: str, **settings: Any) -> None:
        super().__init__(name, add_help_option=False, **settings)
        self.help_key = self.help or ""
        click.option(
            *("-l", "--lang"),
            metavar="[en|zh]",
            is_eager=True,
            expose_value=False,
            callback=_set_language,
            shell_complete=lambda context, parameter, typed: [n for n in messages.LANGUAGES if n.startswith(typed)],
            help="resume.help_lang",
            hidden=self.name != "pick",
        )(self)
        click.help_option("-h", "--help", is_eager=False, help="help.help")(self)
        self._help_keys = {option: option.help for option in self.params if isinstance(option, click.Option)}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args[:])
        except click.NoSuchOption:
            # The parser gave up before any option's callback ran. Say so in the language that was asked for.
            for flag, value in pairwise(" ".join(args).replace("=", " ").split()):
                if flag in ("-l", "--lang") and value in messages.LANGUAGES:
                    messages.set_language(value)
            return super().parse_args(ctx, args)

    @property
    def summary(self) -> str:
        return t(self.help_key).partition("\n")[0]

    def translate(self) -> None:
        self.help = t(self.help_key)
        for option, key in self._help_keys.items():
            option.help = key and t(key)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.translate()
        super().format_help(ctx, formatter)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        if incomplete.startswith("-"):
            self.translate()
        return super().shell_complete(ctx, incomplete)


class Group(Command, click.Group):
    def translate(self) -> None:
        super().translate()
        for subcommand in self.commands.values():
            if isinstance(subcommand, Command):
                subcommand.short_help = subcommand.summary


def command(help: str, cls: type[Command] = Command, **settings: Any) -> Callable[[Callable[..., Any]], Command]:
    return click.command(cls=cls, help=help, **settings)


def translate_click() -> None:
    """Click sends its own words through gettext. Answering from the catalogue also saves a search of the disk."""

    def translated(message: str, otherwise: str) -> str:
        if messages.language() == "en":
            return otherwise
        from ccr.render.messages.click_words import MESSAGES

        return next((messages.in_language(pair) for pair in MESSAGES.values() if pair[0] == message), otherwise)

    gettext.dgettext = lambda domain, message: translated(message, message)
    gettext.dngettext = lambda domain, msgid1, msgid2, n: translated(msgid1, msgid1 if n == 1 else msgid2)
