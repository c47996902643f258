"""Everything that ccr says, in English and in 繁體中文.

The key "topic.name" is MESSAGES["name"] in the module `topic`: a pair of format strings, English first. A topic is
imported when it is first used. `{count:plural:session}` gives "1 session" or "2 sessions", and `{program}` is the
command's name.
"""

import os
from functools import cache
from importlib import import_module
from string import Formatter

LANGUAGES = ("en", "zh")
Messages = dict[str, tuple[str, str]]

_chosen: str | None = None
_program = "ccr"


def language() -> str:
    return _chosen or _of_environment()


@cache
def _of_environment() -> str:
    variables = ("CCR_LANG", "LC_ALL", "LC_MESSAGES", "LANG")
    setting = next(filter(None, map(os.environ.get, variables)), "")
    return "zh" if setting.lower().startswith("zh") else "en"


def chosen_language() -> str | None:
    """What --lang asked for, if anything."""
    return _chosen


def set_language(chosen: str | None) -> None:
    global _chosen
    _chosen = chosen


def set_program(name: str) -> None:
    global _program
    _program = name


class _Formatter(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        if format_spec.startswith("plural:"):
            singular, _, plural = format_spec.removeprefix("plural:").partition("|")
            return f"{value:,} {singular if value == 1 else plural or singular + 's'}"
        return format(value, format_spec)


def in_language(pair: tuple[str, str]) -> str:
    return pair[LANGUAGES.index(language())]


def t(key: str, /, **values: object) -> str:
    topic, _, name = key.partition(".")
    template, values = in_language(_messages_of(topic)[name]), {"program": _program, **values}
    # A picker's row may have a message, and the built-in formatter is ten times as quick.
    return _Formatter().vformat(template, (), values) if ":plural:" in template else template.format_map(values)


@cache
def _messages_of(topic: str) -> Messages:
    messages: Messages = import_module(f"{__name__}.{topic}").MESSAGES
    return messages
