"""Text as it was typed, wrapped for a terminal, with a search's matches highlighted."""

from collections.abc import Callable, Iterator

from ccr.render import style, text
from ccr.render.style import Palette

Highlight = Callable[[str], list[tuple[int, int]]]

_REVERSE = "\x1b[7"
_HUGE_LINE = 50_000


def marks_in(line: str) -> int:
    return line.count(_REVERSE)


class Marker:
    def __init__(self, paint: Palette, highlight: Highlight | None = None) -> None:
        self.paint = paint
        self.marked: set[str] = set()
        """Each spelling that it has highlighted."""
        self._highlight = highlight
        # Reverse video is no colour, so it stays under NO_COLOR.
        self._opening = f"{_REVERSE};{style.YELLOW}m" if paint.enabled else f"{_REVERSE}m"

    def spans(self, content: str) -> list[tuple[int, int]]:
        return sorted(self._highlight(content)) if self._highlight and content else []

    def mark(self, content: str) -> str:
        self.marked.add(content)
        return f"{self._opening}{content}\x1b[m"

    def lines(self, content: str, cells: int | None, tint: str = "") -> Iterator[str]:
        """Any text as clean lines, wrapped unless `cells` is None."""
        content = text.clean(content).strip("\n")
        if cells:
            content = content.expandtabs(4)
        pending = self.spans(content)[::-1]
        for start, end in _line_ranges(content, cells):
            line = ""
            while pending and pending[-1][0] < end:
                first, last = max(pending[-1][0], start), min(pending[-1][1], end)
                if first < last:
                    line += self.paint(content[start:first], tint) + self.mark(content[first:last])
                    start = last
                if pending[-1][1] > end:
                    break
                pending.pop()
            yield line + self.paint(content[start:end], tint)


def _line_ranges(content: str, cells: int | None) -> Iterator[tuple[int, int]]:
    start = 0
    while start <= len(content):
        end = content.find("\n", start)
        end = len(content) if end < 0 else end
        while cells and (count := _fitting(content, start, end, cells)) < end - start:
            space = content.rfind(" ", start + count // 2, start + count + 1)
            yield start, start + count if space < 0 else space
            start = start + count if space < 0 else space + 1
        yield start, end
        start = end + 1


def _fitting(content: str, start: int, end: int, cells: int) -> int:
    """How many characters from `start` fit in a line."""
    window = content[start : min(end, start + cells)]
    if window.isascii() or 2 * len(window) <= cells:
        return len(window)
    if end - start > _HUGE_LINE:
        # Measuring megabytes would take seconds, and no character is wider than two cells.
        return max(cells // 2, 1)
    while len(window) > 1 and (excess := text.width(window) - cells) > 0:
        window = window[: -((excess + 1) // 2)]
    return len(window)
