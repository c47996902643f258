"""Where a query's terms are in text as it was written, and short excerpts around them."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple
from unicodedata import combining, is_normalized

from ccr.model import Role
from ccr.search.folding import fold_case
from ccr.search.terms import Pattern, Span, Term

_BEFORE, _LENGTH = 60, 240
_MAX_SPANS = 500
_SPACING = re.compile(r"\s{2,}|[^\S ]")


class Match(NamedTuple):
    role: Role
    text: str
    """An excerpt on one line."""
    spans: list[Span]


def find_spans(text: str, terms: Sequence[Term], pattern: Pattern | None) -> list[Span]:
    """In order, and not overlapping."""
    found = list(islice(pattern.spans(text), _MAX_SPANS)) if pattern else []
    if terms:
        folded = fold_case(text)
        spans = [match.span() for term in terms for match in islice(term.highlighter.finditer(folded), _MAX_SPANS)]
        if spans and (len(folded) != len(text) or not is_normalized("NFC", text)):
            origins = _origins(text)
            last = len(origins) - 1
            spans = [(origins[min(start, last)][0], origins[min(end - 1, last)][1]) for start, end in spans]
        found += spans
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif end > start:
            merged.append((start, end))
    return merged


def _origins(text: str) -> list[Span]:
    """For each character of the folded text, the characters that it came from: ß becomes two, and e + ´ one."""
    origins: list[Span] = []
    start = 0
    for end in range(1, len(text) + 1):
        if end == len(text) or not combining(text[end]):
            origins += [(start, end)] * len(fold_case(text[start:end]))
            start = end
    return origins


def excerpt(role: Role, text: str, terms: Sequence[Term], pattern: Pattern | None) -> Match:
    """The stretch of a passage that has the most different matches."""
    spans = find_spans(text, terms, pattern)

    def variety(n: int) -> int:
        nearby = (span for span in spans[n : n + 12] if span[1] - spans[n][0] <= _LENGTH - _BEFORE)
        return len({text[start:end].lower() for start, end in nearby})

    best = max(range(len(spans)), key=variety, default=0) if len(terms) > 1 else 0
    first, first_end = spans[best] if spans else (0, 0)
    start = 0 if first <= _BEFORE * 3 // 2 else first - _BEFORE
    if start and 0 <= (space := text.find(" ", start, first)) < start + 20:
        start = space + 1
    end = max(start + _LENGTH, min(first_end, first + _LENGTH * 4))

    line = "…" if start else ""
    shown: list[Span] = []
    position = start
    for span_start, span_end in spans:
        if position <= span_start < end:
            line += _SPACING.sub(" ", text[position:span_start])
            position = min(span_end, end)
            matched = _SPACING.sub(" ", text[span_start:position])
            shown.append((len(line), len(line) + len(matched)))
            line += matched
    line += _SPACING.sub(" ", text[position:end]).rstrip()
    return Match(role, line + ("…" if end < len(text.rstrip()) else ""), shown)
