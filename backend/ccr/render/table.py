"""Small tables for a terminal, without the cost of importing rich."""

from collections.abc import Sequence
from typing import NamedTuple

from ccr.render import style, text
from ccr.render.style import Palette


class Column(NamedTuple):
    heading: str
    is_figure: bool = False
    """Aligned to the right, and never cut."""
    style: str = ""
    keep_end: bool = False


def table(columns: Sequence[Column], rows: Sequence[Sequence[str]], width: int, paint: Palette) -> list[str]:
    """Lines for cells of clean text. The widest text column gives way when the table is too wide."""
    headings = [column.heading for column in columns]
    widths = [max(map(text.width, cells)) for cells in zip(headings, *rows, strict=True)]
    flexible = [n for n, column in enumerate(columns) if not column.is_figure]
    while flexible and sum(widths) + 2 * (len(widths) - 1) > width:
        widest = max(flexible, key=lambda n: widths[n])
        if widths[widest] <= 8:
            break
        widths[widest] -= 1

    def line(cells: Sequence[str], override: str = "") -> str:
        fitted = (
            paint(text.right(cell, size) if c.is_figure else text.fit(cell, size, c.keep_end), override or c.style)
            for cell, size, c in zip(cells, widths, columns, strict=True)
        )
        return "  ".join(fitted).rstrip()

    return [line(headings, style.DIM), *map(line, rows)]
