"""A search's matches, marked in text and in HTML. The page only shows them."""

import re
from collections.abc import Iterable
from html import escape, unescape

from ccr.search.excerpts import find_spans
from ccr.search.results import Results
from ccr.search.terms import Span, Term

_MARKUP = str.maketrans("", "", "`*~")
_LEAD, _GLANCE = 24, 70


def pieces(text: str, spans: Iterable[Span]) -> list[str]:
    """Text cut so that every second piece is a match. Offsets would not do: JavaScript counts an emoji as two."""
    cut, position = [], 0
    for start, end in spans:
        cut += [text[position:start], text[start:end]]
        position = end
    return [*cut, text[position:]]


def in_text(text: str, results: Results | None) -> list[str]:
    return pieces(text, results.spans(text) if results else ())


def in_row(text: str, spans: list[Span]) -> list[str]:
    """From just before where the most different matches lie together, since a row cuts off the end."""

    def variety(first: Span) -> int:
        return len({text[start:end][:4].lower() for start, end in spans if first[0] <= start < first[0] + _GLANCE})

    first = max(spans, key=variety, default=(0, 0))[0]
    if first <= _LEAD * 3 // 2:
        return pieces(text, spans)
    cut = text.find(" ", first - _LEAD, first) + 1 or first - _LEAD
    shown = pieces(text[cut:], [(max(start - cut, 0), end - cut) for start, end in spans if end > cut])
    return ["…" + shown[0], *shown[1:]]


def in_html(html: str, results: Results | None, source: str = "") -> str:
    """`html` is ccr's own, where `<` and `>` only ever enclose a tag. A match may run across tags."""
    if results is None:
        return html
    parts = re.split("(<[^>]*>)", html)
    texts = list(map(unescape, parts[::2]))
    shown = "".join(texts)
    # A phrase that was found with its backticks is shown without them.
    written = {source[start:end] for start, end in results.spans(source)}
    bare = [Term(one) for match in written if (one := match.translate(_MARKUP)) != match and one.strip()]
    is_marked = bytearray(len(shown))
    for start, end in results.spans(shown) + find_spans(shown, bare, None):
        is_marked[start:end] = b"\1" * (end - start)
    position = 0
    for number, text in enumerate(texts):
        runs = re.finditer(b"\1+", is_marked[position : position + len(text)] if text.strip() else b"")
        cut = map(escape, pieces(text, (run.span() for run in runs)))
        parts[2 * number] = "".join(f"<mark>{piece}</mark>" if n % 2 else piece for n, piece in enumerate(cut))
        position += len(text)
    return "".join(parts)
