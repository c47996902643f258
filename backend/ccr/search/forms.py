"""A query's words as people remember them: in another form or spelling, among filler and punctuation."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import AnyStr

from ccr.model import Role
from ccr.search import language
from ccr.search.folding import fold, fold_case
from ccr.search.terms import Span, Spelling, Term

_SHORTEST_ROOT = 3
_MOST_WORDS = 32
_LETTERS = {bytes: re.compile(b"[a-z]*"), str: re.compile("[a-z]*")}


class Word(Term):
    """Found as a substring, as a whole word with the same stem, or with its parts joined another way."""

    def __init__(self, typed: str, roles: Iterable[Role] | None = None, is_bridge: bool = False) -> None:
        super().__init__(typed, roles)
        self.is_bridge = is_bridge
        self.parts = language.parts(typed)
        self._stems = language.stems(self.text)
        self._spelled = [self.text]
        if len(self.parts) > 1:
            self._spelled = list(dict.fromkeys([self.text, *(joint.join(self.parts) for joint in ("", "_", "-", " "))]))
        elif self.text.isascii() and self.text.isalpha():
            root = self.text
            while not all(stem.startswith(root) for stem in self._stems):
                root = root[:-1]
            # The stem of "running" is in "runs", but that of "policy", "polici", is not even in itself.
            self._spelled = [root if len(root) >= _SHORTEST_ROOT else self.text]
        self.clues = [one.encode() for one in self._spelled]
        self._is_letters = self.needle.isalpha()
        self._forms: dict[str | bytes, bool] = {}
        self._has_forms = len(self._spelled) == 1 and self._spelled[0] != self.text

    @property
    def spellings(self) -> list[Spelling]:
        return [tuple(one) for one in self._spelled]

    @property
    def is_its_spellings(self) -> bool:
        return super().is_its_spellings and not self._has_forms

    def anywhere(self, text: bytes) -> Iterator[Span]:
        return self._find(text, self.clues, self.needle)

    def written_in(self, text: str) -> Iterator[Span]:
        return self._find(text, self._spelled, self.text) if any(map(text.__contains__, self._spelled)) else iter(())

    def is_in(self, text: bytes) -> bool:
        return (self.roles is None and text.find(self.needle) >= 0) or any(self.occurrences(text))

    def is_whole_in(self, line: bytes) -> bool:
        if not self._is_letters or len(self.clues) > 1:
            return super().is_whole_in(line)
        return any(map(self._is_form, self._words_from_root(line)))

    @cached_property
    def _words_from_root(self) -> Callable[[bytes], list[bytes]]:
        return re.compile(b"%s(?<![a-z]%s)[a-z]*" % (self.clues[0], self.clues[0])).findall

    def _is_form(self, word: str | bytes) -> bool:
        if (known := self._forms.get(word)) is None:
            known = self._forms[word] = language.stems(word if isinstance(word, str) else word.decode()) == self._stems
        return known

    def _find(self, text: AnyStr, clues: list[AnyStr], whole: AnyStr) -> Iterator[Span]:
        letters_from = _LETTERS[type(text)].match  # type: ignore[attr-defined]
        for clue in clues:
            start = text.find(clue)
            while start >= 0:
                starts_a_word = self._is_letters and not text[start - 1 : start].isalpha()
                if starts_a_word and (word := letters_from(text, start)[0]) and self._is_form(word):
                    yield start, start + len(word)
                elif not self._has_forms:
                    yield start, start + len(clue)
                elif text.startswith(whole, start):
                    yield start, start + len(whole)
                start = text.find(clue, start + len(clue))


def remembered(typed: list[Term]) -> list[Term]:
    """The words that count among those that were typed. Quoted ones stay as they are."""
    loose = [term for term in typed if not term.is_quoted]
    roles = loose[0].roles if loose else None
    words: list[Term] = []
    for token in language.LEAD_IN.sub("", " ".join(term.label for term in loose)).split():
        for piece, is_unspaced in language.pieces(token):
            cut = (is_unspaced and language.pairs(piece)) or [piece]
            words += [Word(one, roles, is_bridge=0 < n < len(cut) - 1) for n, one in enumerate(cut)]
    telling = [word for word in words if fold_case(word.label).replace("’", "'") not in language.FILLER]
    quoted = [term for term in typed if term.is_quoted]
    # A query of nothing but filler or punctuation means just that.
    chosen = telling if telling or quoted else words or loose
    distinct: dict[bytes, Term] = {}
    for word in chosen:
        distinct.setdefault(word.needle, word)
    return [*quoted, *distinct.values()][:_MOST_WORDS]


def as_phrase(typed: list[Term]) -> bytes:
    """Empty if that is no more than a word."""
    phrase = fold(" ".join(term.label for term in typed)).strip(b" ?.!,")
    return b"" if phrase.isalnum() else phrase


def neighbours(phrase: bytes) -> list[tuple[str, str]]:
    """The pairs of stems that stand side by side. Filler counts here, beside a word that tells."""
    stems = language.in_order(language.LEAD_IN.sub("", phrase.decode()))
    filler = set(language.stems(" ".join(language.FILLER)))
    return [pair for pair in dict.fromkeys(pairwise(stems)) if not filler.issuperset(pair)][:_MOST_WORDS]


def missing_from(words: list[Term], held: list[bool]) -> list[str]:
    missing: list[str] = []
    for n, word in enumerate(words):
        if held[n] or (word.is_bridge and held[n - 1] and held[n + 1 : n + 2] == [True]):
            continue
        follows_a_pair = n and not held[n - 1] and (word.is_bridge or words[n - 1].is_bridge)
        if follows_a_pair and missing:
            missing[-1] += word.label[1:]
        else:
            missing.append(word.label)
    return missing
