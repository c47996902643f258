"""The rows that a query names: by title, folder, branch or agent. It also reads fzf's operators."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ccr.model import Session
from ccr.render.places import place
from ccr.render.units import folder
from ccr.search.folding import fold_case

_OPERATOR = re.compile(r"(!?)(\^?)'?(.*?)(\$?)")
_SHORTEST_ABBREVIATION = 3


class Named(NamedTuple):
    """Folded."""

    session: Session
    where: str
    both: str

    @property
    def title(self) -> str:
        return self.both[: -len(self.where) - 1]


def _is_operator(token: str) -> bool:
    return token[0] in "^!" or token.endswith("$") or (token[0] == "'" and not token.endswith("'"))


def split_operators(query: str) -> tuple[list[list[str]], str]:
    """The terms with `^`, `!`, `'`, `$` or `|`, in groups of which one must hold; and the rest of the query."""
    groups: list[list[str]] = []
    is_joining = False
    for token in re.findall(r'\S*"[^"]*"?|\S+', query):
        if token != "|":
            groups += [[*groups.pop(), token]] if is_joining and groups else [[token]]
        is_joining = token == "|"
    rules = [one for one in groups if len(one) > 1 or _is_operator(one[0])]
    return rules, " ".join(one[0] for one in groups if one not in rules)


class Names:
    def __init__(self, sessions: list[Session], has_agents: bool) -> None:
        self._has_agents = has_agents
        self._places: dict[object, str] = {}
        self.rows = list(map(self.row_of, sessions))
        self._last: tuple[list[str], list[Named]] = [], self.rows

    def row_of(self, one: Session) -> Named:
        if (key := (one.cwd, one.repository, one.store, one.branch)) not in self._places:
            names = (one.agent * self._has_agents, place(one), folder(one.cwd) * bool(one.repository), one.branch or "")
            self._places[key] = fold_case(" ".join(names))
        return Named(one, self._places[key], f"{fold_case(one.title)} {self._places[key]}")

    def allowed(self, rules: list[list[str]]) -> list[Named]:
        rows = self.rows
        for group in rules:
            tests = list(map(self._test, group))
            rows = [row for row in rows if any(test(row) for test in tests)]
        return rows

    def holding(self, words: list[str]) -> list[Named]:
        """A quick first cut for `is_named`. It starts from what an earlier key found, if it can."""
        rows = self._last[1] if all(any(old in word for word in words) for old in self._last[0]) else self.rows
        for word in sorted(words, key=len, reverse=True):
            rows = [row for row in rows if word in row.both]
        self._last = words, rows
        return rows

    def _test(self, token: str) -> Callable[[Named], bool]:
        negation, start, word, end = _OPERATOR.fullmatch(fold_case(token)).groups()  # type: ignore[union-attr]
        if not word:
            return lambda row: True

        def holds(row: Named) -> bool:
            if start:
                return (row.session.agent if self._has_agents else row.title).startswith(word)
            return any(one.rstrip().endswith(word) for one in (row.title, row.where)) if end else word in row.both

        return lambda row: holds(row) != bool(negation)


def is_named(row: Named, words: list[str]) -> bool:
    """In a title, a word must start one. Part of a longer word is left to the ranking, which thinks less of it."""
    return all(word in row.where or _starts_a_word(word, row.title) for word in words)


def _starts_a_word(word: str, text: str) -> bool:
    position = text.find(word)
    while position > 0 and text[position - 1].isalpha() and word[0].isascii() and text[position - 1].isascii():
        position = text.find(word, position + 1)
    return position >= 0


def abbreviated(rows: list[Named], words: list[str]) -> list[Session]:
    """Where each word's letters lie in order inside one word, from its first, as `pymt` in `payment`."""
    for word in words:
        gaps = (rf"(?:[^\W{letter}]|-)*+{letter}" for letter in word[1:])
        is_short_for = word.isalnum() and len(word) >= _SHORTEST_ABBREVIATION
        find = re.compile(rf"{word[0]}(?<!\w.){''.join(gaps)}" if is_short_for else re.escape(word)).search
        rows = [row for row in rows if find(row.both)]
    return [row.session for row in rows]
