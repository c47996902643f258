"""A session as one line of aligned columns, for the picker and for `list`."""

import os
import time
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from ccr.model import Session
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.style import Palette

if TYPE_CHECKING:
    from ccr.search.excerpts import Match
    from ccr.search.terms import Span

FORK_MARK = "↳ "
PIN_MARK = "★"
_BAR = " │ "
_MARKS = 3
_MIN_TITLE, _MAX_TITLE = 36, 90
_MIN_FOLDER, _MAX_FOLDER = 22, 48
_MAX_BRANCH = 16
_MIN_FOUND_TITLE, _PROJECT, _ROOM_FOR_A_PROJECT = 20, 12, 70
_FIGURES = {"messages": 9, "size": 6, "cost": 7, "tokens": 6}
_AGES_GOOD_FOR = 300
_RECENCY = ((units.HOUR, style.GREEN), (units.DAY, style.CYAN), (7 * units.DAY, style.BLUE))


def place(session: Session) -> str:
    """Where a session ran. A worktree is named after its repository, which its own path may not mention."""
    where = units.folder(session.cwd)
    if session.repository:
        where = f"{units.folder(session.repository)} ⎇ {units.folder(os.path.basename(session.cwd))}"
    label = _label(session)
    return f"{label} · {where}" if label else where


def _label(session: Session) -> str | None:
    if session.origin == "archived":
        return " ".join(filter(None, (session.account, t("keep.label_archived"))))
    return t("sessions.desktop") if session.origin == "desktop" else session.account


def _tint(session: Session) -> str:
    return style.GREY if session.origin == "expired" else style.MAGENTA if session.origin == "desktop" else ""


