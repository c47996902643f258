"""What the picker shows for its state: rows, status line, header, prompt and preview."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import batched
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from msgspec.structs import replace

from ccr import paths
from ccr.catalog import selection
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.manage import archive
from ccr.manage.keep import days_left, expiring, is_short
from ccr.model import Edit, Progress, Session, Step
from ccr.picker.dialogs import first_few
from ccr.picker.keys import IN_HEADER, keys
from ccr.picker.listing import MOST_FOUND, Listing
from ccr.picker.naming import Names
from ccr.picker.state import State
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.places import place
from ccr.render.preview import Preview
from ccr.render.rows import Rows
from ccr.terminal import output

if TYPE_CHECKING:
    from ccr.processes.scan import Process

_GUTTER = 3  # fzf's pointer, marker and scrollbar
_LEAST_TITLE = 28
_ROWS_AT_ONCE = 200
_QUICK_TO_READ = 2_000_000  # bytes, at about 5 ms for each megabyte


def terminal_columns() -> int:
    """Asks the terminal itself, since the widget captures stdout."""
    with open("/dev/tty", "rb", buffering=0) as terminal:
        return os.get_terminal_size(terminal.fileno()).columns or 80


class Row(NamedTuple):
    """A row's hidden first field. fzf hands it back with a key, so the backend knows which list was on the screen."""

    version: int
    """The view's, when it made the list. 0 for the rows that were painted before the backend started."""
    query_mark: str
    """Stands for the query that the backend chose the rows for."""
    key: str

    @classmethod
    def parse(cls, field: str) -> Row:
        version, mark, key = field.split(":", 2)
        return cls(int(version), mark, key)


def query_mark(query: str) -> str:
    return f"{crc32(query.encode(errors='replace')):x}"


