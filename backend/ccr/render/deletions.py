"""What `prune` would trash, and what `restore` can put back."""

import sys
from typing import TYPE_CHECKING

from ccr.manage.titles import quotable
from ccr.model import Session
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.session_json import timestamp
from ccr.render.table import Column, table

if TYPE_CHECKING:
    from ccr.manage.bundle import Deletion, Entry

_ID_CELLS = 8
_Row = tuple[str, float, str, str, int]
"""An id, a time, a title, a folder and a size."""


def prune_lines(sessions: list[Session], sizes: dict[str, int], width: int | None) -> list[str]:
    rows = [(s.id, s.last_active, s.title, s.cwd, sizes[s.key]) for s in sessions]
    return _lines(rows, t("sessions.column_last_used"), width)


def deletion_lines(deletions: list[Deletion], width: int | None) -> list[str]:
    rows = [(e.id, d.manifest.deleted_at.timestamp(), e.title, e.cwd, d.size(e)) for d in deletions for e in d.sessions]
    return _lines(rows, t("changes.column_deleted"), width)


def _lines(rows: list[_Row], time_heading: str, width: int | None) -> list[str]:
    """A table of that width, or without one, tab-separated rows."""
    if width is None:
        return [
            "\t".join((key, str(timestamp(moment)), text.one_line(title), units.folder(cwd), str(size)))
            for key, moment, title, cwd, size in rows
        ]
    # Some agents' ids start with the time, and so with the same characters.
    ids = {row[0] for row in rows}
    id_cells = next((n for n in (_ID_CELLS, 13) if len({key[:n] for key in ids}) == len(ids)), None)
    columns = [
        Column("ID", is_figure=True, style=style.DIM),
        Column(time_heading, is_figure=True),
        Column(t("changes.column_title")),
        Column(t("sessions.column_folder"), style=style.CYAN, keep_end=True),
        Column(t("sessions.column_size"), is_figure=True),
    ]
    cells = [
        (key[:id_cells], units.age(moment), quotable(title), units.folder(cwd), units.size(size))
        for key, moment, title, cwd, size in rows
    ]
    return table(columns, cells, width, style.Palette.for_stream(sys.stdout))


def deletion_json(deletion: Deletion, entry: Entry) -> dict[str, object]:
    return {
        "id": entry.id,
        "agent": entry.agent,
        "title": entry.title,
        "cwd": entry.cwd or None,
        "deleted_at": timestamp(deletion.manifest.deleted_at.timestamp()),
        "bytes": deletion.size(entry),
        "deletion": deletion.name,
        "path": deletion.folder,
    }
