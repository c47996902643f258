"""What the picker shows about the row under the cursor."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from ccr import paths
from ccr.model import Details, Session, Step
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.places import place
from ccr.render.style import Palette

if TYPE_CHECKING:
    from ccr.search.excerpts import Match

_SOON = 7
_REPLY_LINES = 40
_DIFF_LINES = 200


class Preview:
    def __init__(self, session: Session, columns: int, paint: Palette) -> None:
        self._session = session
        self._columns = max(columns, 20)
        self._paint = paint

    def overview(self, details: Details, days_left: int | None, height: int) -> list[str]:
        session = self._session
        lines = [*self._heading(), *self._joined(self._identity()), *self._joined(self._figures(days_left))]
        if session.skipped_lines:
            lines += self._joined([(t("sessions.skipped_lines", count=session.skipped_lines), style.YELLOW)])
        # In a low window, a line each leaves room for the start of the reply.
        each = max(1, min(3, (height - len(lines) - 2) // 3))
        sections = [
            ("edited", self._edited(details), style.CYAN, min(each, 2)),
            ("commits", self._commits(details), style.YELLOW, min(each, 2)),
            ("first", details.first_prompt, style.GREEN, each),
            ("last", details.last_prompt if session.prompts > 1 else None, style.GREEN, each),
            ("reply", details.last_reply, style.BLUE, _REPLY_LINES),
        ]
        labels = {name: t(f"picker.preview_{name}") for name, *_ in sections}
        margin = max(map(text.width, labels.values()))
        for name, content, colour, max_lines in sections:
            label = self._paint(text.right(labels[name], margin), colour)
            for line in self._paragraphs(content or "", self._columns - margin - 2, max_lines):
                lines.append(f"{label}  {line}")
                label = " " * margin
        return lines

    def matches(self, matches: list[Match], missing: list[str] | None, edits: Sequence[Step] = ()) -> list[str]:
        """With edits, one passage goes before their diffs, which name the files."""
        from ccr.render.passages import lacking, passage_lines

        if edits:
            matches = [match for match in matches if match.role not in ("path", "title")][:1]
        passages = passage_lines(matches, self._columns, self._paint, lines_each=2 if edits else 4)
        diffs = islice(self._diffs(edits), _DIFF_LINES + 1)
        lines = [line if n < _DIFF_LINES else self._paint("…", style.DIM) for n, line in enumerate(diffs)]
        return [*self._heading(), *lacking(missing, self._columns, self._paint), *passages, *lines]

    def _diffs(self, edits: Sequence[Step]) -> Iterator[str]:
        from ccr.render import diff

        for number, step in enumerate(edits, 1):
            count = f" · {t('picker.preview_edit', number=number, count=len(edits))}" * (len(edits) > 1)
            name = text.cut(f"{self._relative(step.text)}{count}", self._columns - 3, keep_end=True)
            for line in (diff.DiffLine("@", name), *diff.lines(step, self._session.cwd)):
                yield self._paint(text.cut(str(line).expandtabs(4), self._columns), diff.STYLES[line.sign])

    def _heading(self) -> list[str]:
        session = self._session
        title = text.wrap(text.one_line(session.title[:2000]), self._columns, 2)
        facts = [(units.local_time(session.last_active), ""), (place(session), style.CYAN)]
        if not session.cwd_exists:
            facts.append((t("picker.preview_gone"), style.RED))
        if session.branch:
            facts.append((text.one_line(session.branch), style.GREEN))
        facts += [(f"PR #{number}", "") for number in session.pull_requests[-3:]]
        if session.live:
            facts.append((t("picker.preview_running"), style.GREEN))
        if session.hidden:
            facts.append((t(f"picker.preview_{session.hidden}"), style.DIM))
        return [*(self._paint(line, style.BOLD) for line in title), *self._joined(facts)]

    def _identity(self) -> list[tuple[str, str]]:
        session = self._session
        facts = [session.id, *map(text.one_line, session.models)]
        if session.forked_from:
            facts.append(t("picker.preview_fork", id=text.one_line(session.forked_from)[:8]))
        return [(fact, style.DIM) for fact in facts]

    def _figures(self, days_left: int | None) -> list[tuple[str, str]]:
        session = self._session
        if session.origin == "expired":
            return [(t("picker.preview_expired"), style.YELLOW)]
        facts = [(t("picker.preview_messages", count=session.messages), ""), (units.size(session.size), "")]
        if session.is_billed:
            facts.append((t("picker.preview_tokens", tokens=units.tokens_of(session)), ""))
            facts.append((t("picker.preview_cost", cost=units.cost_of(session)), ""))
        if session.origin == "archived":
            facts.append((t("keep.preview_archived"), style.YELLOW))
        if days_left is not None:
            key = "picker.preview_days_left" if days_left > 0 else "picker.preview_due"
            facts.append((t(key, count=days_left), style.RED if days_left <= _SOON else style.DIM))
        return facts

    def _relative(self, path: str) -> str:
        cwd = self._session.cwd
        return units.folder(os.path.relpath(path, cwd) if cwd and paths.is_within(path, cwd) else path)

    def _edited(self, details: Details) -> str:
        """Where the paths would not fit on a line, the names say more."""
        names = list(map(self._relative, details.edited_files[:40]))
        if text.width(", ".join(names)) > self._columns:
            names = list(map(os.path.basename, names))
        count = f"({len(details.edited_files)}) " if len(details.edited_files) > 3 else ""
        return count + ", ".join(names)

    @staticmethod
    def _commits(details: Details) -> str:
        """The latest first."""
        count = f"({len(details.commits)}) " if len(details.commits) > 1 else ""
        return count + " · ".join(f"{commit.hash[:8]} {commit.subject}".strip() for commit in details.commits[:-9:-1])

    def _joined(self, facts: list[tuple[str, str]]) -> list[str]:
        """Facts side by side, on as many lines as they need."""
        lines: list[str] = []
        room = 0
        for fact, colour in facts:
            fact = text.cut(fact, self._columns, keep_end=colour == style.CYAN)
            cells = text.width(fact)
            if cells + 3 <= room:
                lines[-1] += self._paint(" · ", style.DIM) + self._paint(fact, colour)
                room -= cells + 3
            else:
                lines.append(self._paint(fact, colour))
                room = self._columns - cells
        return lines

    @staticmethod
    def _paragraphs(content: str, cells: int, max_lines: int) -> list[str]:
        content = content[: cells * max_lines * 4]
        if max_lines < _REPLY_LINES:
            return text.wrap(text.one_line(content), cells, max_lines)
        lines = (line.rstrip() for line in text.clean(content).expandtabs(4).split("\n"))
        return [part for line in lines for part in text.wrap(line, cells, max_lines)][:max_lines]
