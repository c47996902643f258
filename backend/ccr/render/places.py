"""Where sessions ran, in as few cells as tell them apart: the project, the worktree and the branch."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ccr.catalog.projects import labels, project_of
from ccr.model import Session
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.style import Palette

GAP = 2
_CLOSE = 6
_LEAST_FOLDER = 3
_WORKTREE = " ⎇"


def place(session: Session) -> str:
    """In full. A worktree is named after its repository, which its own path may not mention."""
    return f"{_owner(session)}{units.folder(project_of(session))}{_worktree(session)}"


def _owner(session: Session) -> str:
    label = t("sessions.desktop") if session.origin == "desktop" else session.account
    if session.origin == "archived":
        label = " ".join(filter(None, (session.account, t("keep.label_archived"))))
    return f"{label} · " if label else ""


def _worktree(session: Session) -> str:
    return f"{_WORKTREE} {units.folder(os.path.basename(session.cwd))}" if session.repository else ""


def _branch(session: Session) -> str:
    return text.one_line(session.branch or "")


def _cut_branch(branch: str, cells: int) -> str:
    """What comes before a slash, such as a person's name or `feature`, is shared by many."""
    if text.width(branch) <= cells:
        return branch
    name = branch.rpartition("/")[2]
    return f"…{name}" if text.width(name) < cells else text.cut(name, cells)


def _typical(widths: Iterable[int]) -> int:
    """Wide enough for nine in ten and those close to them, so that one long name takes nothing from the other rows."""
    in_order = sorted(filter(None, widths))
    return max((one for one in in_order if one <= in_order[len(in_order) * 9 // 10] + _CLOSE), default=0)


def where_key(session: Session) -> object:
    """Equal for two sessions that get the same cell."""
    return session.cwd, session.repository, session.store, session.branch


class _Names(NamedTuple):
    """Ways to write one place, the longest first."""

    full: str
    label: str
    short: str
    shortest: str


class Places:
    def __init__(self, sessions: Iterable[Session], first: Sequence[Session], paint: Palette) -> None:
        """The widths suit the `first` rows."""
        self._paint = paint
        examples = {(session.cwd, session.repository, session.store): session for session in sessions}.values()
        self.labels = labels(examples)
        self.projects_differ = len(self.labels) > 1 or len(set(map(_owner, examples))) > 1
        self.branches_differ = len({session.branch for session in first}) > 1
        names = {key: self._names(one) for key, one in {where_key(one): one for one in first}.items()}
        rows = [names[where_key(one)] for one in first]
        self.short_width = _typical(text.width(row.short) for row in rows)
        self.label_width = _typical(text.width(row.label) for row in rows)
        self.full_width = _typical(text.width(row.full) for row in rows)
        self.branch_width = _typical(text.width(_branch(one)) for one in first)

    def _label(self, session: Session) -> str:
        project = project_of(session)
        return min(units.folder(project), units.folder(self.labels.get(project, project)), key=len)

    def _names(self, session: Session, has_branch: bool = True) -> _Names:
        """A label's first folder tells it from its namesakes. A worktree is often named after its branch."""
        owner, label, worktree = _owner(session), self._label(session), _worktree(session)
        first, *rest = label.split("/")
        short = min(label, f"{first}/…/{rest[-1]}", key=len) if rest else label
        sign, name = _WORKTREE * bool(worktree), os.path.basename(session.cwd)
        if has_branch and not name.isdigit() and _branch(session).replace("/", "-").endswith(name):
            worktree = sign
        return _Names(place(session), owner + label + worktree, owner + short + worktree, owner + short + sign)

    def _squeezed(self, session: Session, cells: int) -> str:
        """The project's own name is the last to be cut."""
        owner, sign = _owner(session), _WORKTREE * bool(session.repository)
        folders, _, name = self._label(session).rpartition("/")
        room = cells - text.width(f"{owner}/{name}{sign}")
        if folders and room >= _LEAST_FOLDER:
            name = f"{text.cut(folders, room)}/{name}"
        return text.cut(owner + name + sign, cells)

    def cell(self, session: Session, cells: int, project_cells: int, tint: str) -> str:
        """Exactly `cells` wide. A project too long for its column takes what its row's branch leaves over."""
        branch = _branch(session) if cells > project_cells else ""
        project = ""
        if project_cells:
            names = self._names(session, bool(branch))[project_cells < self.full_width :]
            project = next((name for name in names if text.width(name) <= project_cells), "")
            if not project:
                room = max(project_cells, cells - text.width(branch) - GAP if branch else cells)
                project = names[-1] if text.width(names[-1]) <= room else self._squeezed(session, room)
            project = text.fit(project, min(max(text.width(project), project_cells) + GAP, cells))
        room = cells - text.width(project)
        branch = text.fit(_cut_branch(branch, room), room) if room else ""
        return self._paint(project, tint or style.CYAN) + self._paint(branch, tint or style.GREEN)
