"""Which of a session's passages answer a query best."""

from bisect import bisect
from collections.abc import Sequence
from heapq import nlargest
from itertools import accumulate
from math import sumprod
from typing import NamedTuple

from ccr.search.folding import ROLE_MARKS
from ccr.search.terms import Term

_PART_OF_A_WORD = 0.6
_CHECKED = 2
_TYPICAL_LENGTH, _SHORTEST = 300, 80
_BY_ROLE = {ROLE_MARKS["user"][0]: 1.05, ROLE_MARKS["command"][0]: 0.8, ROLE_MARKS["path"][0]: 0.7}


class Wanted(NamedTuple):
    terms: Sequence[Term]
    weights: Sequence[float]
    phrase: bytes = b""
    """The terms as they were typed, one after the other."""


class Scored(NamedTuple):
    score: float
    number: int
    """Its line in the folded text, where the title is 0."""
    held: frozenset[int]
    """The positions of the terms that it holds."""


class SessionText:
    """Folded. It remembers where each term may be, since typing changes only the last."""

    def __init__(self, folded: bytes) -> None:
        self.folded = folded
        self._lines = folded.split(b"\n")
        self._ends = list(accumulate(len(line) + 1 for line in self._lines))
        self._last: tuple[Wanted, int, list[Scored]] | None = None
        self._brevity: dict[int, float] = {}
        self._clued: dict[tuple[bytes, ...], list[int]] = {}

    def _lines_with(self, term: Term) -> list[int]:
        clues = tuple(term.clues)
        if clues not in self._clued:
            found = list(map(self._lines_holding, clues))
            self._clued[clues] = found[0] if len(found) == 1 else sorted(set().union(*found))
        return self._clued[clues]

    def _lines_holding(self, clue: bytes) -> list[int]:
        find, ends, numbers = self.folded.find, self._ends, []
        position = find(clue)
        while 0 <= position < len(self.folded):
            numbers.append(number := bisect(ends, position))
            position = find(clue, ends[number])
        return numbers

    def holds(self, term: Term) -> bool:
        return any(term.is_in(self._lines[number]) for number in self._lines_with(term))

    def best(self, wanted: Wanted, count: int) -> list[Scored]:
        if self._last is None or self._last[:2] != (wanted, count):
            self._last = wanted, count, self._best(wanted, count)
        return self._last[2]

    def _best(self, wanted: Wanted, count: int) -> list[Scored]:
        """By a quick estimate that is never too low, and then a close look at the leaders."""
        estimates: dict[int, float] = {}
        for term, weight in zip(wanted.terms, wanted.weights, strict=True):
            for number in self._lines_with(term):
                estimates[number] = estimates.get(number, 0) + weight
        brevity = self._brevity
        for number in estimates.keys() - brevity.keys():
            line = self._lines[number]
            length = max(len(line), _SHORTEST) / _TYPICAL_LENGTH
            brevity[number] = 2 / (1.3 + 0.7 * length**0.5) * _BY_ROLE.get(line[0], 1)
        whole = sum(wanted.weights) * 0.999
        full = (number for number, estimate in estimates.items() if estimate >= whole) if wanted.phrase else ()
        bonus = {number: whole for number in full if self._lines[number].find(wanted.phrase) >= 0}
        estimates = {number: estimate * brevity[number] for number, estimate in estimates.items()}
        for number in bonus:
            estimates[number] += whole
        scored: list[Scored] = []
        for number in sorted(estimates, key=estimates.__getitem__, reverse=True):
            if len(scored) >= count + _CHECKED or sum(one.score >= estimates[number] for one in scored) >= count:
                break
            shares = [_share(term, self._lines[number]) for term in wanted.terms]
            if held := frozenset(n for n, share in enumerate(shares) if share):
                score = sumprod(shares, wanted.weights) * brevity[number] + bonus.get(number, 0)
                scored.append(Scored(score, number, held))
        return nlargest(count, scored, key=lambda one: one.score)

    def covering(self, wanted: Wanted, count: int) -> list[Scored]:
        """The best, then those that show terms not shown yet, then the next best. The title only if it must."""
        ranked = [one for one in self.best(wanted, count + 1) if one.number]
        chosen, unshown = ranked[:1], set(range(len(wanted.terms)))
        while len(chosen) < count and (unshown := unshown.difference(*(one.held for one in chosen))):
            others = Wanted(wanted.terms, [weight * (n in unshown) for n, weight in enumerate(wanted.weights)])
            adding = [one for one in self.best(others, 2) if one.held & unshown]
            if not adding:
                break
            chosen.append(min(adding, key=lambda one: not one.number))
        numbers = {one.number for one in chosen}
        return (chosen + [one for one in ranked if one.number not in numbers])[:count]


def _share(term: Term, line: bytes) -> float:
    if max(map(line.find, term.clues)) < 0 or not term.is_in(line):
        return 0.0
    return 1.0 if term.is_whole_in(line) else _PART_OF_A_WORD
