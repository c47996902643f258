"""What a query looks for in a session's folded text."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from ccr.errors import MisuseError
from ccr.model import Role
from ccr.search.folding import ROLE_MARKS, fold

Span = tuple[int, int]
Spelling = tuple[str | None, ...]
"""Characters, where None stands for any one letter."""

_ANY_LETTER = rb"(?:[0-9a-z_]|[\xc2-\xf4][\x80-\xbf]+)"
# Anything is one typo away from a shorter word.
_SHORTEST_WITH_TYPO = 4
_LONGEST_WITH_TYPO = 64
SECONDS_PER_MESSAGE = 2


class Term:
    """A word or a phrase, to be found as a substring."""

    is_bridge = False
    """A pair of characters inside an unspaced run, which may only be where two words meet."""

    def __init__(self, text: str, roles: Iterable[Role] | None = None, is_quoted: bool = False) -> None:
        self.needle = fold(text)
        self.text = self.needle.decode()
        self.label = text
        """As it was typed."""
        self.clues = [self.needle]
        """Text that holds the term holds one of these."""
        self.roles = None if roles is None else frozenset(roles)
        """Who must have said it; None for anyone, the title included."""
        self.is_quoted = is_quoted
        self._marks = None if self.roles is None else b"".join(ROLE_MARKS[role] for role in self.roles)

    @property
    def spellings(self) -> list[Spelling]:
        return [tuple(self.text)]

    @property
    def patterns(self) -> list[bytes]:
        """For ripgrep. Between them they match its spellings."""
        return [bytes_pattern(self.spellings)]

    @property
    def is_its_spellings(self) -> bool:
        """Whether finding one of its spellings settles it."""
        return self.roles is None

    def anywhere(self, text: bytes) -> Iterator[Span]:
        """Occurrences, whoever said them, in no particular order."""
        position = text.find(self.needle)
        while position >= 0:
            yield position, position + len(self.needle)
            position = text.find(self.needle, position + len(self.needle))

    def occurrences(self, text: bytes) -> Iterator[Span]:
        if self._marks is None:
            yield from self.anywhere(text)
            return
        line_start = line_end = 0
        for start, end in self.anywhere(text):
            if not line_start <= start < line_end:
                line_start, line_end = text.rfind(b"\n", 0, start) + 1, text.find(b"\n", start) % (len(text) + 1)
            if text[line_start] in self._marks:
                yield start, end

    def is_in(self, text: bytes) -> bool:
        return self.needle in text if self._marks is None else any(self.occurrences(text))

    def is_whole_in(self, line: bytes) -> bool:
        """Not only as part of a longer word."""
        spans = self.anywhere(line)
        return any(not (line[start - 1 : start].isalpha() or line[end : end + 1].isalpha()) for start, end in spans)

    def written_in(self, text: str) -> Iterator[Span]:
        """Occurrences in text whose case is folded but whose spacing is as it was."""
        return (match.span() for match in self._highlighter.finditer(text))

    @cached_property
    def _highlighter(self) -> re.Pattern[str]:
        def pattern(character: str | None) -> str:
            return r"\w" if character is None else r"[\s\0]+" if character == " " else re.escape(character)

        longest_first = sorted(self.spellings, key=len, reverse=True)
        return re.compile("|".join("".join(map(pattern, spelling)) for spelling in longest_first))

    def with_typo(self) -> Term:
        is_eligible = not self.is_quoted and _SHORTEST_WITH_TYPO <= len(self.text) <= _LONGEST_WITH_TYPO
        return TypoTerm(self.label, self.roles) if is_eligible else self


class TypoTerm(Term):
    """A word with at most one letter added, dropped or changed, or two swapped.

    One typo leaves either the start or the end of the word intact, and a plain search finds those quickly.
    """

    def __init__(self, text: str, roles: Iterable[Role] | None) -> None:
        super().__init__(text, roles)
        middle = (len(self.text) - 1) // 2
        start, end = tuple(self.text[:middle]), tuple(self.text[middle + 1 :])
        rests = [spelling[middle:] for spelling in self.spellings if spelling[:middle] == start]
        heads = [spelling[: -len(end)] for spelling in self.spellings if spelling[:middle] != start]
        self._from_start = re.compile(bytes_pattern([start]) + b"(?:%s)" % bytes_pattern(rests))
        self._end = self.text[middle + 1 :].encode()
        self.clues = [self.text[:middle].encode(), self._end]
        self._before_end = re.compile(rb"(?:%s)\Z" % bytes_pattern(heads))
        self._to_end = b"(?:%s)%s" % (bytes_pattern(heads), bytes_pattern([end]))

    @property
    def patterns(self) -> list[bytes]:
        """Apart, each has a plain string to look for, which makes two scans three times as quick as one."""
        return [self._from_start.pattern, self._to_end]

    @cached_property
    def spellings(self) -> list[Spelling]:
        word: Spelling = tuple(self.text)
        spellings = [word]
        for n in range(len(word)):
            spellings.append((*word[:n], None, *word[n + 1 :]))
            if len(word) > _SHORTEST_WITH_TYPO:
                spellings.append(word[:n] + word[n + 1 :])
            if n:
                spellings.append((*word[:n], None, *word[n:]))
                spellings.append((*word[: n - 1], word[n], word[n - 1], *word[n + 1 :]))
        return list(dict.fromkeys(spellings))

    def anywhere(self, text: bytes) -> Iterator[Span]:
        for match in self._from_start.finditer(text):
            yield match.span()
        reach = len(self.needle) - len(self._end) + 4
        position = text.find(self._end)
        while position >= 0:
            if head := self._before_end.search(text, max(position - reach, 0), position):
                yield head.start(), position + len(self._end)
            position = text.find(self._end, position + 1)

    def is_in(self, text: bytes) -> bool:
        return any(self.occurrences(text))


class Pattern:
    """A user's regular expression. Some take for ever on ordinary text, and only the `regex` module can be stopped."""

    def __init__(self, source: str) -> None:
        import regex

        try:
            self._compiled = regex.compile(source, regex.IGNORECASE | regex.MULTILINE)
        except (regex.error, OverflowError, RecursionError) as error:
            raise MisuseError("search.bad_pattern", pattern=source, reason=error) from error

    def spans(self, text: str) -> Iterator[Span]:
        try:
            limit = SECONDS_PER_MESSAGE * (1 + len(text) / 1e6)
            yield from (match.span() for match in self._compiled.finditer(text, timeout=limit))
        except TimeoutError as error:
            raise MisuseError(
                "search.slow_pattern", pattern=self._compiled.pattern, seconds=SECONDS_PER_MESSAGE
            ) from error


def bytes_pattern(spellings: list[Spelling]) -> bytes:
    """A regular expression over folded bytes that Python and ripgrep read alike."""

    def pattern(character: str | None) -> bytes:
        return _ANY_LETTER if character is None else b"".join(b"\\x%02x" % byte for byte in character.encode())

    return b"|".join(b"".join(map(pattern, spelling)) for spelling in spellings)
