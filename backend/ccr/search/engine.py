"""Runs a query: filters, then terms, then the ranking."""

from collections.abc import Callable, Generator, Iterable, Mapping
from itertools import compress, filterfalse, islice
from operator import attrgetter

from msgspec.structs import replace

from ccr.index.index import Index
from ccr.index.text import fold
from ccr.model import Passage, Session
from ccr.search.filters import Filters
from ccr.search.narrowing import Narrower
from ccr.search.query import Query
from ccr.search.results import Results, pattern_holds
from ccr.search.terms import Term, TypoTerm

_CLOSE = 150  # bytes
# Closeness needs a session's whole text, so among very many matches only the most recent are weighed for it.
_WEIGHED_FOR_CLOSENESS = 200
_REMEMBERED_TERMS = 16
_ID = attrgetter("id")


class Searcher:
    """Valid until the next refresh. Sessions are passed around as sets of ids, whose operations run in C."""

    def __init__(self, index: Index, sessions: Mapping[str, Session], is_wanted: Callable[[], bool]) -> None:
        self._index = index
        self._sessions = sessions
        self._is_wanted = is_wanted
        self._narrower = Narrower(index, sessions)
        self._filters = Filters(index)
        self._titles = {key: fold(session.title).decode() for key, session in sessions.items()}
        self._title_holders: dict[str, set[str]] = {}
        self._unsearched: list[Session] = []
        self._far_apart: tuple[list[bytes], set[str]] = [], set()

    def close(self) -> None:
        self._narrower.words.close()

    def prepare(self) -> Generator[None, None, None]:
        """Do ahead of time what makes searches quick, in short steps. Close it before a refresh."""
        return self._narrower.words.build(self._sessions.values())

    def search(self, query: Query, sessions: list[Session]) -> Results:
        self._unsearched = []
        sessions = self._filters.apply(query.filters, sessions)
        if query.roles and "user" in query.roles:
            sessions = [session for session in sessions if session.prompts]
        ids = list(map(_ID, sessions))
        candidates = self._sessions.keys() & ids
        found = self._matching(query, candidates)
        allowed_typo = False
        if candidates and not found:
            forgiving = [word.with_typo() for word in query.words]
            if forgiving != query.words:
                query = replace(query, words=forgiving)
                found = self._matching(query, candidates)
                allowed_typo = bool(found)
        ranked = list(map(self._sessions.__getitem__, self._ranked(query, list(filter(found.__contains__, ids)))))
        results = Results(query, ranked, self._index, self._narrower.corpus, self._filters)
        results.allowed_typo, results.unsearched = allowed_typo, {session.path for session in self._unsearched}
        return results

    def _in_title(self, term: Term) -> set[str]:
        titles, known, needle = self._titles, self._title_holders, term.text
        if term.roles is not None:
            return set()
        if isinstance(term, TypoTerm):
            return {key for key, title in titles.items() if term.is_in(title.encode())}
        if needle not in known:
            known[needle] = {key for key in known.get(needle[:-1], titles) if needle in titles[key]}
            if len(known) > _REMEMBERED_TERMS:
                del known[next(iter(known))]
        return known[needle]

    def _holders(self, term: Term, candidates: set[str]) -> set[str]:
        return self._narrower.holders(term, candidates) | (self._in_title(term) & candidates)

    def _matching(self, query: Query, candidates: set[str]) -> set[str]:
        required = sorted(query.words + query.commands, key=lambda term: -len(term.needle))
        if query.deep:
            candidates = self._matching_deep(required, query.excluded, candidates)
        else:
            for term in required:
                candidates = self._holders(term, candidates)
            for term in query.excluded:
                candidates = candidates - self._holders(term, candidates)
        return self._matching_pattern(query, candidates) if query.pattern else candidates

    def _passing(self, test: Callable[[Session], bool], candidates: Iterable[str]) -> set[str]:
        from ccr.search import deep

        sessions = [self._sessions[key] for key in candidates]
        verdicts = deep.verdicts(sessions, test, self._is_wanted)
        self._unsearched += [session for session, verdict in zip(sessions, verdicts, strict=True) if verdict is None]
        return set(compress(map(_ID, sessions), verdicts))

    def _matching_deep(self, required: list[Term], excluded: list[Term], candidates: set[str]) -> set[str]:
        """The saved text settles what it can, ripgrep rules out most of the rest, and the parser confirms."""
        from ccr.search import deep

        in_doubt: dict[str, dict[int, Term]] = {}
        for number, term in enumerate(required + excluded):
            holders = self._holders(term, candidates)
            others = [self._sessions[key] for key in candidates - holders]
            # Every command is in the saved text.
            possible = set() if term.roles == frozenset(["command"]) else deep.might_hold(self._index, term, others)
            for key in possible:
                in_doubt.setdefault(key, {})[number] = term
            candidates = holders | possible if number < len(required) else candidates - holders

        def is_confirmed(session: Session) -> bool:
            terms = in_doubt[session.id]
            return deep.terms_held(self._index, session, terms) == [n for n in terms if n < len(required)]

        return (candidates - in_doubt.keys()) | self._passing(is_confirmed, candidates & in_doubt.keys())

    def _matching_pattern(self, query: Query, candidates: set[str]) -> set[str]:
        """ripgrep's dialect is not Python's, so it could not narrow this safely."""
        from ccr.search import deep

        corpus = self._narrower.corpus

        def holds(session: Session) -> bool:
            found = False

            def take(passages: list[Passage]) -> bool:
                nonlocal found
                found = any(pattern_holds(query, passage) for passage in passages)
                return found

            if not take([("title", session.title), *corpus.passages(session)]) and query.deep:
                deep.read_deep(self._index, session, take)
            return found

        return self._passing(holds, candidates)

    def _ranked(self, query: Query, ids: list[str]) -> list[str]:
        """The words as a phrase, then in the title, then close together. Otherwise they keep their order."""
        if query.pattern:
            return sorted(ids, key=lambda key: not pattern_holds(query, ("title", self._sessions[key].title)))
        words = query.words
        if not words or len(ids) < 2:
            return ids
        merits = [set.intersection(*map(self._in_title, words))]
        if len(words) > 1:
            as_phrase = self._holders(Term(" ".join(word.text for word in words), query.roles), set(ids))
            apart = islice(filterfalse(as_phrase.__contains__, ids), _WEIGHED_FOR_CLOSENESS)
            merits = [as_phrase, *merits, self._close_together(words, set(apart))]
        for holders in reversed(merits):
            ids = [*filter(holders.__contains__, ids), *filterfalse(holders.__contains__, ids)]
        return ids

    def _close_together(self, words: list[Term], candidates: set[str]) -> set[str]:
        # Words that were far apart stay so as the user types more of them.
        earlier, far_apart = self._far_apart
        needles = [] if any(isinstance(word, TypoTerm) for word in words) else [word.needle for word in words]
        if not earlier or len(needles) < len(earlier) or not all(map(bytes.startswith, needles, earlier)):
            far_apart = set()
        folded = self._narrower.corpus.folded
        close = {key for key in candidates - far_apart if _are_close(words, folded(self._sessions[key]))}
        self._far_apart = needles, far_apart | (candidates - close)
        return close


def _are_close(words: list[Term], text: bytes) -> bool:
    """Whether all the words are near each other in one passage."""
    if any(isinstance(word, TypoTerm) for word in words):
        spelled = (next((text[start:end] for start, end in word.anywhere(text)), word.needle) for word in words)
    else:
        spelled = (word.needle for word in words)
    positions = dict.fromkeys(spelled, -1)
    floor = 0
    while True:
        # Leapfrog: nothing that lies too far before the latest word can be part of a match.
        for needle, position in positions.items():
            if position < floor:
                if (position := text.find(needle, floor)) < 0:
                    return False
                positions[needle] = position
        latest = max(positions.values())
        floor = max(floor, latest - _CLOSE)
        floor = max(floor, text.rfind(b"\n", floor, latest))
        if min(positions.values()) >= floor:
            return True
