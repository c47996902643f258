"""A conversation as lines: wrapped and with Markdown rendered on a terminal, and as it was written in a pipe."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from ccr.catalog.turns import Excerpt
from ccr.model import Session, Step, Turn
from ccr.render import steps, style, text, units
from ccr.render.marking import Marker, has_mark
from ccr.render.messages import t
from ccr.render.steps import Detail

if TYPE_CHECKING:
    from ccr.render.rich_markdown import MarkdownLines

_WIDEST = 120
_PIPE_WIDTH = 200
# About a second of rendering. Replies beyond it, counting out from where the reader opens, show their Markdown source.
_MARKDOWN_BUDGET = 300_000
_COST_OF_A_REPLY = 200
_has_markup = re.compile(r"[*_`#|>\[<~&\\]|^ *(?:[-+=]|\d+[.)])", re.MULTILINE).search


def shown_text(turn: Turn) -> Iterator[str]:
    """What the reader always shows of a turn."""
    yield turn.prompt
    yield from (step.text for step in turn.steps if step.kind in ("reply", "tool", "command", "answer"))


def all_text(turn: Turn) -> Iterator[str]:
    yield turn.prompt
    for step in turn.steps:
        yield from (step.text, steps.tool_input(step) if step.arguments else "", step.output)


class Transcript:
    """`columns` is None for a pipe. Hidden detail is shown wherever the marker finds a match in it."""

    def __init__(self, session: Session, excerpt: Excerpt, detail: Detail, marker: Marker, columns: int | None) -> None:
        self._session, self._excerpt, self._detail, self._marker = session, excerpt, detail, marker
        self._paint = marker.paint
        self._columns = columns and max(min(columns, _WIDEST), 20)
        self._indent = "  " if columns else ""
        self._rendered: set[int] = set()
        """The identities of the steps whose Markdown is rendered."""

    def lines(self) -> Iterator[str]:
        self._spend_markdown_budget(len(self._excerpt.turns) - 1)
        yield from self._opening()
        for number, turn in self._excerpt.numbered():
            yield from self._turn(number, turn)

    def lines_from(self, position: int) -> tuple[list[str], int]:
        """All the lines, and the index of the one to open at: that turn's first match, or else its start."""
        self._spend_markdown_budget(position)
        lines, opening = list(self._opening()), 0
        for number, turn in self._excerpt.numbered():
            start = len(lines)
            lines += self._turn(number, turn)
            if number == self._excerpt.first + position:
                match = next((n for n in range(start, len(lines)) if has_mark(lines[n])), start)
                opening = max(match - 3, start + 1)
                if not position and opening == start + 1:
                    opening = 0
        if skipped := self._session.skipped_lines:
            lines += ["", *self._block(t("sessions.skipped_lines", count=skipped), style.RED)]
        return lines, opening

    def _spend_markdown_budget(self, position: int) -> None:
        turns, left = self._excerpt.turns if self._columns else [], _MARKDOWN_BUDGET
        nearest_first = sorted(range(len(turns)), key=lambda n: abs(n - position))
        for step in (step for n in nearest_first for step in reversed(turns[n].steps) if step.kind == "reply"):
            cost = _COST_OF_A_REPLY + len(step.text)
            if cost <= left and _has_markup(step.text):
                left -= cost
                self._rendered.add(id(step))

    @cached_property
    def _markdown(self) -> "MarkdownLines":
        from ccr.render.rich_markdown import MarkdownLines

        return MarkdownLines((self._columns or _WIDEST) - len(self._indent), self._marker)

    def _block(self, content: str, tint: str = "", prefix: str = "", first: str | None = None) -> Iterator[str]:
        """Text as typed, each line after a prefix that is as wide as `first`."""
        cells = self._columns and self._columns - len(prefix)
        prefix = prefix if prefix.isspace() else self._paint(prefix, style.DIM)
        for line in self._marker.lines(content, cells, tint):
            yield (first or prefix) + line
            first = None

    def _opening(self) -> Iterator[str]:
        session = self._session
        yield from self._block(steps.glimpse(session.title, 300), style.BOLD)
        yield from self._block(" · ".join((*steps.facts(session), session.id)), style.DIM)
        for remark in steps.remarks(session, self._excerpt):
            yield from self._block(remark, style.YELLOW)
        yield from self._steps(self._excerpt.preamble)

    def _turn(self, number: int, turn: Turn) -> Iterator[str]:
        label = f"── {number} "
        if self._detail.timestamps and turn.timestamp:
            label += f"· {units.local_time(turn.timestamp)} "
        yield ""
        yield self._paint(label.ljust(self._columns or len(label) + 2, "─"), style.DIM)
        yield from self._typed(turn.prompt)
        yield from self._steps(turn.steps)

    def _typed(self, words: str) -> Iterator[str]:
        return self._block(words, f"{style.BOLD};{style.BLUE}", self._indent, self._paint("❯ ", style.BLUE))

    def _steps(self, happened: list[Step]) -> Iterator[str]:
        follows_a_call = False
        for step in happened:
            if step.kind == "thinking" and not self._marker.spans(step.text):
                continue
            is_call = step.kind in ("tool", "command")
            if not (is_call and follows_a_call) or self._detail.tools:
                yield ""
            follows_a_call = is_call
            match step.kind:
                case "reply":
                    yield from self._reply(step)
                case "tool":
                    yield from self._tool(step)
                case "command":
                    yield from self._block(f"❯ {step.text}", style.DIM, self._indent)
                case "answer":
                    if step.name:
                        yield from self._block(step.name, "", self._indent)
                    yield from self._typed(step.text)
                case "thinking":
                    yield from self._aside(t("sessions.role_thinking"), step.text)
                case "compaction":
                    yield self._indent + self._paint(f"⋯ {t('reader.compacted')} ⋯", style.YELLOW)
                    if step.text and (self._detail.summaries or self._marker.spans(step.text)):
                        yield from self._block(step.text, "", self._indent + "│ ")

    def _reply(self, step: Step) -> Iterator[str]:
        reply = step.text
        if id(step) in self._rendered:
            lines = self._markdown.lines(text.clean(reply))
            # A match that takes in markup is only to be seen in the source.
            if lines and (any(map(has_mark, lines)) or not self._marker.spans(reply)):
                return (self._indent + line if line else "" for line in lines)
        return self._block(reply, "", self._indent)

    def _call(self, label: str, target: str, tint: str) -> Iterator[str]:
        """One line, unless that would cut off a match."""
        if not self._marker.spans(target):
            target = steps.glimpse(target, max((self._columns or _PIPE_WIDTH) - 2 - text.width(label), 1))
        return self._block((label + target).rstrip(), tint, self._indent)

    def _tool(self, step: Step) -> Iterator[str]:
        label = f"{'✗' if step.failed else '▸'} {steps.glimpse(step.name, 40)}  "
        target = step.text if self._marker.spans(step.text) else steps.tool_target(step, self._session)
        yield from self._call(label, target, f"{style.DIM};{style.RED}" if step.failed else style.DIM)
        for key, content in (("input", step.arguments and steps.tool_input(step)), ("output", step.output)):
            if content and (self._detail.tools or self._marker.spans(content)):
                yield from self._aside(t(f"reader.{key}"), content, "  ")

    def _aside(self, heading: str, content: str, inset: str = "") -> Iterator[str]:
        yield self._indent + inset + self._paint(f"┌ {heading}", style.DIM)
        yield from self._block(content.rstrip(), "", f"{self._indent}{inset}│ ")
