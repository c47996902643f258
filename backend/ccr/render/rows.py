"""A session as one line of aligned columns, for the picker and for `list`."""

import time
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from ccr.model import Session
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.places import GAP, Places, place, where_key
from ccr.render.style import Palette

if TYPE_CHECKING:
    from ccr.search.excerpts import Match
    from ccr.search.terms import Span

FORK_MARK = "↳ "
PIN_MARK = "★"
_BAR = " │ "
_MARKS = 3
_MIN_TITLE = 8
_LONGEST_PATH = 48
_SAMPLE = 100
_MIN_FOUND_TITLE, _WHOLE_PASSAGE = 20, 76
_PROJECT, _ROOM_FOR_A_PROJECT = 14, 70
_FIGURES = {"messages": 9, "size": 6, "cost": 7, "tokens": 6}
_AGES_GOOD_FOR = 300
_RECENCY = ((units.HOUR, style.GREEN), (units.DAY, style.CYAN), (7 * units.DAY, style.BLUE))


def _tint(session: Session) -> str:
    return style.GREY if session.origin == "expired" else style.MAGENTA if session.origin == "desktop" else ""


def _widths(room: int, places: Places, title: int, sort: str) -> dict[str, int]:
    """Shares the room out, first to what tells rows apart. A column starts whole or not at all, and then grows."""
    project, branch = places.projects_differ or sort == "dir", places.branches_differ
    claims = [
        ("title", _MIN_TITLE),
        (sort, _FIGURES.get(sort, 0)),
        ("title", min(title, 26)),
        ("project", project * min(places.short_width, 12)),
        ("title", min(title, 30)),
        ("branch", branch * min(places.branch_width, 10)),
        ("branch", branch * min(places.branch_width, 16)),
        ("title", min(title, 42)),
        ("project", project * min(places.short_width, 18)),
        ("branch", branch * min(places.branch_width, 22)),
        ("title", min(title, 56)),
        ("branch", branch * min(places.branch_width, 48)),
        ("project", project * min(places.label_width, 24)),
        ("messages", _FIGURES["messages"]),
        ("project", min(places.label_width, 36)),
        ("branch", min(places.branch_width, 48)),
        ("cost", _FIGURES["cost"]),
        ("title", min(title, 72)),
        ("size", _FIGURES["size"]),
        ("title", min(title, 90)),
        ("tokens", _FIGURES["tokens"]),
    ]
    widths = {"title": 0}
    for name, cells in claims:
        if name in widths:
            more = max(min(cells - widths[name], room), 0)
            widths[name] += more
            room -= more
        elif cells:
            is_after_title = name not in _FIGURES and widths.keys().isdisjoint(("project", "branch"))
            needed = cells + (len(_BAR) if is_after_title else GAP)
            if needed > room and name != sort:
                break
            widths[name] = cells
            room -= needed
    if "tokens" in widths and "project" in widths and places.full_width <= min(widths["project"] + room, _LONGEST_PATH):
        room -= places.full_width - widths["project"]
        widths["project"] = places.full_width
    spare = max(min(title - widths["title"], room), 0)
    widths["title"] = max(widths["title"] + spare, _MIN_TITLE)
    return widths


def _title(session: Session) -> str:
    return FORK_MARK * bool(session.forked_from) + text.one_line(session.title[:500])


class Rows:
    """Lays sessions out for a width."""

    def __init__(
        self,
        sessions: Sequence[Session],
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

        self._room = columns - self._age_width - len(_BAR) - _MARKS - (self._agent_width and self._agent_width + 1)
        self._places = Places(sessions, sessions[:_SAMPLE], paint)
        is_short = len(sessions) <= _SAMPLE
        title = max((text.width(_title(one)) for one in sessions), default=0) if is_short else columns
        self._shown = _widths(self._room, self._places, title, sort)
        self._title_width, self._project_width = self._shown["title"], self._shown.get("project", 0)
        self._where_width = sum(self._shown[name] + GAP for name in ("project", "branch") if name in self._shown) - GAP
        beside_a_passage = max(self._room * 2 // 5, self._room - _WHOLE_PASSAGE, _MIN_FOUND_TITLE)
        self._found_title_width = min(self._title_width, beside_a_passage)

    @property
    def shape(self) -> object:
        """Equal for two layouts that give a session the same line."""
        places = self._places.labels, self._project_width < self._places.full_width
        return self._agent_width, self._shown, places, set(self._busy_folders), self._now // _AGES_GOOD_FOR

    def line(self, session: Session, find: Callable[[str], list[Span]] | None = None) -> str:
        """`find` gives what to highlight in the title."""
        tint = _tint(session)
        figures = self._paint(self._figures(session), tint or style.DIM)
        where = self._where(session, self._where_width, self._project_width) if self._where_width > 0 else ""
        return f"{self._opening(session, self._title_width, find)}{where}{figures}"

    def found_title(self, session: Session) -> str:
        """As much of it as `found` shows."""
        return text.cut(text.one_line(session.title[:500]), self._found_title_width)

    def found(
        self, session: Session, find: Callable[[str], list[Span]], match: Match | None, missing: list[str]
    ) -> str:
        """A session that matched inside: the passage takes the place of the figures, and of most of the folder."""
        from ccr.render.passages import highlighted, lacking

        title_width = self._found_title_width
        opening, cells = self._opening(session, title_width, find), self._room - title_width - len(_BAR)
        if not (match or missing):
            return opening + self._where(session, cells, min(self._project_width, cells))
        where = f" {self._bar} "
        if cells >= _ROOM_FOR_A_PROJECT and (self._places.projects_differ or self._places.branches_differ):
            where = self._where(session, _PROJECT, _PROJECT * self._places.projects_differ) + " "
            cells -= _PROJECT + 1
        note = "".join(f" {one}" for one in lacking(missing, cells // 3, Palette(False)))
        content, spans = (match.text, match.spans) if match else ("", [])
        if match and match.role == "path":
            content = content.removeprefix(f"{session.cwd}/")
            spans = find(content)
        passage = highlighted(content, spans, cells - text.width(note), self._paint, lead=cells // 4)
        return f"{opening}{where}{passage}{self._paint(note, style.DIM)}"

    def _opening(self, session: Session, cells: int, find: Callable[[str], list[Span]] | None) -> str:
        tint = _tint(session)
        title = _title(session)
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

    def _where(self, session: Session, cells: int, project_cells: int) -> str:
        key = where_key(session), cells, project_cells
        if key not in self._cells:
            self._cells[key] = f" {self._bar} {self._places.cell(session, cells, project_cells, _tint(session))}"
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
