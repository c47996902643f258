"""Crush's databases: one in each project, found through its list of projects."""

import os

from msgspec import Struct
from msgspec.json import Decoder

from ccr.model import Problem, Session
from ccr.sources import editing, sqlite
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import Discovery, Location, digest
from ccr.sources.jsonl import read_json
from ccr.sources.sqlite import Entry
from ccr.sources.store import Renaming, Running, Store

# Times are whole seconds and a reply grows in place, so the last message's length is part of the version.
_ENTRIES = """
    SELECT id, nullif(CAST(parent_session_id AS TEXT), ''), CAST(updated_at AS REAL),
        (SELECT count(*) FROM messages WHERE session_id = sessions.id), title,
        (SELECT id || updated_at || length(parts) FROM messages WHERE session_id = sessions.id ORDER BY rowid DESC)
    FROM sessions WHERE typeof(id) = 'text' AND (?1 IS NULL OR id = ?1 OR parent_session_id NOT NULL)
"""


class _Project(Struct):
    path: str = ""
    data_dir: str = ""


class _Projects(Struct):
    projects: list[_Project] | None = None


def stores(account: Account) -> list[Store]:
    moved = os.environ.get("CRUSH_GLOBAL_DATA") if account.is_current else None
    return [Crush(account, os.path.abspath(os.path.join(moved or f"{account.folder}/crush", "projects.json")))]


class Crush(Renaming):
    def _databases(self, found: Discovery) -> dict[str, str]:
        """Each with its project. Of several that share one: the folder that holds it, or else the latest used."""
        listed = read_json(self.root, Decoder(_Projects))
        if listed is None and os.path.exists(self.root):
            found.problems.append(Problem("bad_file", self.root, detail="not a list of projects"))
        databases: dict[str, str] = {}
        for project in (listed and listed.projects) or ():
            folder = os.path.normpath(os.path.join(project.path, project.data_dir or ".crush"))
            path = os.path.join(folder, "crush.db")
            is_usable = os.path.isabs(project.path) and "\0" not in path
            if is_usable and (path not in databases or os.path.dirname(folder) == project.path):
                databases[path] = project.path
        return databases

    def discover(self, found: Discovery) -> None:
        def query(db: sqlite.Connection, _: list[Entry]) -> list[Entry]:
            rows = db.execute(_ENTRIES, (found.only,))
            return [Entry(row[0], row[1], digest(row), row[3], row[2] or 0) for row in rows]

        newest: dict[str, Location] = {}
        for path, project in self._databases(found).items():
            for location in sqlite.locations(found, sqlite.entries(found, path, query), path, project):
                location.extra = project, location.extra
                # A copy of a project holds a copy of its sessions.
                if location.id not in newest or location.modified > newest[location.id].modified:
                    newest[location.id] = location
        found.locations += newest.values()

    def running(self) -> Running:
        # Its window may have moved on to another session since.
        return {**sqlite.opened_with(self._databases(Discovery()), "crush", "--session", "-s")}

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        command, folder = super().resume_command(session, launch), os.path.dirname(session.path)
        return command if folder == os.path.join(session.cwd, ".crush") else [*command, "--data-dir", folder]

    def rename(self, location: Location, title: str) -> None:
        folder, project = os.path.dirname(location.path), location.extra[0]
        arguments = ["session", "rename", "--data-dir", folder, "--", location.id, title]
        editing.run_agent(
            self.account, arguments, "agents.crush_refused", project if os.path.isdir(project) else folder
        )
