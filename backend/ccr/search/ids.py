"""Whether what was typed is the start of an id."""

from collections.abc import Iterable

from ccr.model import Session


def with_id_prefix(sessions: Iterable[Session], prefix: str) -> list[Session]:
    prefix = prefix.lower()
    return [session for session in sessions if session.id.lower().startswith(prefix)]


def with_id(sessions: Iterable[Session], typed: str, shortest: int = 8) -> list[Session]:
    """For a query, which may as well be a word that an id happens to start with."""
    typed = typed.strip().lower()
    is_prose = " " in typed or (typed.isalpha() and typed.strip("abcdef"))
    return [] if is_prose or len(typed) < shortest else with_id_prefix(sessions, typed)
