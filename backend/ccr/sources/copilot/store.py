"""Copilot CLI's sessions: a folder each, or in two earlier formats a file each."""

import os
import re
from contextlib import suppress

from ccr.errors import CcrError
from ccr.model import Session
from ccr.sources import locks, pids
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import Discovery, Location, stat_file
from ccr.sources.store import Renaming, Running, Store, Trashing

EVENTS, WORKSPACE = "/events.jsonl", "/workspace.yaml"
# A session that was carried over to a newer format may have left its old file behind.
_OWNED = re.compile(r"session-state/([^./][^/]*?)(\.jsonl)?|history-session-state/session_([^/]+)_\d+\.json")
_LOCK = re.compile(r"inuse\.([1-9]\d{0,8})\.lock")


def stores(account: Account) -> list[Store]:
    return [Copilot(account, os.path.join(account.folder, "session-state"))]


class Copilot(Renaming, Trashing):
    def discover(self, found: Discovery) -> None:
        places: dict[str, list[str]] = {}
        for folder in ("session-state", "history-session-state"):
            for entry in sorted(found.entries(f"{self.account.folder}/{folder}"), key=lambda entry: entry.name):
                owned = _OWNED.fullmatch(f"{folder}/{entry.name}")
                if owned and found.only in (None, id := owned[1] or owned[3]) and id.isprintable():
                    places.setdefault(id, []).append(entry.path)
        for id, paths in places.items():
            # A session that was never used has a folder, but no events.
            logs = (path if path.endswith((".json", ".jsonl")) else path + EVENTS for path in paths)
            log = next((path for path in logs if not _is_missing(path)), None)
            if log and (file := found.stat(log)):
                files = [file]
                with suppress(OSError):
                    files.append(stat_file(log.removesuffix(EVENTS) + WORKSPACE))
                found.locations.append(Location.of_files(id, files, paths))

    def deep_files(self, location: Location) -> list[str]:
        return [location.path]

    def running(self) -> Running:
        found, running = Discovery(), Running()
        for folder in found.entries(self.root):
            for entry in found.entries(folder.path):
                if lock := _LOCK.fullmatch(entry.name):
                    try:
                        if _is_held(entry.path, int(lock[1])):
                            running[folder.name] = None
                    except OSError:
                        running.setdefault(folder.name, entry.path)
        return running

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        from ccr.sources.copilot import workspace

        if not session.path.endswith(EVENTS):
            raise CcrError("agents.too_old", agent=self.agent.label, id=session.id)
        command = super().resume_command(session, launch)
        # Copilot goes back to the folder that it has on record, unless it is given another.
        with suppress(OSError):
            recorded = workspace.read(session.path.removesuffix(EVENTS) + WORKSPACE).get("cwd")
            if recorded and session.cwd not in ("", recorded):
                command += ["-C", os.path.abspath(session.cwd)]
        return command

    def rename(self, location: Location, title: str) -> None:
        from ccr.sources.copilot import workspace

        if not location.path.endswith(EVENTS):
            raise CcrError("agents.too_old_to_rename", agent=self.agent.label)
        workspace.rename(location.path.removesuffix(EVENTS) + WORKSPACE, title)

    def removable_paths(self, location: Location) -> list[str]:
        own = location.path.removesuffix(EVENTS)
        return [own, *(path for path in location.extra if path != own)]

    def may_restore(self, session_id: str, path: str) -> bool:
        owned = _OWNED.fullmatch(path.removeprefix("home/"))
        return bool(owned and session_id == (owned[1] or owned[3]))


def _is_missing(path: str) -> bool:
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _is_held(lock: str, pid: int) -> bool:
    """A lock outlives a killed process. Raises OSError if there is no telling."""
    try:
        if not os.path.exists(hold := lock.removesuffix("lock") + "hold"):  # earlier versions leave only their pid
            return pids.is_alive(pid, os.stat(lock).st_mtime) is not False
        with locks.shared(hold):
            return False
    except (BlockingIOError, FileNotFoundError) as error:
        return isinstance(error, BlockingIOError)
