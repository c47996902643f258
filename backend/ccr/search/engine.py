"""Runs a query: what is strict narrows the sessions, and the words rank them."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from ccr.index.index import Index
from ccr.meaning.service import Meaning
from ccr.model import Session
from ccr.search import deep, forms, language
from ccr.search.corpus import Corpus
from ccr.search.filters import Filters
from ccr.search.ids import with_id
from ccr.search.passages import Wanted
from ccr.search.query import Query
from ccr.search.ranking import Lexicon, Ranking
from ccr.search.results import Results, pattern_holds
from ccr.search.terms import Term, TypoTerm


class Searcher:
    """Valid until the next refresh."""

    def __init__(self, index: Index, meaning: Meaning, is_wanted: Callable[[], bool]) -> None:
        self.is_ready = False
        """Whether a search would start at once."""
        self._index = index
        self._meaning = meaning
        self._is_wanted = is_wanted
        self._corpus = Corpus(index)
        self._filters = Filters(index)
        self._lexicon = Lexicon(self._corpus)
        self._opening = self._corpus.opening()
        self._unsearched: set[str] = set()
        self._placed: deque[tuple[list[Session], dict[str, int]]] = deque(maxlen=2)
        """A caller may ask about two lists in turn."""

    def close(self) -> None:
        self._opening.close()

    def preparing(self) -> Iterator[None]:
        """Do ahead of time what searches need, in short steps."""
        for _ in self._opening:
            yield
        self.is_ready = True

    def places(self, sessions: list[Session]) -> dict[str, int]:
        for known, places in self._placed:
            if known is sessions:
                return places
        self._placed.append((sessions, {session.key: place for place, session in enumerate(sessions)}))
        return self._placed[-1][1]

    def search(self, query: Query, sessions: list[Session]) -> Results:
        for _ in self.preparing():
            pass
        self._unsearched, given = set(), sessions
        sessions = self._filters.apply(query.filters, sessions)
        if query.roles and "user" in query.roles:
            sessions = [session for session in sessions if session.prompts]
        strict = [*query.commands, *(word for word in query.words if word.is_quoted)]
        if strict or query.excluded:
            sessions = self._holding(strict, query.excluded, sessions, query.deep)
        if query.pattern:
            sessions = self._matching_pattern(query, sessions)
        results = Results(query, sessions, self._index, self._corpus, self._filters)
        if query.words and sessions:
            self._rank(query, sessions, results)
        results.unsearched = {one.path for one in given if one.key in self._unsearched} if self._unsearched else set()
        return results

    def _rank(self, query: Query, sessions: list[Session], results: Results) -> None:
        terms = query.words if query.is_exact else forms.remembered(query.words)
        holders: set[str] | None = None
        if query.is_exact or query.deep:
            terms, holders = self._holding_each(terms, sessions, query)
        if query.is_exact:
            sessions = [session for session in sessions if session.key in (holders or ())]
        may_guess = holders is None
        words = [one for term in terms for one in self._lexicon.resolve(term, term is terms[-1], may_guess)]
        is_literal = query.is_exact or all(word.is_quoted for word in query.words)
        likeness = None if is_literal else self._meaning.likeness_to(" ".join(word.label for word in query.words))
        places = self.places(sessions)
        ranking = Ranking(self._corpus, words, forms.as_phrase(query.words), places, likeness)

        named = [one.key for one in with_id(sessions, " ".join(word.text for word in query.words))]
        head = [key for key in ranking.head if key not in named]
        missing = {key: lacking for key in head if key not in (holders or ()) and (lacking := ranking.missing(key))}
        tail = ranking.tail(holders if query.is_exact else None)
        if query.deep and holders is not None and not query.is_exact:
            # What holds every word, if only in its deep text, goes before what does not.
            self._discount_deep(missing, ranking.terms, [sessions[places[key]] for key in missing])
            whole = [key for key in head if key not in missing]
            head, tail = whole, chain(ranking.tail(holders), tail, missing)
        quick = () if holders is not None else ranking.next_best()
        results.rank([*named, *head], quick, tail, lambda key: sessions[places[key]], missing)
        results.allowed_typo = any(isinstance(term, TypoTerm) for term in ranking.terms)
        results.wanted = wanted = ranking.wanted
        if commands := query.commands:
            results.wanted = Wanted(
                [*wanted.terms, *commands], [*wanted.weights, *[1.0] * len(commands)], wanted.phrase
            )

    def _holding_each(self, words: list[Term], sessions: list[Session], query: Query) -> tuple[list[Term], set[str]]:
        """Those that hold every word as a substring, and the words, with a guess in place of any that none holds."""

        def holding(terms: list[Term]) -> set[str]:
            return {session.key for session in self._holding(list(map(_as_substring, terms)), [], sessions, query.deep)}

        def or_guess(word: Term) -> list[Term]:
            has_other_form = not query.is_exact and self._corpus.holders(word, self.places(sessions))
            if has_other_form or word.is_quoted or (len(words) > 1 and holding([word])):
                return [word]
            if holding([forgiving := _as_substring(word).with_typo()]):
                return [forgiving]
            parts = [] if query.is_exact else language.telling_parts(word.label)
            return [forms.Word(part, word.roles) for part in parts] or [word]

        if found := holding(words):
            return words, found
        guesses = [one for word in words for one in or_guess(word)]
        return guesses, found if guesses == words else holding(guesses)

    def _discount_deep(self, missing: dict[str, list[str]], terms: list[Term], sessions: list[Session]) -> None:
        texts = deep.texts_of(self._index, sessions)
        for key, held in deep.each(partial(deep.terms_held, terms), texts, self._is_wanted):
            missing[key] = [word for word in missing[key] if word not in {terms[n].label for n in held or ()}]

    def _holding(
        self, required: list[Term], excluded: list[Term], sessions: list[Session], is_deep: bool
    ) -> list[Session]:
        required = sorted(required, key=lambda term: -len(term.needle))
        keys = {session.key for session in sessions}
        if is_deep:
            keys = self._holding_deep(required, excluded, sessions)
        else:
            for term in required:
                keys = self._corpus.holders(term, keys)
            for term in excluded:
                keys -= self._corpus.holders(term, keys)
        return [session for session in sessions if session.key in keys]

    def _holding_deep(self, required: list[Term], excluded: list[Term], sessions: list[Session]) -> set[str]:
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


def _as_substring(word: Term) -> Term:
    return word if isinstance(word, TypoTerm) else Term(word.label, word.roles, word.is_quoted)
