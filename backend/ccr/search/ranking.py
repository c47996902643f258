"""Relevance: the word index proposes sessions, and the best passage of each of the first few settles their order."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ccr.meaning.service import Likeness
from ccr.search import forms, language
from ccr.search.corpus import Corpus
from ccr.search.forms import Word
from ccr.search.passages import Wanted
from ccr.search.terms import Term
from ccr.search.word_index import Clause

HEAD = 20
"""How many sessions are weighed closely. Only these may lack some of the words."""
_BEST_PASSAGE = 1.3
_PHRASE = 0.5
_PAIR = 0.4
_LONGER_WORD = 0.4
_TYPO = 0.6
_MEANING = 3.0
_LEAST_LIKENESS = 0.25
_ALTERNATIVES = 3
_SAMPLED = 6
_IN_A_WORD = re.compile(rb"[0-9a-z\x80-\xf4]*")


class Resolved(NamedTuple):
    """What the sessions have for a word of the query."""

    term: Term
    """The word, or if it occurs nowhere, the word with a typo allowed."""
    clauses: list[Clause]
    count: int  # type: ignore[assignment]
    weight: float


class Lexicon:
    """Looks each word up once, since typing repeats all but the last."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._known: dict[tuple[object, ...], list[Resolved]] = {}

    def resolve(self, term: Term, is_last: bool, may_guess: bool) -> list[Resolved]:
        key = (type(term), term.label, term.roles, term.is_quoted, term.is_bridge, is_last, may_guess)
        if key not in self._known:
            self._known[key] = self._resolve(term, is_last, may_guess)
        return self._known[key]

    def _resolve(self, term: Term, is_last: bool, may_guess: bool) -> list[Resolved]:
        words = self._corpus.words
        parts = term.parts if isinstance(term, Word) and len(term.parts) > 1 else []
        spellings = {tuple(language.in_order(one)) for one in (term.text, " ".join(parts), "".join(parts))}
        counts = {stems: count for stems in sorted(spellings) if stems and (count := words.count(stems))}
        clauses, count = [Clause(stems, 1 / len(stems) ** 0.5) for stems in counts], max(counts.values(), default=0)
        if (is_last or not count) and term.text.isalnum() and len(term.text) > 1:
            longer = [one for one in words.starting_with(term.text, _ALTERNATIVES) if (one[0],) not in counts]
            share = _LONGER_WORD if count else 1
            count = count or sum(its_count for _, its_count in longer)
            # A rare longer word must not count for more than the word itself.
            clauses += [Clause([stem], share * min(words.rarity(count) / words.rarity(n), 1)) for stem, n in longer]
        # The index knows `settings.json` and `setting json` alike, and its counts are of all speakers.
        if count and (term.roles or not term.text.isalnum()) and not self._is_written(term, clauses):
            count = 0
        if count or language.is_unspaced(term.text):
            return [Resolved(term, clauses, count, 1 + words.rarity(count))]
        found = self._scanned(term, 1)
        if not found.count and may_guess and term.with_typo() is not term:
            guess = self._scanned(term.with_typo(), _TYPO)
            found = guess if guess.count else found
        if not found.count and may_guess and (parts := language.telling_parts(term.label) * (not term.is_quoted)):
            return [one for part in parts for one in self.resolve(Word(part, term.roles), False, False)]
        return [found]

    def _is_written(self, term: Term, clauses: list[Clause]) -> bool:
        """In one of the likeliest few sessions."""
        corpus, hits = self._corpus, next(self._corpus.words.hits(clauses, _is_only_user(term)), [])
        return any(term.is_in(corpus.folded(corpus.keys_by_address.get(id, ""))) for _, id in hits[:_SAMPLED])

    def _scanned(self, term: Term, share: float) -> Resolved:
        """The index knows no such word. The text may hold it inside others, which then stand in for it."""
        corpus = self._corpus
        holders = corpus.holders(term, corpus.stretches)
        around: Counter[tuple[str, ...]] = Counter()
        for text in map(corpus.folded, sorted(holders)[:_SAMPLED]):
            around.update(_stems_around(text, *span) for span in islice(term.occurrences(text), _SAMPLED))
        rarity = corpus.words.rarity(len(holders))
        clauses = [
            Clause(stems, share * min(rarity / corpus.words.rarity(corpus.words.count(stems)), 1) / len(stems))
            for stems, _ in around.most_common(_ALTERNATIVES)
            if stems
        ]
        return Resolved(term, clauses, len(holders), share * (1 + rarity))


def _is_only_user(term: Term) -> bool:
    return term.roles == frozenset(["user"])


