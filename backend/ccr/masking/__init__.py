"""Hiding secrets in text that leaves the user's hands. Mask before cutting: half a key is not recognised."""

import re
from collections.abc import Iterable

MASK = "[masked]"
_SHORTEST = 6
# A short hash, a quantity, e2e and its like, or the name of a standard.
_NO_CLUE = (
    r"(?i)[0-9a-f]{7,12}|\d{1,6}[a-z]{1,3}|[a-z]\d{1,2}[a-z]?|(?:sha|md|utf|base|u?int|float|http|ipv|oauth|amd|arm)\d+"
)
_is_word_or_name = re.compile(
    r"[A-Z]?[a-z]{1,11}|[A-Z]{1,11}|[a-z]+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+|[a-z]+(?:[A-Z][a-z]{2,})+|\W+"
).fullmatch
"""Such as `postgres` or `reset_password`, which is no secret where it stands for itself."""
FEW = 50
"""As many strings as it is quicker to look for one by one."""


def clues_in(text: str) -> set[str]:
    """The runs that mix letters and digits, but for everyday ones. They lead to a secret quickly."""
    runs = set(re.findall(r"[A-Za-z0-9]{3,}", _without_flags(text)))
    return {run for run in runs if not (run.isalpha() or run.isdigit() or re.fullmatch(_NO_CLUE, run))}


def faint_clues_in(text: str) -> set[str]:
    """What else could be part of a password, such as a short hash or Winter_2024. Nearly all are harmless."""
    from ccr.masking.rules import is_jumbled

    text = _without_flags(text)
    found = set(re.findall(r"(?<![A-Za-z0-9])(?:\d{6,}|[a-z]{12,}|[a-z]++(?:-[a-z]++){2,})(?![A-Za-z0-9])", text))
    found.update(re.findall(r"(?<![A-Za-z0-9])[A-Za-z]{5,}+[!#$%]", text))
    for run, signs, next_run in set(re.findall(r"([A-Za-z0-9]++)(?=(?:([!#-&(-/:;=?@^_~]++)([A-Za-z0-9]++))?)", text)):
        pair = run + signs + next_run
        # A password's last sign is no part of a run.
        if len(run) >= _SHORTEST - 1 and (_is_mixed(run) or (run.isalpha() and len(run) >= 8 and is_jumbled(run))):
            found.add(run)
        elif len(pair) > 3 and signs and (_is_mixed(pair) or signs.strip("()*,-./:;=_")):
            found.add(pair)
    return {one for one in found if not clues_in(one)}


def _without_flags(text: str) -> str:
    """Some programs take a password straight after `-p`."""
    return text.replace(" -p", " ")


def _is_mixed(text: str) -> bool:
    return bool(re.search("[0-9]", text) and re.search("[A-Za-z]", text))


class Masker:
    """For one session. A secret that it has recognised once is hidden wherever else it stands."""

    def __init__(self) -> None:
        self._known: dict[str, set[str]] = {}
        """By a clue, or by "" if it has none."""
        self._hidden: set[str] = set()

    @property
    def count(self) -> int:
        """How many different secrets it has hidden."""
        return len(self._hidden)

    def learn(self, texts: Iterable[str], with_keys: bool = True) -> None:
        """`with_keys` is for the long random ones that only the rule set knows."""
        self._spans("\n\n".join(texts), with_keys)

    def __call__(self, text: str) -> str:
        spans = self._spans(text)
        for clue in self._known if len(self._known) <= FEW else {"", *clues_in(text)} & self._known.keys():
            for secret in self._known[clue]:
                start = -1
                while (start := text.find(secret, start + 1)) >= 0:
                    end = start + len(secret)
                    # A number may be part of a hash by chance.
                    if not (secret.isdigit() and (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())):
                        spans.append((start, end))
        pieces, position = [], 0
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= position:
                pieces += [text[position:start], MASK]
                self._hidden.add(text[start:end])
            position = max(position, end)
        return "".join(pieces) + text[position:]

    def _spans(self, text: str, with_keys: bool = True) -> list[tuple[int, int]]:
        if len(text) < _SHORTEST:
            return []
        from ccr.masking import rules

        spans = rules.secrets_in(text, with_keys)
        for secret in (text[start:end] for start, end in spans):
            if len(secret) >= _SHORTEST and not _is_word_or_name(secret):
                self._known.setdefault(max(clues_in(secret), key=len, default=""), set()).add(secret)
        return spans
