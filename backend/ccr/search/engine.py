"""Runs a query: filters, then terms, then the ranking."""

from collections.abc import Callable, Generator
from itertools import islice

from msgspec.structs import replace

from ccr.index.index import Index
from ccr.index.text import fold
from ccr.model import Passage, Session
from ccr.search.filters import Filters
from ccr.search.narrowing import Narrower
from ccr.search.query import Query
from ccr.search.results import Results, pattern_holds
from ccr.search.terms import Term

_CLOSE = 120  # bytes on either side
# Closeness needs a session's whole text, so among very many matches only the most recent are weighed for it.
_WEIGHED_FOR_CLOSENESS = 200
_OCCURRENCES_WEIGHED = 200


class Searcher:
    def __init__(self, index: Index, is_wanted: Callable[[], bool]) -> None:
        self._is_wanted = is_wanted
        self._index = index
        self._narrower: Narrower | None = None
        self._filters = Filters(index)
        self._titles: dict[str, bytes] = {}

    def invalidate(self) -> None:
        if self._narrower:
            self._narrower.words.close()
        self._narrower = None
        self._filters = Filters(self._index)
        self._titles = {}

    @property
    def narrower(self) -> Narrower:
        if self._narrower is None:
            self._narrower = Narrower(self._index)
        return self._narrower

    def prepare(self, sessions: list[Session]) -> Generator[None, None, None]:
        """Do ahead of time what makes searches quick, in short steps. Close it before a refresh."""
        words = self.narrower.words
        yield
        self._in_title(Term("?"), sessions)
        yield from words.build(sessions)

    def search(self, query: Query, sessions: list[Session]) -> Results:
        sessions = self._filters.apply(query.filters, sessions)
        if query.roles and "user" in query.roles:
            sessions = [session for session in sessions if session.prompts]
        found = self._matching(query, sessions)
        allowed_typo = False
        if sessions and not found:
            forgiving = [word.with_typo() for word in query.words]
            if forgiving != query.words:
                query = replace(query, words=forgiving)
                found = self._matching(query, sessions)
                allowed_typo = bool(found)
        results = Results(query, self._ranked(query, found), self._index, self.narrower.corpus, self._filters)
        results.allowed_typo = allowed_typo
        return results

    def _in_title(self, term: Term, sessions: list[Session]) -> set[str]:
        if term.roles is not None:
            return set()
        titles = self._titles
        titles.update([(session.id, fold(session.title)) for session in sessions if session.id not in titles])
        holds = term.is_in
        return {session.id for session in sessions if holds(titles[session.id])}

    def _holders(self, term: Term, sessions: list[Session]) -> set[str]:
        return self.narrower.holders(term, sessions) | self._in_title(term, sessions)

    def _matching(self, query: Query, sessions: list[Session]) -> list[Session]:
        required = sorted(query.words + query.commands, key=lambda term: -len(term.needle))
        if query.deep:
            sessions = self._matching_deep(required, query.excluded, sessions)
        else:
            for term, is_required in [(term, True) for term in required] + [(t, False) for t in query.excluded]:
                holders = self._holders(term, sessions)
                sessions = [session for session in sessions if (session.id in holders) == is_required]
        return self._matching_pattern(query, sessions) if query.pattern else sessions

    def _matching_deep(self, required: list[Term], excluded: list[Term], sessions: list[Session]) -> list[Session]:
        """The saved text settles what it can, ripgrep rules out most of the rest, and the parser confirms."""
        from ccr.search import deep

        in_doubt: dict[str, dict[int, Term]] = {session.id: {} for session in sessions}
        for key, term in enumerate(required + excluded):
            holders = self._holders(term, sessions)
            others = [session for session in sessions if session.id not in holders]
            # Every command is in the saved text.
            possible = set() if term.roles == frozenset(["command"]) else deep.might_hold(self._index, term, others)
            for session_id in possible:
                in_doubt[session_id][key] = term
            is_required = key < len(required)
            sessions = [s for s in sessions if s.id in holders or s.id in possible] if is_required else others

        def is_confirmed(session: Session) -> bool:
            terms = in_doubt[session.id]
            return deep.terms_held(self._index, session, terms) == [key for key in terms if key < len(required)]

        unsure = [session for session in sessions if in_doubt[session.id]]
        verdicts = zip(unsure, deep.for_each(unsure, is_confirmed, self._is_wanted), strict=True)
        rejected = {session.id for session, verdict in verdicts if not verdict}
        return [session for session in sessions if session.id not in rejected]

    def _matching_pattern(self, query: Query, sessions: list[Session]) -> list[Session]:
        """ripgrep's dialect is not Python's, so it could not narrow this safely."""
        from ccr.search import deep

        corpus = self.narrower.corpus

        def holds(session: Session) -> bool:
            found = False

            def take(passages: list[Passage]) -> bool:
                nonlocal found
                found = any(pattern_holds(query, passage) for passage in passages)
                return found

            if not take([("title", session.title), *corpus.passages(session)]) and query.deep:
                deep.read_deep(self._index, session, take)
            return found

        verdicts = deep.for_each(sessions, holds, self._is_wanted)
        return [session for session, verdict in zip(sessions, verdicts, strict=True) if verdict]

    def _ranked(self, query: Query, sessions: list[Session]) -> list[Session]:
        """The words as a phrase, then in the title, then close together. The sort is stable, so recency comes last."""
        if query.pattern:
            return sorted(sessions, key=lambda session: not pattern_holds(query, ("title", session.title)))
        words = query.words
        if not words or len(sessions) < 2:
            return sessions
        in_title = set.intersection(*(self._in_title(word, sessions) for word in words))
        if len(words) == 1:
            return sorted(sessions, key=lambda session: session.id not in in_title)
        as_phrase = self._holders(Term(" ".join(word.text for word in words), query.roles), sessions)
        apart = (session for session in sessions if session.id not in as_phrase)
        folded = self.narrower.corpus.folded
        close = {s.id for s in islice(apart, _WEIGHED_FOR_CLOSENESS) if _are_close(words, folded(s))}
        return sorted(sessions, key=lambda s: (s.id not in as_phrase, s.id not in in_title, s.id not in close))


def _are_close(words: list[Term], text: bytes) -> bool:
    """Whether all the words are near each other in one passage."""
    anchor, *others = sorted(words, key=lambda word: -len(word.needle))
    for start, end in islice(anchor.occurrences(text), _OCCURRENCES_WEIGHED):
        before = text[max(start - _CLOSE, 0) : start].rpartition(b"\n")[2]
        window = before + text[start : end + _CLOSE].partition(b"\n")[0]
        if all(any(word.anywhere(window)) for word in others):
            return True
    return False
