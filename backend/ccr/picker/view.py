"""What the picker shows for its state: rows, status line, header, prompt and preview."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from msgspec.structs import replace

from ccr.catalog import finding, selection
from ccr.catalog.catalog import Catalog
from ccr.manage.keep import days_left, expiring, is_short
from ccr.model import Progress, Session
from ccr.picker.keys import IN_HEADER, keys
from ccr.picker.state import State
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.preview import Preview
from ccr.render.rows import Rows, place
from ccr.terminal import output

if TYPE_CHECKING:
    from ccr.processes.scan import Process
    from ccr.search.results import Results

_GUTTER = 3  # fzf's pointer, marker and scrollbar
_SEARCH_ROWS = 300
_PANE_LINES = 3
_ID_START = re.compile("[0-9a-fA-F]{4}[0-9a-fA-F-]*")


def terminal_columns() -> int:
    """Asks the terminal itself, since the widget captures stdout."""
    with open("/dev/tty", "rb", buffering=0) as terminal:
        return os.get_terminal_size(terminal.fileno()).columns or 80


class Row(NamedTuple):
    """A row's hidden first field. fzf hands it back with a key, so the backend knows which list was on the screen."""

    version: int
    """The view's, when it made the list. 0 for the rows that were painted before the backend started."""
    query_mark: str
    """Stands for the query that the backend chose the rows for. Empty if fzf filters them."""
    key: str

    @classmethod
    def parse(cls, field: str) -> "Row":
        version, mark, key = field.split(":", 2)
        return cls(int(version), mark, key)


def query_mark(query: str) -> str:
    return f"{crc32(query.encode(errors='replace')):x}"


def _labelled(lines: list[str], version: int, mark: str = "") -> str:
    label = f"{version}:{mark}:"
    return label + f"\n{label}".join(lines) + "\n" if lines else ""


