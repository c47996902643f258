"""Which sessions a request asks for."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from ccr.catalog import selection
from ccr.catalog.catalog import Catalog
from ccr.catalog.projects import project_of
from ccr.config import DEFAULT_ACCOUNT
from ccr.errors import MisuseError
from ccr.model import Session
from ccr.render.messages import t
from ccr.render.text import one_line
from ccr.search.query import Query, parse
from ccr.search.results import Results
from ccr.search.terms import TypoTerm
from ccr.terminal.output import explain

Count = Annotated[int, Meta(ge=0, le=1_000_000_000)]


def parameters[T](given: Mapping[str, object], kind: type[T]) -> T:
    """A query string or a JSON body, checked against a struct."""
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise MisuseError("web.bad_request", reason=error) from error


class Listed(Struct, frozen=True):
    q: str = ""
    sort: str = ""
    """Empty for the best match first, or the newest when there is no query."""
    project: str = ""
    agent: str = ""
    account: str = ""
    pinned: bool = False
    all: bool = False
    expired: bool = False

    def __post_init__(self) -> None:
        if self.sort and self.sort not in selection.SORTS:
            raise ValueError(f"sort is one of {', '.join(selection.SORTS)}")

    @property
    def query(self) -> Query:
        return parse(self.q, forgiving=True)

    @property
    def scope(self) -> selection.Scope:
        return selection.Scope(hidden=self.all, expired=self.expired, agent=self.agent or None)


class Found(NamedTuple):
    sessions: list[Session]
    results: Results | None
    """None without a query."""
    query: Query

    @property
    def caveats(self) -> list[str]:
        """Where these are not quite the sessions that were asked for."""
        said = [t("web.ignored", filter=one_line(typed), reason=explain(why)) for typed, why in self.query.ignored]
        if self.results is not None and self.sessions:
            terms, missing = self.results.wanted.terms, self.results.missing
            said += [t("web.typo", word=one_line(term.label)) for term in terms if isinstance(term, TypoTerm)]
            if partial := sum(bool(missing.get(session.key)) for session in self.sessions):
                said.append(t("web.partial", count=partial))
        return said


def search(catalog: Catalog, query: Query, sessions: list[Session]) -> Results | None:
    return None if query.is_empty else catalog.search(query, sessions)


def account_of(session: Session) -> str:
    return session.account or DEFAULT_ACCOUNT


def find(catalog: Catalog, filters: Listed, query: Query, among: list[Session]) -> Found:
    sessions = selection.select(among, filters.scope)
    if filters.project:
        sessions = [session for session in sessions if filters.project in (project_of(session), session.cwd)]
    if filters.account:
        sessions = [session for session in sessions if account_of(session) == filters.account]
    if filters.pinned:
        sessions = [session for session in sessions if session.pinned]
    results = search(catalog, query, sessions)
    if results is not None:
        sessions = results.sessions
    return Found(sorted(sessions, key=selection.SORTS[filters.sort]) if filters.sort else sessions, results, query)
