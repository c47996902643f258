"""A conversation as lines: wrapped and with Markdown rendered on a terminal, and as it was written in a pipe."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from ccr.model import Session, Step, Turn
from ccr.render import diff, steps, style, text, units
from ccr.render.marking import Marker, marks_in
from ccr.render.messages import t
from ccr.render.steps import Detail
from ccr.turns import Excerpt

if TYPE_CHECKING:
    from ccr.render.rich_markdown import MarkdownLines

_WIDEST = 120
_LINES_BEFORE_A_MATCH = 3
_PIPE_WIDTH = 200
_DIFF_LINES = 8

# About a second of rendering. Replies beyond it, counting out from where the reader opens, show their Markdown source.
_MARKDOWN_BUDGET = 300_000
_COST_OF_A_REPLY = 200
_MARKUP = r"(?m)[*_`#|>\[<~&\\]|^ *(?:[-+=]|\d+[.)])"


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
        for _, _, block in self._blocks():
            yield from block

    def _blocks(self) -> Iterator[tuple[int, Step | None, Iterator[str]]]:
        """Lines, with their turn's number and their step."""
        yield 0, None, self._opening()
        yield from self._steps(0, self._excerpt.preamble)
        for number, turn in self._excerpt.numbered():
            yield number, None, self._prompt(number, turn)
            yield from self._steps(number, turn.steps)

    def lines_from(self, turn_number: int, step: Step | None) -> tuple[list[str], int]:
        """All the lines, and the index of the one to open at: the fullest match in that step, or in the prompt."""
        self._spend_markdown_budget(turn_number - self._excerpt.first)
        lines: list[str] = []
        opening = 0
        for number, owner, block in self._blocks():
            start = len(lines)
            lines += block
            if owner is step and (step or number == turn_number) and start < len(lines):
                fullest = max(range(start, len(lines)), key=lambda n: marks_in(lines[n]))
                opening = max(fullest - _LINES_BEFORE_A_MATCH, 0 if step or number == 1 else start + 1)
        if skipped := self._session.skipped_lines:
            lines += ["", *self._block(t("sessions.skipped_lines", count=skipped), style.RED)]
        return lines, opening

    def _spend_markdown_budget(self, position: int) -> None:
        turns, left = self._excerpt.turns if self._columns else [], _MARKDOWN_BUDGET
        nearest_first = sorted(range(len(turns)), key=lambda n: abs(n - position))
        for step in (step for n in nearest_first for step in reversed(turns[n].steps) if step.kind == "reply"):
            cost = _COST_OF_A_REPLY + len(step.text)
            if cost <= left and re.search(_MARKUP, step.text):
                left -= cost
                self._rendered.add(id(step))

    @cached_property
    def _markdown(self) -> MarkdownLines:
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

    def _prompt(self, number: int, turn: Turn) -> Iterator[str]:
        label = f"── {number} "
        if self._detail.timestamps and turn.timestamp:
            label += f"· {units.local_time(turn.timestamp)} "
        yield ""
        yield self._paint(label.ljust(self._columns or len(label) + 2, "─"), style.DIM)
        yield from self._typed(turn.prompt)
        if images := steps.images(turn):
            yield self._indent + self._paint(images, style.DIM)

    def _typed(self, words: str) -> Iterator[str]:
        return self._block(words, f"{style.BOLD};{style.BLUE}", self._indent, self._paint("❯ ", style.BLUE))

    def _steps(self, number: int, happened: list[Step]) -> Iterator[tuple[int, Step, Iterator[str]]]:
        follows_a_call = False
        for step in happened:
            if step.kind != "thinking" or self._marker.spans(step.text):
                is_call = step.kind in ("tool", "command")
                gap = [] if is_call and follows_a_call and not self._detail.tools else [""]
                follows_a_call = is_call
                yield number, step, chain(gap, self._step(step))

    def _step(self, step: Step) -> Iterator[str]:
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
            if lines and (any(map(marks_in, lines)) or not self._marker.spans(reply)):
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
        if step.edits:
            yield from self._diff(step)
        for commit in step.commits:
            yield from self._call("", steps.commit_line(commit), style.GREEN)
        for key, content in (("input", step.arguments and steps.tool_input(step)), ("output", step.output)):
            if content and (self._detail.tools or self._marker.spans(content)):
                yield from self._aside(t(f"reader.{key}"), content, "  ")

    def _diff(self, step: Step) -> Iterator[str]:
        """Whole if it was asked for or holds a match. Otherwise a terminal gets its start, and a pipe none of it."""
        sides = (side for edit in step.edits for side in (edit.new, edit.old) if side)
        is_whole = self._detail.tools or any(map(self._marker.spans, sides))
        if not (is_whole or (self._columns and not step.failed)):
            return
        lines, prefix = diff.lines(step, self._session.cwd), self._indent + "  │ "
        for line in lines if is_whole else lines[:_DIFF_LINES]:
            shown = str(line) if is_whole else text.cut(str(line).expandtabs(4), (self._columns or 0) - len(prefix))
            yield from self._block(shown, diff.STYLES[line.sign], prefix)
        if not is_whole and len(lines) > _DIFF_LINES:
            yield from self._block(t("reader.more_lines", count=len(lines) - _DIFF_LINES), style.DIM, prefix)

    def _aside(self, heading: str, content: str, inset: str = "") -> Iterator[str]:
        yield self._indent + inset + self._paint(f"┌ {heading}", style.DIM)
        yield from self._block(content.rstrip(), "", f"{self._indent}{inset}│ ")
