"""Runs a query: filters, then terms, then the ranking."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from ccr.index.index import Index
from ccr.model import Session
from ccr.search import deep
from ccr.search.corpus import Corpus
from ccr.search.filters import Filters
from ccr.search.query import Query
from ccr.search.results import Results, pattern_holds
from ccr.search.terms import Term, TypoTerm

_CLOSE = 150  # bytes
# Closeness needs a session's whole text, so among very many matches only the most recent are weighed for it.
_WEIGHED_FOR_CLOSENESS = 200


class Searcher:
    """Valid until the next refresh."""

    def __init__(self, index: Index, is_wanted: Callable[[], bool]) -> None:
        self._index = index
        self._is_wanted = is_wanted
        self._corpus = Corpus(index)
        self._filters = Filters(index)
        self._opening = self._corpus.opening()
        self._unsearched: set[str] = set()

    def close(self) -> None:
        self._opening.close()

    def preparing(self) -> Iterator[None]:
        """Do ahead of time what searches need, in short steps."""
        for _ in self._opening:
            yield

    def search(self, query: Query, sessions: list[Session]) -> Results:
        for _ in self._opening:
            pass
        self._unsearched = set()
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
        results = Results(query, self._ranked(query, found), self._index, self._corpus, self._filters)
        results.allowed_typo, results.unsearched = allowed_typo, {s.path for s in sessions if s.key in self._unsearched}
        return results

    def _matching(self, query: Query, sessions: list[Session]) -> list[Session]:
        required = sorted(query.words + query.commands, key=lambda term: -len(term.needle))
        keys = {session.key for session in sessions}
        if query.deep:
            keys = self._matching_deep(required, query.excluded, sessions)
        else:
            for term in required:
                keys = self._corpus.holders(term, keys)
            for term in query.excluded:
                keys -= self._corpus.holders(term, keys)
        sessions = [session for session in sessions if session.key in keys]
        return self._matching_pattern(query, sessions) if query.pattern else sessions

    def _matching_deep(self, required: list[Term], excluded: list[Term], sessions: list[Session]) -> set[str]:
        """The saved text settles what it can, ripgrep rules out most of the rest, and the decoder confirms."""
        texts = {text.key: text for text in deep.texts_of(self._index, sessions)}
        keys, terms = set(texts), required + excluded
        in_doubt: dict[str, set[int]] = {}
        for number, term in enumerate(terms):
            holders = self._corpus.holders(term, keys)
            # Every command is in the saved text.
            is_settled = term.roles == frozenset(["command"])
            possible = set() if is_settled else deep.might_hold(term, [texts[key] for key in keys - holders])
            for key in possible:
                in_doubt.setdefault(key, set()).add(number)
            keys = holders | possible if number < len(required) else keys - holders
        doubtful = [texts[key] for key in keys & in_doubt.keys()]
        for key, held in deep.each(partial(deep.terms_held, terms), doubtful, self._is_wanted):
            if held is None:
                self._unsearched.add(key)
            if held is None or held & in_doubt[key] != {number for number in in_doubt[key] if number < len(required)}:
                keys.remove(key)
        return keys

    def _matching_pattern(self, query: Query, sessions: list[Session]) -> list[Session]:
        """ripgrep's dialect is not Python's, so it could not narrow this safely."""
        holds = partial(pattern_holds, query)
        keys = {s.key for s in sessions if any(map(holds, self._corpus.passages(s.key, s.title)))}
        others = deep.texts_of(self._index, (s for s in sessions if s.key not in keys)) if query.deep else []
        for key, is_held in deep.each(partial(deep.has_passage, holds), others, self._is_wanted):
            if is_held is not False:
                (keys if is_held else self._unsearched).add(key)
        return [session for session in sessions if session.key in keys]

    def _ranked(self, query: Query, sessions: list[Session]) -> list[Session]:
        """The words as a phrase, then in the title, then close together. Otherwise they keep their order."""
        words = query.words
        phrase = Term(" ".join(word.text for word in words), query.roles)

        def merits(position: int) -> tuple[bool, ...]:
            text = self._corpus.folded(sessions[position].key)
            in_title = all(word.is_in(text[: text.find(b"\n") + 1]) for word in words)
            return phrase.is_in(text), in_title, position < _WEIGHED_FOR_CLOSENESS and _are_close(words, text)

        return [sessions[n] for n in sorted(range(len(sessions)), key=merits, reverse=True)] if words else sessions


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
