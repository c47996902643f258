"""Which sessions a request asks for."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from ccr.catalog import selection
from ccr.catalog.catalog import Catalog
from ccr.catalog.projects import project_of
from ccr.errors import MisuseError
from ccr.model import Session
from ccr.search.query import parse
from ccr.search.results import Results

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, le=1_000_000_000)]


def parameters(given: Mapping[str, object], kind: type[T]) -> T:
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
    all: bool = False
    expired: bool = False

    def __post_init__(self) -> None:
        if self.sort and self.sort not in selection.SORTS:
            raise ValueError(f"sort is one of {', '.join(selection.SORTS)}")

    @property
    def scope(self) -> selection.Scope:
        return selection.Scope(hidden=self.all, expired=self.expired, agent=self.agent or None)


class Found(NamedTuple):
    sessions: list[Session]
    results: Results | None
    """None without a query."""


def search(catalog: Catalog, text: str, sessions: list[Session]) -> Results | None:
    query = parse(text, forgiving=True)
    return None if query.is_empty else catalog.search(query, sessions)


def find(catalog: Catalog, filters: Listed) -> Found:
    sessions = selection.select(catalog.sessions, filters.scope)
    if filters.project:
        sessions = [session for session in sessions if filters.project in (project_of(session), session.cwd)]
    results = search(catalog, filters.q, sessions)
    if results is not None:
        sessions = results.sessions
    return Found(sorted(sessions, key=selection.SORTS[filters.sort]) if filters.sort else sessions, results)
