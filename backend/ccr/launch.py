"""What to run, and where, to get back into a session. It is data: nothing here is ever evaluated."""

import os
import shlex
from collections.abc import Mapping
from itertools import groupby, takewhile
from types import MappingProxyType
from typing import NamedTuple


class Plan(NamedTuple):
    folder: str
    command: list[str]
    """Empty to change folder only."""
    variables: Mapping[str, str] = MappingProxyType({})
    """For the agent alone. An empty value unsets one."""

    @property
    def fields(self) -> list[str]:
        """What the shells' `__ccr_enter` takes."""
        return [self.folder, *(f"{name}={value}" for name, value in self.variables.items()), *self.command]

    @classmethod
    def from_fields(cls, fields: list[str]) -> Plan:
        folder, *words = fields
        settings = list(takewhile(lambda word: "=" in word, words))
        return cls(folder, words[len(settings) :], dict(word.split("=", 1) for word in settings))


def command_line(plan: Plan, shell: str = "") -> str:
    """`cd … && …` for pasting into a shell, on one line and without control characters."""
    line = f"cd {quote(os.path.abspath(plan.folder), shell)}"
    unset = [f"env -u {name}" for name, value in plan.variables.items() if not value and os.environ.get(name)]
    settings = [f"{name}={quote(value, shell)}" for name, value in plan.variables.items() if value]
    words = [*settings, *unset, *(quote(word, shell) for word in plan.command)]
    return f"{line} && {' '.join(words)}" if plan.command else line


def quote(word: str, shell: str = "") -> str:
    """One word for bash, zsh and fish alike. Only control characters need to know which."""
    if not word.isprintable():
        runs = ("".join(run) for _, run in groupby(word, str.isprintable))
        return "".join(quote(run) if run.isprintable() else _escaped(run, shell) for run in runs)
    if "\\" in word:
        # Inside single quotes, a backslash is special to fish alone; outside, to all three.
        return "\\\\".join(shlex.quote(part) if part else "" for part in word.split("\\"))
    return f"'{word}'" if word.startswith("=") else shlex.quote(word)


def _escaped(controls: str, shell: str) -> str:
    if shell == "fish":
        return "".join(f"\\X{byte:02x}" for byte in os.fsencode(controls))
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(controls)) + "'"
