"""opencode's databases, and the JSON files that it kept up to 1.1."""

import os
from contextlib import suppress

from msgspec import Struct
from msgspec.json import Decoder

from ccr.errors import CcrError
from ccr.model import Problem, Session
from ccr.sources import sqlite
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import Discovery, digest
from ccr.sources.jsonl import read_json
from ccr.sources.sqlite import Entry
from ccr.sources.store import Running, Store

# A reply is written into its part, and the message is touched once that ends. The session may not be.
_ENTRIES = """
    SELECT id, nullif(CAST(parent_id AS TEXT), ''), CAST(time_updated AS REAL),
        (SELECT count(*) FROM part WHERE session_id = session.id),
        (SELECT count(*) FROM message WHERE session_id = session.id),
        (SELECT time_updated FROM message WHERE session_id = session.id ORDER BY time_created DESC, id DESC LIMIT 1),
        title, directory, {}
    FROM session WHERE typeof(id) = 'text' AND (?1 IS NULL OR id = ?1 OR parent_id NOT NULL)
"""


class _Link(Struct, rename={"parent": "parentID"}):
    parent: str | None = None


def stores(account: Account) -> list[Store]:
    chosen = os.environ.get("OPENCODE_DB") if account.is_current else None
    return [Opencode(account, os.path.join(account.folder, "opencode", *filter(None, [chosen])))]


class Opencode(Store):
    def _databases(self, found: Discovery) -> list[str]:
        """The release's first. Other builds name theirs for a channel."""
        if self.root != os.path.join(self.account.folder, "opencode"):
            return [self.root]
        paths = (one.path for one in found.entries(self.root) if one.name.startswith(("opencode.", "opencode-")))
        return sorted((path for path in paths if path.endswith(".db")), reverse=True)

    def discover(self, found: Discovery) -> None:
        def query(db: sqlite.Connection, _: list[Entry]) -> list[Entry]:
            optional = sqlite.selection(db, "session", revert="TEXT", time_archived="REAL")
            rows = db.execute(_ENTRIES.format(optional), (found.only,))
            return [Entry(row[0], row[1], digest(row), row[3], (row[2] or 0) / 1000) for row in rows]

        seen: set[str] = set()
        for path in self._databases(found):
            rows = [row for row in sqlite.entries(found, path, query) if row.id not in seen]
            seen.update(row.id for row in rows)
            found.locations += sqlite.locations(found, rows, path)
        self._discover_files(found, seen)

    def _discover_files(self, found: Discovery, migrated: set[str]) -> None:
        if found.only in migrated:
            return
        storage, rows, paths = os.path.join(self.account.folder, "opencode/storage"), [], {}
        for project in found.entries(f"{storage}/session"):
            for one in found.entries(project.path):
                id = one.name.removesuffix(".json")
                if id == one.name or id in migrated or id in paths or not id.isprintable():
                    continue
                if not (file := found.stat(one.path)):
                    continue
                if not (link := found.recall(file, _link_in)):
                    found.problems.append(Problem("bad_file", one.path, detail="not a session"))
                    continue
                changed = 0
                with suppress(OSError):
                    changed = os.stat(f"{storage}/message/{id}").st_mtime_ns
                paths[id] = one.path
                rows.append(Entry(id, link[0], digest((file, changed)), 50, file.mtime_ns / 1e9))
        for location in sqlite.locations(found, rows, storage):
            location.path = paths[location.id]
            location.extra = [(child, paths[child.id]) for child in location.extra]
            found.locations.append(location)

    def running(self) -> Running:
        # Its window may have moved on to another session since.
        return {**sqlite.opened_with(self._databases(Discovery()), "opencode", "--session", "-s")}

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        if session.path.endswith(".json"):
            raise CcrError("agents.too_old", agent=self.agent.label, id=session.id)
        return super().resume_command(session, launch)


def _link_in(path: str) -> list[str | None]:
    link = read_json(path, Decoder(_Link))
    return [link.parent or None] if link else []
