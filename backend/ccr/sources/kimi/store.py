"""The sessions of Kimi Code, a folder each, and those of the Python CLI that came before it."""

import os
import re
import time

from msgspec import DecodeError, Struct, json

from ccr import atomic, paths
from ccr.errors import CcrError
from ccr.model import Session
from ccr.sources import pids
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import Discovery, Location
from ccr.sources.jsonl import read_json
from ccr.sources.store import Renaming, Running, Store, Trashing
from ccr.sources.times import seconds_from_ms

# `kimi fork` only prints "Forked to ID ...", and exits.
_FORK = (
    'said=$(kimi "$1" "$2") || exit; shift 2; id=${said#*Forked to };'
    ' [ "$id" != "$said" ] || { echo "$said" >&2; exit 1; }; exec kimi --session "${id%% *}" "$@"'
)


class _Holder(Struct, rename="camel"):
    pid: int = 0
    hostname: str = ""
    started_at: float | None = None


def stores(account: Account) -> list[Store]:
    found: list[Store] = [Kimi(account, os.path.join(account.folder, "sessions"))]
    earlier = os.path.join(paths.from_env("KIMI_SHARE_DIR", "~/.kimi"), "sessions")
    if account.is_current and os.path.exists(earlier):
        found.append(PythonKimi(account, earlier))
    return found


def _sessions(root: str, found: Discovery) -> list[os.DirEntry[str]]:
    projects = (entry.path for entry in found.entries(root) if not entry.name.startswith("."))
    return [entry for project in projects for entry in found.entries(project) if not entry.name.startswith(".")]


class Kimi(Renaming, Trashing):
    def discover(self, found: Discovery) -> None:
        for entry in _sessions(self.root, found):
            if found.only in (None, entry.name):
                agents = sorted(found.entries(f"{entry.path}/agents"), key=lambda one: (one.name != "main", one.name))
                files = found.existing(*(f"{one.path}/wire.jsonl" for one in agents), f"{entry.path}/state.json")
                if files:
                    found.locations.append(Location.of_files(entry.name, files, (entry.path, files)))

    def deep_files(self, location: Location) -> list[str]:
        return [file.path for file in location.extra[1]]

    def running(self) -> Running:
        look = Discovery()
        # A session that the TUI has just begun has no lock, only a file in its own folder.
        claims = [
            (session.name, file.path)
            for session in _sessions(self.root, look)
            for file in look.entries(f"{session.path}/presence")
            if file.name.endswith(".json")
        ]
        locks = look.entries(f"{self.account.folder}/locks/sessions")
        claims += [(lock.name[:-5], lock.path) for lock in locks if lock.name.endswith(".lock")]
        running: Running = {}
        for id, path in claims:
            holder = read_json(path, json.Decoder(_Holder))
            if not holder or holder.hostname not in ("", os.uname().nodename):
                running.setdefault(id, path)
            elif pids.is_alive(holder.pid, seconds_from_ms(holder.started_at)) is not False:
                running[id] = None
        return running

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        command = super().resume_command(session, launch)
        return ["sh", "-c", _FORK, *command] if launch.fork else command

    def rename(self, location: Location, title: str) -> None:
        path = f"{location.extra[0]}/state.json"
        with open(path, "rb") as file:
            try:
                state = json.decode(file.read(), type=dict)
            except DecodeError as error:
                raise OSError(0, str(error), path) from error
        atomic.edit(path, json.encode(state | {"title": title, "titleKind": "custom", "isCustomTitle": True}))
        # This is how Kimi's own processes tell its index to read a session again.
        marks = paths.make_private_dir(f"{self.root}/.index-dirty")
        os.close(paths.open_private(f"{marks}/{location.id}.{int(time.time() * 1000)}", os.O_WRONLY | os.O_CREAT))

    def removable_paths(self, location: Location) -> list[str]:
        return [location.extra[0]]

    def may_restore(self, session_id: str, path: str) -> bool:
        return bool(re.fullmatch(rf"home/sessions/[^./][^/]*/{re.escape(session_id)}", path))


class PythonKimi(Store):
    decoder = "python_cli"

    def discover(self, found: Discovery) -> None:
        if not (entries := _sessions(self.root, found)):
            return
        # `kimi migrate` copies a session under this name, and leaves the original.
        migrated = {entry.name for entry in _sessions(f"{self.account.folder}/sessions", Discovery())}
        for entry in entries:
            id = entry.name.removesuffix(".jsonl")
            if found.only in (None, id) and f"ses_{id}" not in migrated:
                inside = (f"{entry.path}/{name}" for name in ("wire.jsonl", "context.jsonl", "state.json"))
                if files := found.existing(*(inside if id == entry.name else [entry.path])):
                    files += found.existing(f"{os.path.dirname(self.root)}/kimi.json")
                    found.locations.append(Location.of_files(id, files, entry.path))

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        raise CcrError("agents.too_old", agent=self.agent.label, id=session.id)
