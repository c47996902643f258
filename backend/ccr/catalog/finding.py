"""One session, by what the user called it."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from ccr import config
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError, MisuseError
from ccr.model import Session
from ccr.search.ids import with_id_prefix
from ccr.sources import AGENTS
from ccr.sources.discovery import is_uuid

SAFE_PREFIX = 8
"""The shortest id prefix that resumes without the picker, renames or trashes."""
_TWO_GROUPS = 13


class NoMatchError(CcrError):
    pass


class AmbiguousError(CcrError):
    def __init__(self, reference: str, candidates: list[Session]) -> None:
        super().__init__("sessions.ambiguous", reference=reference, count=len(candidates))
        self.candidates = candidates


def find(catalog: Catalog, reference: str, agents: Collection[str], strict: bool = False) -> Session:
    """By any agent's id, or these agents' number, title or prefix. `strict` refuses numbers and short prefixes."""
    if session := by_id(catalog, reference):
        return session
    for expired in (False, True):
        with suppress(NoMatchError):
            return among([s for s in catalog.ready(expired).sessions if s.agent in agents], reference, strict)
    key = "sessions.no_match" if len(agents) == len(AGENTS) else "sessions.no_match_here"
    raise NoMatchError(key, reference=reference)


def by_id(catalog: Catalog, reference: str) -> Session | None:
    """The session of any agent with that whole id. No other session's files are looked at."""
    account, id = _parts(reference)
    if len(id) < SAFE_PREFIX or not id.isprintable() or " " in id:
        return None
    holders = catalog.agents_with(id)
    stores = catalog.stores_of([name for name in catalog.agents if name in holders] or holders or AGENTS)
    found = catalog.with_id(id, [store for store in stores if account in (None, _name_of(store.account.name))])
    if len(found) > 1:
        raise AmbiguousError(reference, found)
    return found[0] if found else None


def by_id_or_prefix(catalog: Catalog, word: str) -> Session | None:
    """For a word that may be a query instead. A prefix that several ids share is one, so the picker shows them all."""
    try:
        if session := by_id(catalog, word):
            return session
    except AmbiguousError as error:
        if len({session.id for session in error.candidates}) == 1:
            raise
        return None
    if len(word) < SAFE_PREFIX or word.lower().strip("0123456789abcdef-"):
        return None
    for expired in (False, True):
        if found := with_id_prefix(catalog.ready(expired).sessions, word):
            return found[0] if len(found) == 1 else None
    if is_uuid(word):
        raise NoMatchError("sessions.no_match", reference=word)
    return None


def among(sessions: list[Session], reference: str, strict: bool = False) -> Session:
    is_number = reference.isascii() and reference.isdigit() and len(reference) < SAFE_PREFIX
    account, id = _parts(reference)
    by_prefix = [s for s in with_id_prefix(sessions, id) if account in (None, _name_of(s.account))] if id else []
    is_short = len(id) < SAFE_PREFIX
    matches = (
        ([s for s in sessions if s.number == int(reference)] if is_number and not strict else [])
        or [session for session in by_prefix if session.id == id]
        or [session for session in by_prefix if len(session.id) == len(id)]
        or [session for session in sessions if session.title == reference]
        # One or two digits are a number that is out of range, whatever id happens to start with them.
        or ([] if (strict and is_short) or (is_number and len(reference) < 3) else by_prefix)
    )
    if len(matches) > 1:
        raise AmbiguousError(reference, matches)
    if matches:
        return matches[0]
    if strict and (is_number or by_prefix):
        raise MisuseError("sessions.no_numbers" if is_number else "sessions.short_prefix", reference=reference)
    raise NoMatchError("sessions.no_match", reference=reference)


def exactly(sessions: list[Session], reference: str) -> Session | None:
    """By a whole id or `ACCOUNT:ID` alone."""
    account, id = _parts(reference)
    found = [s for s in sessions if s.id == reference or (s.id == id and _name_of(s.account) == account)]
    if len(found) > 1:
        raise AmbiguousError(reference, found)
    return found[0] if found else None


def numbered(catalog: Catalog, number: int) -> Session:
    for expired in (False, True):
        for session in catalog.ready(expired).sessions:
            if session.number == number:
                return session
    raise CcrError("sessions.no_nth", number=number)


def reference_to(catalog: Catalog, session: Session) -> str:
    """What names this session and no other: its id, after its account where its agent has several."""
    accounts = {store.account.name for store in catalog.stores_of([session.agent])}
    return f"{_name_of(session.account)}:{session.id}" if len(accounts) > 1 else session.id


def _name_of(account: str | None) -> str:
    return account or config.DEFAULT_ACCOUNT


def _parts(reference: str) -> tuple[str | None, str]:
    account, _, id = reference.partition(":")
    return (account, id) if id and config.is_account_name(account, or_default=True) else (None, reference)


def id_length(shown: list[Session], sessions: list[Session]) -> int:
    """How much of their ids tells `shown` from all others. Ids that start with the time often share 8 characters."""
    for length in (SAFE_PREFIX, _TWO_GROUPS):
        sharing = Counter(id[:length] for id in {session.id for session in sessions})
        if all(sharing[session.id[:length]] == 1 for session in shown):
            return length
    return 2 * _TWO_GROUPS
