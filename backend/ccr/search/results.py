"""A search's ranked sessions, and the passages that explain each."""

from collections.abc import Callable, Generator, Iterable, Iterator
from functools import cached_property

from ccr import turns
from ccr.index.index import Index
from ccr.model import Passage, Session
from ccr.search import deep
from ccr.search.corpus import Corpus
from ccr.search.excerpts import Match, excerpt, find_spans
from ccr.search.filters import Filters, is_same_file
from ccr.search.folding import fold_passages
from ccr.search.passages import SessionText, Wanted
from ccr.search.query import Query
from ccr.search.terms import Span, Term

_FIRST_FEW = 20  # so that `head` waits for no pool
_PER_TASK, _DEEP_PER_TASK = 50, 10
_WORTH_A_POOL = 5  # tasks


class Results:
    """The first few are known at once. The rest are worked out when they are asked for."""

    def __init__(self, query: Query, sessions: list[Session], index: Index, corpus: Corpus, filters: Filters) -> None:
        self.query = query
        self.scope = sessions
        """Those that the strict parts of the query allow."""
        self.head = sessions
        self.next_best: Iterator[Session] = iter(())
        """Some of those that follow, which are quick to find."""
        self.missing: dict[str, list[str]] = {}
        """By key, the words that a session lacks."""
        self.wanted = Wanted(query.commands, [1.0] * len(query.commands))
        self.allowed_typo = False
        self.unsearched: set[str] = set()
        """The transcripts that there was not enough memory for."""
        self._tail: Iterator[Session | None] = iter(())
        self._later: dict[str, Session] = {}
        self._index = index
        self._corpus = corpus
        self._filters = filters
        self._files = [rule.value for rule in query.filters if rule.name == "file" and not rule.is_negated]

    def rank(
        self,
        head: list[str],
        quick: Iterable[str],
        tail: Iterable[str | None],
        by_key: Callable[[str], Session],
        missing: dict[str, list[str]],
    ) -> None:
        """`quick` is as much of the tail's start as takes no scan."""
        self.head, self.missing = list(map(by_key, head)), missing
        self.next_best = map(by_key, quick)
        self._tail = (by_key(key) if key else None for key in tail)

    def in_steps(self) -> Iterator[Session | None]:
        """Best first. None is a moment to pause."""
        yield from self.head + list(self._later.values())
        keys = {session.key for session in self.head}
        for session in self._tail:
            is_new = session and session.key not in keys and session.key not in self._later
            yield self._later.setdefault(session.key, session) if session and is_new else None

    @cached_property
    def sessions(self) -> list[Session]:
        return list(filter(None, self.in_steps()))

    def first(self, count: int | None) -> list[Session]:
        return (self.head if count and count <= len(self.head) else self.sessions)[:count]

    def each[T](self, describe: Callable[[Session], T], sessions: list[Session]) -> Generator[T]:
        """`map`, on all cores if there are many. Their `matches` cost far more than finding them did."""
        yield from map(describe, sessions[:_FIRST_FEW])
        rest, per_task = sessions[_FIRST_FEW:], _DEEP_PER_TASK if self.query.deep else _PER_TASK
        if len(rest) < _WORTH_A_POOL * per_task:
            yield from map(describe, rest)
            return
        from ccr.parallel import in_order

        self._index.cache.let_go_before_fork()
        yield from in_order(describe, rest, per_task)

    def spans(self, text: str) -> list[Span]:
        """What to highlight in any text."""
        return find_spans(text, [*self.wanted.terms, *map(Term, self._files)], self.query.pattern)

    def matches(self, session: Session, limit: int = 5, is_brief: bool = False) -> list[Match]:
        """Passages that between them show every term, the best first. Brief ones have no turn, and none is deep."""
        passages = self._by_pattern(session, limit) if self.query.pattern else self._by_terms(session, limit, is_brief)
        matches = [excerpt(one, self.wanted.terms, self.query.pattern) for one in passages]
        if self._files:
            matches += self._by_files(session)
        matches = list({match.text: match for match in reversed(matches)}.values())[::-1][:limit]
        return self._with_turns(session, matches) if matches and not is_brief else matches

    def cut_from(self, text: str, match: Match) -> Match:
        """The same match, had its passage said this."""
        if text == match.passage.text:
            return match
        anew = excerpt(Passage(match.role, text, match.passage.node), self.wanted.terms, self.query.pattern)
        return anew._replace(turn=match.turn, branch=match.branch)

    def _with_turns(self, session: Session, matches: list[Match]) -> list[Match]:
        outline = turns.outlined(*self._index.rows.outline(session.key))
        places = (turns.place_of(outline, match.passage) for match in matches)
        return [match._replace(turn=turn, branch=branch) for match, (turn, branch) in zip(matches, places, strict=True)]

    def _by_files(self, session: Session) -> Iterator[Match]:
        touched = {one.text: one for one in self._index.rows.passages(session.key) if one.role == "path"}
        for path in self._filters.edited_files([session])[session.key]:
            if name := next((name for name in self._files if is_same_file(path, name)), None):
                yield excerpt(touched.get(path) or Passage("path", path, turns.NOWHERE), [Term(name)], None)

    def _by_terms(self, session: Session, limit: int, is_brief: bool) -> list[Passage]:
        if not self.wanted.terms:
            return []
        text = self._corpus.text(session.key)
        chosen = text.covering(self.wanted, limit)
        passages = self._index.rows.passages(session.key, [one.number - 1 for one in chosen if one.number])
        if any(not one.number for one in chosen):
            passages.insert(0, Passage("title", session.title))
        is_deep = self.query.deep and not is_brief
        if is_deep and (missing := {n for n, term in enumerate(self.wanted.terms) if not text.holds(term)}):
            passages[:0] = self._deep(session, missing, limit)
        return passages

    def _deep(self, session: Session, missing: set[int], limit: int) -> list[Passage]:
        found: list[Passage] = []

        def take(passages: list[Passage]) -> bool:
            # An empty title goes first, as in the saved text.
            for one in SessionText(fold_passages([Passage("title", ""), *passages])).covering(self.wanted, limit):
                if one.held & missing or len(found) < limit // 2:
                    found.append(passages[one.number - 1])
                    missing.difference_update(one.held)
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