class Rows:
    """Lays sessions out for a width. Columns drop from the right as it shrinks, except the one that is sorted by."""

    def __init__(
        self,
        sessions: Collection[Session],
        columns: int,
        paint: Palette,
        *,
        sort: str = "time",
        show_agent: bool = False,
        busy_folders: Collection[str] = (),
    ) -> None:
        self._paint = paint
        self._now = time.time()
        self._busy_folders = busy_folders
        self._bar = paint(_BAR.strip(), style.DIM)
        self._ages: dict[tuple[str, int], str] = {}
        self._cells: dict[object, str] = {}
        self._messages = t("sessions.messages_short"), t("sessions.message_short")
        self._age_width = max(text.width(t("sessions.just_now")), text.width(t("sessions.months_ago", n=10)))
        self._agent_width = max(map(len, {session.agent for session in sessions}), default=0) if show_agent else 0

        examples = {(session.cwd, session.repository, session.store): session for session in sessions}
        self._places = {key: place(session) for key, session in examples.items()}
        widest_place = max(map(text.width, self._places.values()), default=0)
        branches = {session.branch or "" for session in sessions}
        widest_branch = min(max(map(text.width, branches), default=0), _MAX_BRANCH)

        room = columns - self._age_width - 2 * len(_BAR) - _MARKS - (self._agent_width and self._agent_width + 1)
        self._room = room + len(_BAR)
        spare = room - _MIN_TITLE - min(widest_place, _MIN_FOLDER)
        optional = {"branch": widest_branch, **_FIGURES}
        self._shown: dict[str, int] = {}
        for name in sorted(optional, key=lambda name: name != sort):
            if optional[name] and (name != "tokens" or sort == name or spare > 40):
                if name != sort and spare < optional[name] + 2:
                    break
                self._shown[name] = optional[name]
                spare -= optional[name] + 2
        room -= sum(cells + 2 for cells in self._shown.values())
        self._folder_width = min(widest_place, _MAX_FOLDER, room * 2 // 5) if room >= 30 else 0
        self._title_width = max(min(room - self._folder_width, _MAX_TITLE), 8)
        self.width = columns - room + self._folder_width + self._title_width - (0 if self._folder_width else len(_BAR))

    @property
    def shape(self) -> object:
        """Equal for two layouts that give a session the same line."""
        widths = (self.width, self._agent_width, self._title_width, self._folder_width)
        return widths, set(self._shown.items()), set(self._busy_folders), self._now // _AGES_GOOD_FOR

    def line(self, session: Session, find: "Callable[[str], list[Span]] | None" = None) -> str:
        """`find` gives what to highlight in the title."""
        tint = _tint(session)
        figures = self._paint(self._figures(session), tint or style.DIM)
        return f"{self._opening(session, self._title_width, find)}{self._whereabouts(session, tint)}{figures}"

    @property
    def _found_title_width(self) -> int:
        return min(self._title_width, max(self._room * 2 // 5, _MIN_FOUND_TITLE))

    def found_title(self, session: Session) -> str:
        """As much of it as `found` shows."""
        return text.cut(text.one_line(session.title[:500]), self._found_title_width)

    def found(
        self, session: Session, find: "Callable[[str], list[Span]]", match: "Match | None", missing: list[str]
    ) -> str:
        """A session that matched inside: the passage takes the place of the figures, and of most of the folder."""
        from ccr.render.passages import highlighted, lacking

        title_width = self._found_title_width
        cells, project = self._room - title_width - len(_BAR), ""
        if cells >= _ROOM_FOR_A_PROJECT:
            name = os.path.basename(units.folder(session.repository or session.cwd))
            project, cells = self._paint(text.fit(name, _PROJECT), style.CYAN) + " ", cells - _PROJECT - 1
        note = "".join(f" {one}" for one in lacking(missing, cells // 3, Palette(False)))
        content, spans = (match.text, match.spans) if match else ("", [])
        passage = highlighted(content, spans, cells - text.width(note), self._paint, lead=cells // 4)
        return (
            f"{self._opening(session, title_width, find)} {self._bar} {project}{passage}{self._paint(note, style.DIM)}"
        )

    def _opening(self, session: Session, cells: int, find: "Callable[[str], list[Span]] | None") -> str:
        tint = _tint(session)
        title = FORK_MARK * bool(session.forked_from) + text.one_line(session.title[:500])
        if find and (spans := find(title)):
            from ccr.render.passages import highlighted

            title = highlighted(title, spans, cells, self._paint)
        else:
            title = self._paint(text.fit(title, cells), tint or (style.DIM if session.hidden else ""))
        agent = (
            self._paint(session.agent.ljust(self._agent_width), tint or style.DIM) + " " if self._agent_width else ""
        )
        return f"{agent}{self._age(session, tint)} {self._bar} {self._marks(session)}{title}"

    def _age(self, session: Session, tint: str) -> str:
        seconds = self._now - session.last_active
        parts = units.age_parts(seconds)
        if parts not in self._ages:
            self._ages[parts] = text.right(t(parts[0], n=parts[1]), self._age_width)
        return self._paint(self._ages[parts], tint or next((s for limit, s in _RECENCY if seconds < limit), style.DIM))

    def _marks(self, session: Session) -> str:
        state = " "
        if session.live:
            state = self._paint("●", style.GREEN)
        elif not session.cwd_exists:
            state = self._paint("✗", style.RED)
        marks = "⚙" * (session.cwd in self._busy_folders) + PIN_MARK * session.pinned
        return state + (self._paint(marks, style.YELLOW) if marks else "") + " " * (_MARKS - 1 - len(marks))

    def _whereabouts(self, session: Session, tint: str) -> str:
        key = (session.cwd, session.repository, session.store, session.branch)
        if key not in self._cells:
            cell = ""
            if self._folder_width:
                where = self._places[key[:3]]
                label, found, rest = where.partition(" · ") if _label(session) else ("", "", where)
                where = label + found + text.cut(rest, max(self._folder_width - len(label + found), 1), keep_end=True)
                cell = f" {self._bar} " + self._paint(text.fit(where, self._folder_width), tint or style.CYAN)
            if "branch" in self._shown:
                branch = text.fit(text.one_line(session.branch or ""), self._shown["branch"])
                cell += "  " + self._paint(branch, tint or style.GREEN)
            self._cells[key] = cell
        return self._cells[key]

    def _figures(self, session: Session) -> str:
        if session.origin == "expired":
            cells = sum(width + 2 for name, width in self._shown.items() if name in _FIGURES)
            return text.fit("  " + t("sessions.expired"), cells) if "messages" in self._shown else " " * cells
        figures = ""
        if "messages" in self._shown:
            figures += "  " + text.right(
                f"{session.messages} {self._messages[session.messages == 1]}", _FIGURES["messages"]
            )
        if "size" in self._shown:
            figures += f"{units.size(session.size):>8}"
        if "cost" in self._shown:
            figures += f"{units.cost_of(session) * session.is_billed:>9}"
        if "tokens" in self._shown:
            figures += f"{units.tokens_of(session) * session.is_billed:>8}"
        return figures


def brief(session: Session, default_account: str | None = None) -> str:
    """One plain line that tells a session from the others, for confirmations and lists of candidates."""
    title = text.cut(text.one_line(session.title), 60)
    account = f"{name}:" if (name := session.account or default_account) else ""
    return f"{account}{text.one_line(session.id)}  {title}  ({place(session)}, {units.age(session.last_active)})"
