"""Who started this process: which program, and from which shell function."""

from typing import NamedTuple

from ccr.render import messages

_OPTIONS = {"--as": "program", "--name": "name", "--shell": "shell", "--mode": "mode", "--reply": "reply"}


class Caller(NamedTuple):
    program: str = "ccr"
    """`ccr`, or `ccc` for every agent."""
    name: str = ""
    """What the user types for it, where that differs."""
    shell: str = ""
    mode: str = "command"
    """`widget` when the prompt key opened the picker, which then only prints a command line."""
    reply: str = ""
    """The file in which the shell function expects a folder and a command; empty when there is no function."""

    @classmethod
    def from_arguments(cls, arguments: list[str]) -> tuple[Caller, list[str]]:
        values = {}
        while len(arguments) > 1 and arguments[0] in _OPTIONS:
            values[_OPTIONS[arguments[0]]], arguments = arguments[1], arguments[2:]
        caller = cls(**values)
        messages.set_program(caller.command_name)
        return caller, arguments

    def as_arguments(self) -> list[str]:
        return [word for option, field in _OPTIONS.items() for word in (option, getattr(self, field))]

    @property
    def command_name(self) -> str:
        return self.name or self.program
