"""Where a query's terms are in text as it was written, and short excerpts around them."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple
from unicodedata import combining, is_normalized

from ccr.model import Passage, Role
from ccr.search.folding import fold_case
from ccr.search.terms import Pattern, Span, Term

_BEFORE, _LENGTH = 60, 240
_MAX_SPANS = 500
_PROSE = ("user", "assistant", "thinking", "subagent")
_WORDS_OF_A_REPEAT = 3
_WORD = re.compile(r"[0-9A-Za-z]+|[^\W_]")
_CUT_WORD = re.compile("[0-9A-Za-z]*…$")
_SPACING = re.compile(r"\s{2,}|[^\S ]")
_LINE_MARKUP = re.compile(r"[ \t]*(?:[-|: =*_]{3,}(?=\n)|#{1,6} |[-*>] |\| )?")
_BREAKS = re.compile(rf"([.:!?]?)(?: \|)?(?:[ \t\r]*\n{_LINE_MARKUP.pattern})+")
_INLINE_MARKUP = re.compile(
    r"(?<![^\s(])\*\*(?=[^\s*])(?=[^\n]*\*\*)|(?<=[^\s*/])\*\*(?![\w/*])|```\w*|`|\[(?=[^]\n]*\]\(http)|\]\(http[^)\s]*\)?|[│├└┌┐┘─]+"
)


class Match(NamedTuple):
    role: Role
    text: str
    """An excerpt on one line."""
    spans: list[Span]
    passage: Passage
    turn: int | None = None
    """The number that `view -r` takes."""
    branch: int | None = None
    """Unless it is on the active one."""

    def beyond(self, title: str) -> Match | None:
        """Less what it repeats of a title as shown, which is often a prompt's start. None if no match is left."""
        ending = _WORD.findall(_CUT_WORD.sub("", title))[-_WORDS_OF_A_REPEAT:]
        if self.role != "user" or not ending or ending[-1] not in self.text:
            return None if self.role == "title" else self
        words = list(_WORD.finditer(self.text))
        runs = (words[n : n + len(ending)] for n in range(len(words)))
        if not (end := next((run[-1].end() for run in runs if [word[0] for word in run] == ending), 0)):
            return self
        # A later prompt may only happen to have the title's last words.
        if any(fold_case(self.text[start:stop]) not in fold_case(title) for start, stop in self.spans if stop <= end):
            return self
        end += self.text.startswith(" ", end)
        spans = [(max(start - end, 0) + 1, stop - end + 1) for start, stop in self.spans if stop > end]
        return self._replace(text="…" + self.text[end:], spans=spans) if spans else None


def find_spans(text: str, terms: Sequence[Term], pattern: Pattern | None) -> list[Span]:
    """In order, and not overlapping."""
    found = list(islice(pattern.spans(text), _MAX_SPANS)) if pattern else []
    if terms:
        folded = fold_case(text)
        spans = [span for term in terms for span in islice(term.written_in(folded), _MAX_SPANS)]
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


def without_markdown(text: str) -> str:
    """On one line, with a dot where a line ended in mid-air."""
    text = _INLINE_MARKUP.sub("", text)
    if "\n" in text:
        text = _BREAKS.sub(lambda found: f"{found[1]} " if found[1] else " · ", text)
    return " ".join(text.split()).removesuffix(" ·")


def excerpt(passage: Passage, terms: Sequence[Term], pattern: Pattern | None) -> Match:
    """The stretch of a passage that has the most different matches, from the start of its sentence if that is near."""
    text, is_prose = passage.text, passage.role in _PROSE
    spans = find_spans(text, terms, pattern)
    kinds = [text[start : min(end, start + 4)].lower() for start, end in spans]

    def variety(n: int) -> int:
        return len(set(kinds[n : bisect(spans, (spans[n][0] + _LENGTH - _BEFORE,), n)]))

    best = max(range(len(spans)), key=variety, default=0) if len(terms) > 1 else 0
    first, first_end = spans[best] if spans else (0, 0)
    start = max(first - _BEFORE, 0)
    opening = max(text.rfind("\n", start, first), text.rfind(". ", start, first)) if is_prose else -1
    line = ""
    if opening >= 0:
        start = opening + 1
    elif first <= _BEFORE * 3 // 2:
        start = 0
    else:
        line, space = "…", text.find(" ", start, first)
        start = space + 1 if 0 <= space < start + 20 else start
    if is_prose and (markup := _LINE_MARKUP.match(text, start, first)):
        start = markup.end()
    end = max(start + _LENGTH, min(first_end, first + _LENGTH * 4))

    window, ending = text[start:end], "…" if end < len(text.rstrip()) else ""
    if is_prose and not pattern:
        readable = line + without_markdown(window) + ending
        # A match that takes in markup is only to be seen in the source.
        if shown := find_spans(readable, terms, None):
            return Match(passage.role, readable, shown, passage)
    shown = []
    for span_start, span_end in spans:
        if start <= span_start < end:
            line += _SPACING.sub(" ", text[start:span_start])
            start = min(span_end, end)
            matched = _SPACING.sub(" ", text[span_start:start])
            shown.append((len(line), len(line) + len(matched)))
            line += matched
    return Match(passage.role, line + _SPACING.sub(" ", text[start:end]).rstrip() + ending, shown, passage)
