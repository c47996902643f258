"""A search's matching passages, highlighted and labelled with who said them."""

from ccr.render import style, text
from ccr.render.messages import t
from ccr.render.style import Palette
from ccr.search.excerpts import Match
from ccr.search.terms import Span

_ROLE_STYLES = {"user": style.GREEN, "assistant": style.BLUE, "command": style.YELLOW, "path": style.CYAN}
# `clean` leaves none of these in the text, so they can mark a highlight while it is wrapped. They take no room.
_OPEN, _CLOSE = "\u200e", "\u200f"


def passage_lines(matches: list[Match], columns: int, paint: Palette, lines_each: int = 2) -> list[str]:
    labels = list(map(label_of, matches))
    margin = max([5, *map(text.width, labels)])
    lines = []
    for match, label in zip(matches, labels, strict=True):
        heading = paint(text.right(label, margin), _ROLE_STYLES.get(match.role, style.DIM))
        if not paint.enabled and 2 * len(match.text) + margin + 2 < columns and match.text.isprintable():
            lines.append(f"{heading}  {match.text.strip()}")  # as in a pipe
            continue
        is_open = False
        for line in text.wrap(_marked(match.text, match.spans), max(columns - margin - 2, 10), lines_each):
            line = _OPEN * is_open + line
            is_open = line.rfind(_OPEN) > line.rfind(_CLOSE)
            lines.append(f"{heading}  {_painted(line, paint)}")
            heading = " " * margin
    return lines


def label_of(match: Match) -> str:
    """Who said it, and in which turn."""
    role = t(f"sessions.role_{match.role}")
    if match.branch:
        return t("search.on_branch", role=role, turn=match.turn, branch=match.branch)
    return f"{role} #{match.turn}" if match.turn else role


def lacking(words: list[str] | None, cells: int, paint: Palette) -> list[str]:
    """Where the label would crowd the words out, a minus sign stands for it."""
    note = t("search.lacks", words=" ".join(words or ()))
    if text.width(note) > cells:
        note = " ".join(f"-{word}" for word in words or ())
    return [paint(text.cut(text.one_line(note), cells), style.DIM)] if words else []


def highlighted(content: str, spans: list[Span], cells: int, paint: Palette, lead: int | None = None) -> str:
    """Exactly that wide. With `lead`, a first match that would be far to the right comes after so many characters."""
    first = spans[0][0] if spans else 0
    if lead is not None and first > cells // 2 and (start := min(first - lead, len(content) - cells + 1)) > 2:
        start = content.find(" ", start, first) + 1 or start
        content, spans = "…" + content[start:], [(a - start + 1, b - start + 1) for a, b in spans]
    shown = text.fit(content, cells)
    if not (shown.isprintable() and content.startswith(shown.rstrip(" …"))):
        return _painted(text.fit(_marked(content, spans), cells), paint)
    line, position = "", 0
    for start, end in spans:
        line += shown[position:start] + paint(shown[start:end], style.MATCH)
        position = end
    return line + shown[position:]


def _marked(content: str, spans: list[Span]) -> str:
    marked, position = "", 0
    for start, end in spans:
        marked += text.clean(content[position:start]) + _OPEN + text.clean(content[start:end]) + _CLOSE
        position = end
    return (marked + text.clean(content[position:])).strip()


def _painted(line: str, paint: Palette) -> str:
    plain, *highlights = line.split(_OPEN)
    parts = (highlight.partition(_CLOSE) for highlight in highlights)
    return plain + "".join(paint(matched, style.MATCH) + rest for matched, _, rest in parts)