def _labelled(lines: list[str], version: int, query: str) -> Iterator[str]:
    """In pieces, so that fzf can start on them, and a long list is not in memory several times."""
    label = f"{version}:{query_mark(query)}:"
    for some in batched(lines, _ROWS_AT_ONCE, strict=False):
        yield label + f"\n{label}".join(some) + "\n"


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
        self.marked_earlier: dict[str, Session] = {}
        """By key, what was marked in the rows of other queries. fzf forgets its marks when it gets new rows."""
        self.version = 0
        """Counts the updates."""
        self.version_asked_for = 0
        """The last version that came of the user's own keys, and not of news."""
        self._shape: object = None
        self._lines: dict[str, tuple[Session, str]] = {}
        self._is_by_relevance = False
        self._last_read: tuple[Session, list[Edit]] | None = None
        self.sorted_query: str | None = None
        """The query at which the user last chose a sort. Any other is in order of relevance."""
        self.update()

    def update(self) -> None:
        """Call after any change to the sessions, the state or the width."""
        self.version += 1
        scope, sessions = self.state.scope, self.catalog.sessions
        with_hidden = selection.select(sessions, replace(scope, hidden=True), self.state.sort)
        self.sessions = with_hidden if scope.hidden else [session for session in with_hidden if not session.hidden]
        with_sessions = {session.agent for session in sessions}
        self.agents = [agent for agent in self.catalog.agents if agent in with_sessions]
        self._stores_shown = {session.store for session in sessions}
        self._hidden_count = len(with_hidden) - len(self.sessions)
        layout = Rows(
            self.sessions,
            self.columns - _GUTTER,
            self.paint,
            sort=self.state.sort,
            show_agent=len(self.agents) > 1,
            busy_folders={process.project for process in self.processes},
        )
        # Rows take longer to make than anything else here, and most changes leave most of them as they were.
        if layout.shape != self._shape:
            self._lines = {}
        self._layout, self._shape = layout, layout.shape
        self.current: Listing | None = None
        self._names: Names | None = None

    def relist(self) -> None:
        """`update`, when the user has asked for other rows. That clears the marks."""
        self.marked_earlier = {}
        self.update()
        self.version_asked_for = self.version

    def find_processes(self, folders: Iterable[str]) -> None:
        """This waits for a CPU sample. Call `update` afterwards."""
        from ccr.processes.scan import ProcessSampler

        self.processes = ProcessSampler(set(folders)).finish()

    def _line(self, listing: Listing | None, session: Session) -> str:
        if listing and (listing.words or listing.results):
            return f"{session.key}\t{self._found_line(listing, session)}"
        made_for, line = self._lines.get(session.key, (None, ""))
        if made_for is not session:
            if made_for is None or replace(made_for, number=session.number) != session:
                line = f"{session.key}\t{self._layout.line(session)}"
            self._lines[session.key] = session, line
        return line

    def _found_line(self, listing: Listing, session: Session) -> str:
        from ccr.search.excerpts import find_spans

        if (results := listing.results) is None or session.key in listing.named:
            return self._layout.line(session, lambda title: find_spans(title, listing.words, None))
        # A deep passage means reading a transcript, which is for the preview to do.
        matches = (one for limit in (1, 3) for one in results.matches(session, limit, is_brief=True))
        match = next(filter(None, (one.beyond(self._layout.found_title(session)) for one in matches)), None)
        if (missing := results.missing.get(session.key, [])) or match or listing.words:
            return self._layout.found(session, results.spans, match, missing)
        return self._layout.line(session, results.spans)

    def first_rows(self, count: int) -> str:
        return "".join(_labelled([self._line(None, session) for session in self.sessions[:count]], 0, ""))

    def names(self) -> Names:
        self._names = self._names or Names(self.sessions, self.has_several_agents)
        return self._names

    def listing(self, query: str, may_wait: bool = False) -> Listing:
        """Unless it may wait for them, plain words leave out the conversations while those are being indexed."""
        known = self.current
        if known and known.query == query and not (known.lacks_contents and may_wait):
            return known
        listing = Listing(query, self.sessions, self._line)
        if query.strip():
            listing.search(self.catalog, self.names, may_wait)
            if query == self.sorted_query:
                listing.keep_list_order()
        self.current, self._is_by_relevance = listing, listing.is_by_relevance
        return listing

    def rows(self, listing: Listing) -> Iterator[str]:
        listing.shown = len(listing.lines)
        return _labelled(listing.lines, self.version, listing.query)

    def described(self, session: Session) -> str:
        """One line that names a session in a dialog."""
        width = self.columns - _GUTTER
        facts = text.cut(f"{place(session)}, {units.age(session.last_active)}", width // 2, keep_end=True)
        title = text.cut(text.one_line(session.title), width - text.width(facts) - 2)
        return f"{self.paint(title, style.BOLD)}  {self.paint(facts, style.DIM)}"

    def named(self, sessions: list[Session]) -> list[str]:
        return first_few([self.described(session) for session in sessions])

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
        order = "relevance" if self._is_by_relevance else self.state.sort
        badge = ""
        if self.state.intent.launch.skip_permissions:
            badge = self.paint(f" {t('picker.badge')} ", style.ALARM) + " "
        return f"{badge}[{t(f'picker.sorted_{order}')}] ❯ "

    def header(self) -> str:
        width = self.columns - _GUTTER
        lines = [*self._pane(width), self._keys(width), self._status(width), *self._marks(width)]
        for store in expiring(store for store in self.catalog.stores if not archive.saves(store)):
            if (store.id in self._stores_shown or not self._stores_shown) and is_short(retention := store.retention()):
                warning = t("picker.retention", agent=store.agent.label, days=retention.days)
                lines += [self.paint(line, style.YELLOW) for line in text.wrap(warning, width, 2)]
                break
        if self.notice:
            message, colour = self.notice
            lines += [self.paint(line, colour) for line in text.wrap(text.one_line(message), width, 3)]
        return "\n".join(lines)

    def _marks(self, width: int) -> list[str]:
        sessions = list(self.marked_earlier.values())
        if not sessions:
            return []
        heading = t("picker.marked_earlier" if sessions[1:] else "picker.one_marked_earlier", count=len(sessions))
        titles = [text.one_line(session.title[:500]) for session in reversed(sessions)]
        each = max((width - text.width(heading)) // len(titles) - 3, _LEAST_TITLE)
        line = f"{heading} {' · '.join(text.cut(title, each) for title in titles)}"
        return [self.paint(part, style.MAGENTA) for part in text.wrap(line, width, 3)]

    def _pane(self, width: int) -> list[str]:
        if not self.processes:
            return []

        from ccr.render.processes import pane

        here: list[Process] = []
        others: list[Process] = []
        for process in self.processes:
            (here if self._is_here(process.project) else others).append(process)
        return pane(here, others, width, self.paint)

    def _is_here(self, project: str) -> bool:
        """The list is limited to it, or the shell is in it. Nearly every shell is in the home folder."""
        if self.state.scope.folder:
            return paths.is_within(project, self.state.scope.folder)
        with suppress(OSError):
            here = os.getcwd()
            return here == project or (project != paths.home() and paths.is_within(here, project))
        return False

    def _keys(self, width: int) -> str:
        labels = {key.action: key.short_label for key in keys(self.has_several_agents)}
        hints = [(labels[action], t(f"picker.hint_{action}")) for action in IN_HEADER if action in labels]
        always = [("?", t("picker.hint_menu"))]
        while hints and sum(text.width(f"{key} {hint}  ") for key, hint in hints + always) - 2 > width:
            hints.pop()
        return "  ".join(f"{self.paint(key, style.BOLD)} {self.paint(hint, style.DIM)}" for key, hint in hints + always)

    def preview(self, key: str, query: str, columns: int, lines: int = 24) -> str:
        session = self.catalog.by_key.get(key)
        if session is None:
            return "\n".join(text.wrap(text.one_line(self._why_no_row(query)), columns, 6))
        preview = Preview(session, columns, self.paint)
        listing = self.listing(query)
        results = listing.results
        notes = []
        if results and self.catalog.meaning.trouble:
            notes.append(self.paint(text.cut(output.explain(self.catalog.meaning.trouble), columns), style.YELLOW))
        if results and results.allowed_typo:
            notes.append(self.paint(t("search.typo"), style.YELLOW))
        for path in sorted(results.unsearched) if results else ():
            notes.append(self.paint(t("search.unsearched", path=units.folder(path)), style.YELLOW))
        if results and len(listing.sessions) >= MOST_FOUND:
            notes.append(self.paint(t("picker.only_the_best", shown=MOST_FOUND), style.DIM))
        files = (
            [one.value for one in results.query.filters if one.name == "file" and not one.is_negated] if results else []
        )
        if results and (files or key not in listing.named):
            matches = results.matches(session, limit=6)
            if key in results.missing or any(match.role != "title" for match in matches):
                is_large = bool(files) and session.size > _QUICK_TO_READ
                edits = self._edits(session, files) if files and not is_large else []
                hint = [self.paint(text.cut(t("picker.too_large_for_edits"), columns), style.DIM)] * is_large
                return "\n".join(notes + preview.matches(matches, results.missing.get(key), edits) + hint)
        deleting = [one for one in expiring([self.catalog.store_of(session)]) if not archive.saves(one, session.pinned)]
        days = days_left(deleting[0].retention(), session) if deleting else None
        return "\n".join(notes + preview.overview(self.catalog.details(session), days, lines))

    def _edits(self, session: Session, names: list[str]) -> list[Step]:
        """What it did to those files, a step for each edit."""
        from ccr.search.filters import is_same_file

        if self._last_read is None or self._last_read[0] is not session:
            try:
                turns = self.catalog.read(session).turns
            except CcrError:
                turns = []
            steps = (step for turn in turns for step in turn.steps if not step.failed)
            self._last_read = session, [edit for step in steps for edit in step.edits]
        edits = (edit for edit in self._last_read[1] if any(is_same_file(edit.path, name) for name in names))
        return [Step("tool", edit.path, edits=(edit,)) for edit in edits]

    def _why_no_row(self, query: str) -> str:
        if self.progress:
            return ""
        listed = self.catalog.agents
        has_others = any(store.agent.name not in listed for store in self.catalog.include_every_store())
        hint = " " + t("picker.other_agents") if has_others else ""
        if not self.catalog.sessions:
            return output.explain(self.catalog.why_empty()) + hint
        if not self.sessions:
            return t("picker.empty_scope") + hint
        return t("picker.no_contents") + hint if query and not self.listing(query).lacks_contents else ""
