"""Goose's database, and the JSON Lines files that came before it.

Goose gives a deleted session's id to the next one, so an id counts only together with the time of its creation.
"""

import os
import re
from contextlib import suppress

from ccr.errors import CcrError
from ccr.model import Session
from ccr.sources import sqlite
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import Discovery, Location, digest
from ccr.sources.sqlite import Entry
from ccr.sources.store import Running, Store

CREATED = "CAST(strftime('%s', created_at) AS INTEGER)"
_UPDATED = "CAST(strftime('%s', updated_at) AS INTEGER)"
_SUBAGENT = re.compile(r'"subagent_session_id": ?"([^"]+)"')
_STAMPED = (
    *("session_type", "parent_session_id", "name", "description", "working_dir", "archived_at"),
    *("accumulated_input_tokens", "accumulated_output_tokens", "accumulated_cache_read_tokens"),
)
# Message ids only rise, and a compaction writes every message again.
_ENTRIES = f"""
    SELECT id, ifnull({CREATED}, 0), ifnull({_UPDATED}, 0),
        (SELECT count(*) FROM messages WHERE session_id = sessions.id),
        (SELECT max(id) FROM messages WHERE session_id = sessions.id),
        (SELECT created_timestamp FROM messages WHERE session_id = sessions.id ORDER BY id LIMIT 1), {{}}
    FROM sessions WHERE typeof(id) = 'text' ORDER BY 2, rowid
"""
_DELEGATIONS = """
    SELECT CAST(created_timestamp AS INTEGER), CAST(content_json AS TEXT) FROM messages
    WHERE session_id = ? AND role = 'user' AND instr(content_json, '"subagent_session_id"')
"""


def stores(account: Account) -> list[Store]:
    root = os.environ.get("GOOSE_PATH_ROOT") if account.is_current else None
    return [Goose(account, os.path.abspath(f"{root}/data/sessions" if root else f"{account.folder}/goose/sessions"))]


class Goose(Store):
    @property
    def database(self) -> str:
        return os.path.join(self.root, "sessions.db")

    def discover(self, found: Discovery) -> None:
        rows = sqlite.entries(found, self.database, _entries)
        found.locations += sqlite.locations(found, rows, self.database)
        imported = {row.id for row in rows}
        for one in () if found.only in imported else found.entries(self.root):
            id = one.name.removesuffix(".jsonl")
            is_wanted = id != one.name and id not in imported and found.only in (None, id) and id.isprintable()
            if is_wanted and (file := found.stat(one.path)):
                found.locations.append(Location.of_files(id, [file]))

    def deep_files(self, location: Location) -> list[str] | None:
        return None if location.path == self.database else [location.path]

    def running(self) -> Running:
        return dict.fromkeys(sqlite.opened_with([self.database], "goose", "--session-id", "--id"))

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        if session.path != self.database:
            raise CcrError("agents.too_old", agent=self.agent.label, id=session.id)
        # The row may come from a list that has been open for a while.
        query = f"SELECT 1 FROM sessions WHERE id = ? AND {CREATED} > ?"
        with suppress(OSError):
            if sqlite.read(self.database, lambda db: db.execute(query, (session.id, session.started_at)).fetchone()):
                raise CcrError("sessions.gone", id=session.id)
        return super().resume_command(session, launch)


def _entries(db: sqlite.Connection, earlier: list[Entry]) -> list[Entry]:
    """Every row, even when one is wanted, since its version depends on its relatives."""
    selected = sqlite.selection(db, "sessions", **dict.fromkeys(_STAMPED, "TEXT"))
    known = {entry.version: entry.parent for entry in earlier}
    entries: dict[str, Entry] = {}
    births: dict[str, int] = {}
    openings: dict[object, int] = {}
    for row in db.execute(_ENTRIES.format(selected)).fetchall():
        id, births[id], updated, count, _, opened, kind, parent, *_ = row
        # A fork opens as its original does, and must be read again when that one goes.
        version = digest((row, opened and openings.get(opened)))
        openings[opened] = digest((id, births[id], openings.get(opened)))
        # Rows come oldest first, so a parent that is not among them yet is gone, whoever has its id now.
        parent = (parent or known.get(version) or "") if kind == "sub_agent" else None
        parent = "" if parent and parent not in entries else parent
        entries[id] = Entry(id, parent, version, count, updated)

    # Without the column `parent_session_id`, only the result of the parent's call names a subagent.
    orphans = {id: births[id] for id, entry in entries.items() if entry.parent == ""}
    for id, entry in entries.items():
        if any(births[id] <= born <= entry.modified and child != id for child, born in orphans.items()):
            for time, content in db.execute(_DELEGATIONS, (id,)).fetchall():
                for child in _SUBAGENT.findall(content):
                    if child in orphans and births[id] <= orphans[child] <= (time or 0) + 1:
                        entries[child].parent = id
                        del orphans[child]
    return list(entries.values())
