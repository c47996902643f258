"""Hiding secrets in text that leaves the user's hands. Mask before cutting: half a key is not recognised."""

import re
from collections.abc import Iterable, Iterator

MASK = "[masked]"
SHORTEST = 6
FEW = 50
"""As many strings as it is quicker to look for one by one."""


class Masker:
    """For one session. A secret that it has recognised once is hidden wherever else it stands."""

    def __init__(self) -> None:
        self.known: set[str] = set()
        self._lengths: dict[str, set[int]] = {}
        """Of the known ones, by their first few characters."""
        self._hidden: set[str] = set()

    @property
    def count(self) -> int:
        """How many different secrets it has hidden."""
        return len(self._hidden)

    def know(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            self.known.add(secret)
            self._lengths.setdefault(secret[:SHORTEST], set()).add(len(secret))

    def learn(self, text: str, with_keys: bool = True) -> None:
        """`with_keys` is for the long random ones that only the rule set knows."""
        self._recognised(text, with_keys)

    def __call__(self, text: str) -> str:
        spans = [*self._recognised(text), *self._repeated(text)]
        pieces, position = [], 0
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= position:
                pieces += [text[position:start], MASK]
                self._hidden.add(text[start:end])
            position = max(position, end)
        return "".join(pieces) + text[position:]

    def _recognised(self, text: str, with_keys: bool = True) -> list[tuple[int, int]]:
        if len(text) < SHORTEST:
            return []
        from ccr.masking import rules, values

        spans = rules.secrets_in(text, with_keys)
        self.know(values.distinctive(text, spans))
        return spans

    def _repeated(self, text: str) -> Iterator[tuple[int, int]]:
        for start in self._starts(text):
            for length in self._lengths.get(text[start : start + SHORTEST], ()):
                if (secret := text[start : start + length]) in self.known and not _is_by_chance(text, start, secret):
                    yield start, start + len(secret)

    def _starts(self, text: str) -> Iterator[int]:
        if len(self._lengths) > FEW:
            yield from range(len(text))
            return
        for opening in self._lengths:
            start = -1
            while (start := text.find(opening, start + 1)) >= 0:
                yield start


def _is_by_chance(text: str, start: int, secret: str) -> bool:
    """A number may be part of a hash, and a short word part of a longer one. Some programs take `-pPASSWORD`."""
    before, end = "" if text.endswith("-p", 0, start) else text[start - 1 : start], start + len(secret)
    return bool(re.fullmatch(r"\d+|[A-Za-z]{1,11}", secret) and re.search("[A-Za-z0-9]", before + text[end : end + 1]))