class View:
    def __init__(self, catalog: Catalog, state: State) -> None:
        self.catalog = catalog
        self.state = state
        self.has_several_agents = len(catalog.agents) > 1
        self.paint = style.Palette(True)
        self.columns = terminal_columns()
        self.progress: Progress | None = None
        """Set while sessions are still being read."""
        self.processes: list[Process] = []
        self.notice: tuple[str, str] | None = None
        """A message and its style, shown until the next action."""
        self.version = 0
        """Counts the updates."""
        self.version_asked_for = 0
        """The last version that came of the user's own keys, and not of news."""
        self._shape: object = None
        self._lines: dict[str, tuple[Session, str, str]] = {}
        self.update()

    def update(self) -> None:
        """Call after any change to the sessions, the state or the width."""
        self.version += 1
        scope, sessions = self.state.scope, self.catalog.sessions
        with_hidden = selection.select(sessions, replace(scope, hidden=True), self.state.sort)
        self.sessions = with_hidden if scope.hidden else [session for session in with_hidden if not session.hidden]
        self._hidden_count = len(with_hidden) - len(self.sessions)
        layout = Rows(
            self.sessions,
            self.columns - _GUTTER,
            self.paint,
            sort=self.state.sort,
            show_agent=self.has_several_agents,
            busy_folders={process.project for process in self.processes},
        )
        # Rows take longer to make than anything else here, and most changes leave most of them as they were.
        if layout.shape != self._shape:
            self._lines = {}
        self._layout, self._shape = layout, layout.shape
        self._searched: tuple[str, Results] | None = None

    def relist(self) -> None:
        """`update`, when the user has asked for other rows."""
        self.update()
        self.version_asked_for = self.version

    def find_processes(self, folders: Iterable[str]) -> None:
        """This waits for a CPU sample. Call `update` afterwards."""
        from ccr.processes.scan import ProcessSampler

        self.processes = ProcessSampler(set(folders)).finish()

    def _row(self, session: Session) -> tuple[Session, str, str]:
        """The line, and its uncut text pushed off the screen. In `ccc`, `^codex` must not match a title."""
        row = self._lines.get(session.key)
        if row is None or (row[0] is not session and replace(row[0], number=session.number) != session):
            gap = " " * max(self.columns - self._layout.width, 0) + ("\t│" if self.has_several_agents else "\t")
            line = session.key + "\t" + self._layout.line(session, "\t")
            row = self._lines[session.key] = session, line, gap + self._layout.full_text(session)
        return row

    def filterable_lines(self) -> list[str]:
        return [line + uncut for _, line, uncut in map(self._row, self.sessions)]

    def filterable_rows(self) -> str:
        return _labelled(self.filterable_lines(), self.version)

    def first_rows(self, count: int) -> str:
        return _labelled([self._row(session)[1] for session in self.sessions[:count]], 0)

    def search(self, query: str) -> "Results | None":
        """The results for a query that starts with `/`; None until it has something to search for."""
        if not query.startswith("/"):
            return None
        if self._searched is None or self._searched[0] != query:
            from ccr.search.query import parse

            parsed = parse(query[1:], forgiving=True)
            if parsed.is_empty:
                return None
            self._searched = query, self.catalog.search(parsed, self.sessions)
        return self._searched[1]

    def with_id(self, query: str) -> list[Session]:
        """If the query starts an id: those sessions, then the ones that have it in their title. Otherwise none."""
        query = query.strip().lower()
        by_id = finding.with_id_prefix(self.sessions, query) if _ID_START.fullmatch(query) else []
        in_title = (s for s in self.sessions if query in s.title.lower() and not s.id.lower().startswith(query))
        return by_id and [*by_id, *in_title]

    def rows(self, sessions: list[Session], query: str) -> str:
        """Rows that the backend chose for a query, and that fzf will not filter."""
        lines = [self._row(session)[1] for session in sessions[:_SEARCH_ROWS]]
        return _labelled(lines, self.version, query_mark(query))

    def described(self, session: Session) -> str:
        """One line that names a session in a dialog."""
        width = self.columns - _GUTTER
        facts = text.cut(f"{place(session)}, {units.age(session.last_active)}", width // 2, keep_end=True)
        title = text.cut(text.one_line(session.title), width - text.width(facts) - 2)
        return f"{self.paint(title, style.BOLD)}  {self.paint(facts, style.DIM)}"

    def _status(self, width: int) -> str:
        scope = self.state.scope
        facts = [t("sessions.indexing", **self.progress._asdict())] if self.progress else []
        folder = scope.folder and text.cut(units.folder(scope.folder), max(width // 3, 12), keep_end=True)
        facts.append(t("picker.status_in", folder=folder) if folder else t("picker.status_everywhere"))
        if scope.agent:
            facts.append(t("picker.status_agent", agent=scope.agent))
        if scope.hidden:
            facts.append(t("picker.status_with_hidden"))
        elif self._hidden_count:
            facts.append(t("picker.status_hidden", count=self._hidden_count))
        if unreadable := len(self.catalog.unreadable()):
            facts.append(t("sessions.some_unreadable", count=unreadable))
        if scope.expired:
            facts.append(t("picker.status_with_expired"))
        return self.paint(text.cut(" · ".join(facts), width), style.DIM)

    def prompt(self) -> str:
        badge = ""
        if self.state.intent.launch.skip_permissions:
            badge = self.paint(f" {t('picker.badge')} ", style.ALARM) + " "
        return f"{badge}[{t(f'picker.sorted_{self.state.sort}')}] ❯ "

    def header(self) -> str:
        width = self.columns - _GUTTER
        lines = [*self._pane(width), self._keys(width), self._status(width)]
        for store in expiring(self.catalog.stores):
            if is_short(retention := store.retention()):
                warning = t("picker.retention", agent=store.agent.label, days=retention.days)
                lines.append(self.paint(text.cut(warning, width), style.YELLOW))
                break
        if self.notice:
            message, colour = self.notice
            lines += [self.paint(line, colour) for line in text.wrap(text.one_line(message), width, 3)]
        return "\n".join(lines)

    def _pane(self, width: int) -> list[str]:
        if not self.processes:
            return []

        from ccr.render.processes import lines

        shown = self.processes if len(self.processes) <= _PANE_LINES + 1 else self.processes[:_PANE_LINES]
        pane = lines(shown, width, self.paint)
        if more := len(self.processes) - len(shown):
            pane.append(self.paint(t("picker.more_processes", count=more), style.DIM))
        return pane

    def _keys(self, width: int) -> str:
        labels = {key.action: key.short_label for key in keys(self.has_several_agents)}
        hints = [(labels[action], t(f"picker.hint_{action}")) for action in IN_HEADER if action in labels]
        always = [("/", t("picker.hint_contents")), ("?", t("picker.hint_menu"))]
        while hints and sum(text.width(f"{key} {hint}  ") for key, hint in hints + always) - 2 > width:
            hints.pop()
        return "  ".join(f"{self.paint(key, style.BOLD)} {self.paint(hint, style.DIM)}" for key, hint in hints + always)

    def preview(self, key: str, query: str, columns: int, lines: int = 24) -> str:
        session = self.catalog.by_key.get(key)
        if session is None:
            return "\n".join(text.wrap(text.one_line(self._why_no_row(query)), columns, 6))
        preview = Preview(session, columns, self.paint)
        results = self.search(query)
        notes = []
        if results and results.allowed_typo:
            notes.append(self.paint(t("search.typo"), style.YELLOW))
        for path in sorted(results.unsearched) if results else ():
            notes.append(self.paint(t("search.unsearched", path=units.folder(path)), style.YELLOW))
        if query.startswith("/") and (count := len(results.sessions if results else self.sessions)) > _SEARCH_ROWS:
            notes.append(self.paint(t("picker.only_the_best", count=count, shown=_SEARCH_ROWS), style.DIM))
        matches = results.matches(session, limit=8) if results else []
        if any(match.role != "title" for match in matches):
            return "\n".join(notes + preview.matches(matches))
        days = next(
            (days_left(store.retention(), session) for store in expiring([self.catalog.store_of(session)])), None
        )
        return "\n".join(notes + preview.overview(self.catalog.details(session), days, lines))

    def _why_no_row(self, query: str) -> str:
        if self.progress:
            return ""
        if not self.catalog.sessions:
            return output.explain(self.catalog.why_empty())
        if not self.sessions:
            return t("picker.empty_scope")
        if query.startswith("/"):
            return t("picker.no_contents")
        return t("picker.no_title", query=query) if query else ""
