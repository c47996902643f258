"""Data goes to stdout, and messages to stderr."""

import os
import sys
from collections.abc import Iterable

from ccr.catalog.finding import AmbiguousError
from ccr.config import DEFAULT_ACCOUNT
from ccr.errors import CcrError
from ccr.render.messages import t

_CANDIDATES_SHOWN = 15


def say(message: str) -> None:
    """A message for the person. It must be clean already."""
    print(message, file=sys.stderr, flush=True)


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(line + "\n" for line in lines)


def print_json(value: object) -> None:
    from ccr.render.session_json import encode

    sys.stdout.flush()
    sys.stdout.buffer.write(encode(value, for_terminal=sys.stdout.isatty()))


def print_json_array(items: Iterable[object]) -> None:
    from ccr.render.session_json import encode_array

    if sys.stdout.isatty():
        print_json(list(items))
    else:
        sys.stdout.buffer.writelines(encode_array(items))


def columns() -> int:
    for descriptor in (1, 2, 0):
        try:
            return os.get_terminal_size(descriptor).columns or 80
        except OSError:
            continue
    return 100


def explain(error: CcrError) -> str:
    """An error in the user's language, with whatever it quotes made safe to print."""
    from ccr.render.rows import brief
    from ccr.render.text import clean

    values = {name: explain(value) if isinstance(value, CcrError) else value for name, value in error.values.items()}
    message = clean(t(error.key, **values))
    if isinstance(error, AmbiguousError):
        default = DEFAULT_ACCOUNT if any(session.account for session in error.candidates) else None
        message += "".join(f"\n  {brief(session, default)}" for session in error.candidates[:_CANDIDATES_SHOWN])
        if len(error.candidates) > _CANDIDATES_SHOWN:
            message += "\n  " + t("sessions.more", count=len(error.candidates) - _CANDIDATES_SHOWN)
    return message
