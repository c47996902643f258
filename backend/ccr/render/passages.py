"""A search's matching passages, highlighted and labelled with who said them."""

from ccr.render import style, text
from ccr.render.messages import t
from ccr.render.style import Palette
from ccr.search.excerpts import Match

_ROLE_STYLES = {"user": style.GREEN, "assistant": style.BLUE, "command": style.YELLOW, "path": style.CYAN}
# `clean` leaves none of these in the text, so they can mark a highlight while it is wrapped. They take no room.
_OPEN, _CLOSE = "\u200e", "\u200f"


def passage_lines(matches: list[Match], columns: int, paint: Palette, lines_each: int = 2) -> list[str]:
    labels = [t(f"sessions.role_{match.role}") for match in matches]
    margin = max([5, *map(text.width, labels)])
    lines = []
    for match, label in zip(matches, labels, strict=True):
        heading = paint(text.right(label, margin), _ROLE_STYLES.get(match.role, style.DIM))
        is_open = False
        for line in text.wrap(_marked(match), max(columns - margin - 2, 10), lines_each):
            line = _OPEN * is_open + line
            is_open = line.rfind(_OPEN) > line.rfind(_CLOSE)
            lines.append(f"{heading}  {_painted(line, paint)}")
            heading = " " * margin
    return lines


def _marked(match: Match) -> str:
    marked, position = "", 0
    for start, end in match.spans:
        marked += text.clean(match.text[position:start]) + _OPEN + text.clean(match.text[start:end]) + _CLOSE
        position = end
    return (marked + text.clean(match.text[position:])).strip()


def _painted(line: str, paint: Palette) -> str:
    plain, *highlights = line.split(_OPEN)
    parts = (highlight.partition(_CLOSE) for highlight in highlights)
    return plain + "".join(paint(matched, style.MATCH) + rest for matched, _, rest in parts)
