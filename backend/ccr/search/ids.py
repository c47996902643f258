"""Whether what was typed is the start of an id."""

from collections.abc import Iterable

from ccr.model import Session


def with_id(sessions: Iterable[Session], typed: str, shortest: int = 8) -> list[Session]:
    typed = typed.strip().lower()
    is_prose = " " in typed or (typed.isalpha() and typed.strip("abcdef"))
    return [] if is_prose or len(typed) < shortest else [one for one in sessions if one.id.lower().startswith(typed)]