def _stems_around(text: bytes, start: int, end: int) -> tuple[str, ...]:
    def length(side: bytes) -> int:
        return len(_IN_A_WORD.findall(side)[0])

    word = text[start - length(text[max(start - 64, 0) : start][::-1]) : end + length(text[end : end + 64])]
    return tuple(language.in_order(word.decode(errors="ignore")))


class Ranking:
    """`scope` gives each key's place, for ties."""

    def __init__(
        self, corpus: Corpus, words: list[Resolved], phrase: bytes, scope: dict[str, int], likeness: Likeness | None
    ) -> None:
        self.terms = [word.term for word in words]
        self.wanted = Wanted(self.terms, [word.weight for word in words], phrase)
        self._corpus, self._words, self._scope, self._likeness = corpus, words, scope, likeness
        self._rarest_first = sorted(words, key=lambda word: word.count)
        clauses = [clause for word in words for clause in word.clauses]
        if len(words) > 1 and len(stems := language.in_order(phrase.decode())) > 1:
            clauses.append(Clause(stems, _PHRASE))
        only_user = all(map(_is_only_user, self.terms))
        self._batches = corpus.words.hits(clauses, only_user, share=(len(scope) + 1) / (len(corpus.stretches) + 1))
        self._pairs = [corpus.pair_scores(pair, only_user) for pair in forms.neighbours(phrase)]
        self._scores: dict[str, float] = {}

    def missing(self, key: str) -> list[str]:
        text = self._corpus.text(key)
        return forms.missing_from(self.terms, [text.holds(term) for term in self.terms])

    def _more_hits(self) -> list[str] | None:
        if (batch := next(self._batches, None)) is None:
            return None
        keys = self._corpus.keys_by_address
        scores = {
            key: score + _PAIR * sum(pair.get(id, 0) for pair in self._pairs)
            for score, id in batch
            if (key := keys.get(id, "")) in self._scope
        }
        self._scores |= scores
        return list(scores)

    def _by_score(self, scores: dict[str, float]) -> list[str]:
        return sorted(scores, key=lambda key: (-round(scores[key], 3), self._scope[key]))

    @cached_property
    def head(self) -> list[str]:
        """The best sessions, whether or not they hold every word."""
        while len(self._scores) < HEAD and self._more_hits() is not None:
            pass
        # A quoted phrase has narrowed the scope already, even if the index knows none of its words.
        is_narrowed = any(term.is_quoted for term in self.terms)
        proposed = list(
            islice(dict.fromkeys([*self._by_score(self._scores), *islice(self._scope, HEAD * is_narrowed)]), HEAD)
        )
        likeness = self._likeness(self._scope, proposed) if self._likeness and proposed else {}
        meaning = _MEANING * sum(word.weight for word in self._words if word.count)
        scores = {}
        for key in dict.fromkeys([*proposed, *likeness]):
            best = self._corpus.text(key).best(self.wanted, 2)[:1]  # The second is for when the first is the title.
            if best or is_narrowed or likeness.get(key, 0) > _LEAST_LIKENESS:
                scores[key] = self._scores.get(key, 0) + sum(_BEST_PASSAGE * one.score for one in best)
        # A session without vectors yet counts as a typical one.
        typical = sum(likeness.values()) / max(len(likeness), 1)
        return self._by_score({key: one + meaning * likeness.get(key, typical) for key, one in scores.items()})[:HEAD]

    def next_best(self) -> Iterator[str]:
        """The start of `tail` that is quick to find."""
        head = set(self.head)
        return (key for key in self._by_score(self._scores) if key not in head and self._holds_all(key))

    def tail(self, holders: set[str] | None = None) -> Iterator[str | None]:
        """The other sessions that hold every word, or else those of `holders`. None is a moment to pause."""
        needed = [word for word in self._words if not word.term.is_bridge] or self._words
        rarest = min(needed, key=lambda word: (word.count, -len(word.term.needle))).term
        candidates = (self._corpus.might_hold(rarest, self._scope) if holders is None else holders) - set(self.head)
        batch: list[str] | None = list(self._scores)
        while candidates:
            chosen = candidates if batch is None else candidates.intersection(batch)
            for key in self._by_score({key: self._scores.get(key, 0) for key in chosen}):
                candidates.remove(key)
                yield key if holders is not None or self._holds_all(key) else None
            batch = self._more_hits() if candidates else None

    def _holds_all(self, key: str) -> bool:
        text = self._corpus.folded(key)
        if any(term.is_bridge for term in self.terms):
            return not forms.missing_from(self.terms, [term.is_in(text) for term in self.terms])
        return all(word.term.is_in(text) for word in self._rarest_first)
