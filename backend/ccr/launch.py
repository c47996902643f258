"""What to run, and where, to get back into a session. It is data: nothing here is ever evaluated."""

import os
import shlex
from itertools import groupby
from typing import NamedTuple

from ccr.model import Session


class Plan(NamedTuple):
    folder: str
    command: list[str]
    """Empty to change folder only."""


def other_folders(session: Session, sessions: list[Session]) -> list[str]:
    """Where a session whose folder is gone may belong: its worktree's repository, then projects of the same name."""
    name = os.path.basename(session.cwd)
    namesakes = (other.cwd for other in sessions if name and os.path.basename(other.cwd) == name)
    return [folder for folder in dict.fromkeys((session.repository, *namesakes)) if folder and os.path.isdir(folder)]


def command_line(plan: Plan, shell: str = "") -> str:
    """`cd … && …` for pasting into a shell, on one line and without control characters."""
    line = f"cd {quote(os.path.abspath(plan.folder), shell)}"
    return f"{line} && {' '.join(quote(word, shell) for word in plan.command)}" if plan.command else line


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
