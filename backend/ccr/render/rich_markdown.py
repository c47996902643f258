"""A reply's Markdown as lines for a terminal. Only this module imports rich."""

from collections.abc import Iterable
from typing import ClassVar

from rich import box, markdown
from rich.color import ColorSystem
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.padding import Padding
from rich.segment import Segment
from rich.style import Style
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from ccr.render.markdown import lexer_for, parse
from ccr.render.marking import Marker

_THEME = Theme(
    {
        "markdown.code": "cyan",
        "markdown.block_quote": "dim",
        "markdown.item.bullet": "dim",
        "markdown.item.number": "dim",
        "markdown.hr": "dim",
        "markdown.link_url": "blue underline",
        **{f"markdown.h{level}": "bold magenta" if level < 3 else "bold" for level in range(1, 7)},
    }
)
_MATCH = Style(reverse=True)
_MIN_COLUMN = 7


class _Heading(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = self.text.plain.rstrip()
        lexer = lexer_for(code, self.lexer_name)
        text = Syntax(code, lexer, theme="ansi_dark").highlight(code) if lexer else Text(code)
        text.rstrip()
        text.no_wrap = False
        yield Padding(text, (0, 0, 0, 2))


class _Table(markdown.TableElement):
    """Cells wrap, where rich would cut them. With no room even for that, each row is a line."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        headings = self.header.row.cells if self.header and self.header.row else []
        rows = [[cell.content for cell in row.cells] for row in (self.body.rows if self.body else ())]
        if len(headings) * _MIN_COLUMN > options.max_width:
            yield from map(Text(" │ ").join, [[cell.content for cell in headings], *rows])
            return
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style="dim")
        for heading in headings:
            table.add_column(heading.content, overflow="fold")
        for row in rows:
            table.add_row(*row)
        yield table


class _Markdown(markdown.Markdown):
    elements: ClassVar[dict[str, type[markdown.MarkdownElement]]] = {
        **markdown.Markdown.elements,
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
        "table_open": _Table,
    }


class MarkdownLines(Console):
    def __init__(self, cells: int, marker: Marker) -> None:
        super().__init__(width=cells, height=25, theme=_THEME, markup=False, emoji=False, highlight=False)
        self._marker = marker
        # Links show their address: an OSC 8 link would hide it behind words that the transcript chose.
        self._document = _Markdown("", hyperlinks=False)

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterable[Segment]:
        # All text passes here before it is wrapped, so a match that spans two lines is found too.
        if isinstance(renderable, Text) and (spans := self._marker.spans(renderable.plain)):
            for start, end in spans:
                renderable.stylize(_MATCH, start, end)
        return super().render(renderable, options)

    def lines(self, text: str) -> list[str] | None:
        """None for clean text that should be shown as it is."""
        tokens = parse(text)
        if tokens is None:
            return None
        self._document.parsed = tokens
        lines = [self._paint(line) for line in self.render_lines(self._document, pad=False)]
        return lines[1:] if lines[:1] == [""] else lines

    def _paint(self, line: list[Segment]) -> str:
        while line and not line[-1].text.strip():
            line.pop()
        if line:
            line[-1] = Segment(line[-1].text.rstrip(), line[-1].style)
        return "".join(self._piece(text, style) for text, style, _ in Segment.simplify(line))

    def _piece(self, text: str, style: Style | None) -> str:
        if style and style.reverse:
            return self._marker.mark(text)
        if style and self._marker.paint.enabled:
            return style.render(text, color_system=ColorSystem.STANDARD)
        return text
