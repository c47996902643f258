"""A search's ranked sessions, and the passages that explain each."""

from collections.abc import Callable, Iterator
from itertools import islice

from ccr.index.index import Index
from ccr.model import Passage, Session
from ccr.search import deep
from ccr.search.corpus import Corpus
from ccr.search.excerpts import Match, excerpt, find_spans
from ccr.search.filters import Filters, is_same_file
from ccr.search.folding import fold_passages
from ccr.search.query import Query
from ccr.search.terms import Span, Term

_PASSAGES_WEIGHED = 300


class Results:
    def __init__(self, query: Query, sessions: list[Session], index: Index, corpus: Corpus, filters: Filters) -> None:
        self.query = query
        self.sessions = sessions
        self.allowed_typo = False
        self.unsearched: set[str] = set()
        """The transcripts that there was not enough memory for."""
        self._index = index
        self._corpus = corpus
        self._filters = filters
        self._terms = query.words + query.commands
        self._files = [rule.value for rule in query.filters if rule.name == "file" and not rule.is_negated]

    def spans(self, text: str) -> list[Span]:
        """What to highlight in any text."""
        return find_spans(text, self._terms + [Term(name) for name in self._files], self.query.pattern)

    def phrase_spans(self, text: str) -> list[Span]:
        """Where the words occur one after the other."""
        words = self.query.words
        return find_spans(text, [Term(" ".join(word.text for word in words))], None) if words else []

    def matches(self, session: Session, limit: int = 5) -> list[Match]:
        """Passages that between them show every term, the fullest first."""
        passages = self._by_pattern(session, limit) if self.query.pattern else self._by_terms(session, limit)
        matches = [excerpt(one.role, one.text, self._terms, self.query.pattern) for one in passages]
        if self._files:
            edited = self._filters.edited_files([session])[session.key]
            files = [(path, name) for path in edited for name in self._files if is_same_file(path, name)]
            matches += [excerpt("path", path, [Term(name)], None) for path, name in files]
        return list({match.text: match for match in reversed(matches)}.values())[::-1][:limit]

    def _by_terms(self, session: Session, limit: int) -> list[Passage]:
        if not self._terms:
            return []
        text = self._corpus.folded(session.key)
        # With one term, every passage that holds it weighs the same.
        weighed = self._weigh(text, limit + 1 if len(self._terms) == 1 else _PASSAGES_WEIGHED)
        in_title = weighed.pop(0, set())
        numbers = _choose(weighed, limit)
        written = self._corpus.passages(session.key, session.title)
        passages = [written[number] for number in numbers if number < len(written)]
        missing = set(range(len(self._terms))).difference(*(weighed[number] for number in numbers))
        if in_title & missing:
            passages.insert(0, written[0])
        if self.query.deep and missing - in_title:
            passages[:0] = self._deep(session, missing - in_title, limit)
        return passages

    def _weigh(self, text: bytes, most: int = _PASSAGES_WEIGHED) -> dict[int, set[int]]:
        """The line number of each passage that holds a term, and which terms it holds."""
        starts: dict[int, set[int]] = {}
        for n, term in enumerate(self._terms):
            for start in islice(_passage_starts(term, text), most):
                starts.setdefault(start, set()).add(n)
        weighed = {}
        number = position = 0
        for start in sorted(starts):
            number, position = number + text.count(b"\n", position, start), start
            weighed[number] = starts[start]
        return weighed

    def _deep(self, session: Session, missing: set[int], limit: int) -> list[Passage]:
        found: list[Passage] = []

        def take(passages: list[Passage]) -> bool:
            for number, held in self._weigh(fold_passages(passages)).items():
                if held & missing or len(found) < limit // 2:
                    found.append(passages[number])
                    missing.difference_update(held)
            return not missing

        self._read_deep(session, take)
        return found

    def _by_pattern(self, session: Session, limit: int) -> list[Passage]:
        found: list[Passage] = []

        def take(passages: list[Passage]) -> bool:
            found.extend(passage for passage in passages if len(found) < limit and pattern_holds(self.query, passage))
            return len(found) >= limit

        title, *passages = self._corpus.passages(session.key, session.title)
        take(passages)
        if not found:
            take([title])
        if not found and self.query.deep:
            self._read_deep(session, take)
        return found

    def _read_deep(self, session: Session, take: Callable[[list[Passage]], bool]) -> None:
        for text in deep.texts_of(self._index, [session]):
            text.read(take)


def pattern_holds(query: Query, passage: Passage) -> bool:
    is_wanted = query.roles is None or passage.role in query.roles
    return bool(query.pattern and is_wanted and next(query.pattern.spans(passage.text), None))


def _passage_starts(term: Term, text: bytes) -> Iterator[int]:
    line_start = line_end = 0
    for start, _ in term.occurrences(text):
        if not line_start <= start < line_end:
            line_start, line_end = text.rfind(b"\n", 0, start) + 1, text.find(b"\n", start)
            yield line_start


def _choose(weighed: dict[int, set[int]], limit: int) -> list[int]:
    """First what adds the most terms not shown yet, then what holds the most, then the earliest."""
    chosen: list[int] = []
    shown: set[int] = set()
    remaining = sorted(weighed, key=lambda number: -len(weighed[number]))
    while remaining and len(chosen) < limit:
        best = max(remaining, key=lambda number: len(weighed[number] - shown))
        if not weighed[best] - shown:
            return chosen + remaining[: limit - len(chosen)]
        remaining.remove(best)
        chosen.append(best)
        shown |= weighed[best]
    return chosen
