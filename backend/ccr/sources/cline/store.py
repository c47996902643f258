"""Cline's sessions, a folder each, and the tasks of the versions before 3."""

import os
from contextlib import suppress
from datetime import datetime

from ccr import paths
from ccr.errors import CcrError
from ccr.model import Session
from ccr.sources import editing, pids, sqlite
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import Discovery, Location, digest
from ccr.sources.store import Renaming, Running, Store
from ccr.sources.times import seconds

_UNFINISHED = """
    SELECT session_id, pid, status, updated_at FROM sessions
    WHERE status IN ('idle', 'running', 'pending') AND NOT is_subagent
"""


def _folder(account: Account, name: str, variable: str = "") -> str:
    if not account.is_current:
        return f"{account.folder}/data/{name}"
    return paths.from_env(variable, os.path.join(paths.from_env("CLINE_DATA_DIR", f"{account.folder}/data"), name))


def stores(account: Account) -> list[Store]:
    found: list[Store] = [Cline(account, _folder(account, "sessions", "CLINE_SESSION_DATA_DIR"))]
    if os.path.exists(tasks := _folder(account, "tasks")):
        found.append(Tasks(account, tasks))
    return found


class Cline(Renaming):
    def discover(self, found: Discovery) -> None:
        for folder in found.entries(self.root):
            if found.only in (None, id := folder.name):
                own = (f"{id}.messages.json", f"{id}.json", f"{id}.compaction.json")
                names = {entry.name for entry in found.entries(folder.path)}
                wanted = [name for name in own if name in names]
                wanted += sorted(
                    name for name in names if wanted and name.endswith(".messages.json") and name != own[0]
                )
                if files := [file for name in wanted if (file := found.stat(f"{folder.path}/{name}"))]:
                    found.locations.append(Location.of_files(id, files, files))

    def deep_files(self, location: Location) -> list[str]:
        return [file.path for file in location.extra]

    def running(self) -> Running:
        running: Running = {}
        path = os.path.join(_folder(self.account, "db", "CLINE_DB_DATA_DIR"), "sessions.db")
        with suppress(OSError), sqlite.reading(path) as db:
            for id, pid, status, updated in db.execute(_UNFINISHED).fetchall():
                # The hub outlives the terminal, and keeps its sessions idle whether they are open or not.
                unless = "--cline-hub-daemon" if status == "idle" else ""
                with suppress(TypeError, ValueError):
                    if pids.is_alive(pid, seconds(datetime.fromisoformat(updated)), unless) is not False:
                        running[id] = None
        return running

    def rename(self, location: Location, title: str) -> None:
        arguments = ["history", "update", f"--session-id={location.id}", f"--title={title}"]
        editing.run_agent(self.account, arguments, "agents.cline_rename")


class Tasks(Store):
    decoder = "tasks"

    def discover(self, found: Discovery) -> None:
        history = f"{os.path.dirname(self.root)}/state/taskHistory.json"
        folders = [folder for folder in found.entries(self.root) if found.only in (None, folder.name)]
        stamp = digest(found.stat(history)) if folders and os.path.exists(history) else None
        for folder in folders:
            if os.path.lexists(path := f"{folder.path}/ui_messages.json") and (file := found.stat(path)):
                found.locations.append(Location.of_files(folder.name, [file], history, stamp))

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        raise CcrError("agents.too_old", agent=self.agent.label, id=session.id)
