"""The sessions of Qwen Code."""

import os
import re
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from ccr.errors import CcrError
from ccr.model import Session
from ccr.sources import editing, pids
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import Discovery, File, Location
from ccr.sources.gemini import layout as early
from ccr.sources.store import Renaming, Running, Store, Trashing

if TYPE_CHECKING:
    from ccr.sources.builder import Builder

_is_id = re.compile(r"[0-9a-fA-F-]{32,36}").fullmatch
_BESIDE = (".jsonl", ".runtime.json", ".worktree.json", ".pr.json", ".ledger.jsonl")


class _Registration(pids.Registration, rename="camel"):
    """The file also holds a token, which is not decoded."""

    pid_ns: int | None = None

    def is_alive(self) -> bool | None:
        if sys.platform != "linux":
            return None if self.pid_ns else super().is_alive()
        with suppress(OSError), open("/proc/sys/kernel/random/boot_id", encoding="ascii") as boot:
            if self.pid_ns in (None, os.stat("/proc/self/ns/pid").st_ino):
                return (
                    not self.proc_start or str(self.proc_start).startswith(boot.read().strip())
                ) and super().is_alive()
        return None


def stores(account: Account) -> list[Store]:
    return [Qwen(account, _runtime_folder(account))]


def _runtime_folder(account: Account) -> str:
    moved = os.environ.get("QWEN_RUNTIME_DIR", "") if account.is_current else ""
    if not moved and os.path.isfile(path := f"{account.folder}/settings.json"):
        from ccr.sources.json_text import load_settings

        with suppress(CcrError, KeyError, TypeError):
            moved = os.path.expandvars(load_settings(path, has_comments=True)[1]["advanced"]["runtimeOutputDir"])
    # A relative one lies in each project, where there is no finding it.
    return os.path.normpath(moved) if os.path.isabs(moved := os.path.expanduser(moved)) else account.folder


class Qwen(Renaming, Trashing):
    """A location's `extra` is its subagents' files, or for a session in Gemini's early format, `early.Files`."""

    def __init__(self, account: Account, runtime: str) -> None:
        super().__init__(account, os.path.join(runtime, "projects"))
        self.early = os.path.join(account.folder, "tmp")

    def discover(self, found: Discovery) -> None:
        early.find_sessions([self.early], found)
        copies: dict[str, list[File]] = {}
        delegating = set()
        for project in (entry.path for entry in found.entries(self.root)):
            delegating |= {entry.path for entry in found.entries(f"{project}/subagents")}
            for entry in (*found.entries(f"{project}/chats"), *found.entries(f"{project}/chats/archive")):
                id, suffix = os.path.splitext(entry.name)
                if suffix == ".jsonl" and found.only in (None, id) and _is_id(id) and (file := found.stat(entry.path)):
                    copies.setdefault(id, []).append(file)
        for id, files in copies.items():
            file = found.newest_first(files)[0]
            folder = f"{file.path.rpartition('/chats/')[0]}/subagents/{id}"
            subagents = _subagents(folder, found) if folder in delegating else []
            found.locations.append(Location.of_files(id, [file, *subagents], subagents))

    def decode(self, location: Location, out: Builder) -> None:
        if isinstance(location.extra, early.Files):
            from ccr.sources.gemini.decoder import decode
        else:
            from ccr.sources.qwen.decoder import decode

        decode(location, out)

    def deep_files(self, location: Location) -> list[str] | None:
        return None if isinstance(location.extra, early.Files) else [location.path, *(f.path for f in location.extra)]

    def running(self) -> Running:
        return pids.registered(os.path.join(self.account.folder, "sessions"), _Registration)

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        from ccr.sources.qwen.records import is_own_folder

        if not session.path.startswith(self.root + "/"):
            raise CcrError("agents.too_old", agent=self.agent.label, id=session.id)
        if os.path.dirname(session.path).endswith("/chats/archive"):
            raise CcrError("agents.qwen_archived", id=session.id)
        if session.cwd and not is_own_folder(session.path, session.cwd):
            raise CcrError("agents.own_folder_only", agent=self.agent.label, id=session.id)
        return super().resume_command(session, launch)

    def rename(self, location: Location, title: str) -> None:
        from ccr.sources.qwen.records import title_record

        if isinstance(location.extra, early.Files):
            raise CcrError("agents.too_old_to_rename", agent=self.agent.label)
        with editing.appending(location.path) as append:
            append(title_record(location, title))

    def folders(self) -> dict[str, str]:
        return {"projects": self.root, "home": self.account.folder}

    def removable_paths(self, location: Location) -> list[str]:
        if isinstance(location.extra, early.Files):
            return [file.path for file in reversed(location.extra.copies)]
        id, paths = location.id, [location.path]
        for project in sorted(entry.path for entry in Discovery().entries(self.root)):
            beside = (f"{project}/{chats}/{id}{end}" for chats in ("chats", "chats/archive") for end in _BESIDE)
            paths += [*beside, f"{project}/subagents/{id}"]
        paths += [f"{self.account.folder}/{name}" for name in (f"file-history/{id}", f"todos/{id}.json")]
        return list(filter(os.path.lexists, dict.fromkeys(paths)))

    def may_restore(self, session_id: str, path: str) -> bool:
        id, ends = re.escape(session_id), "|".join(map(re.escape, _BESIDE))
        patterns = (
            rf"projects/[\w-]+/(chats/(archive/)?{id}({ends})|subagents/{id})",
            rf"home/(file-history/{id}|todos/{id}\.json)",
            rf"home/tmp/\w+/chats/session-[^/]*-{early.file_safe(session_id)[:8]}\.jsonl?",
        )
        return any(re.fullmatch(pattern, path) for pattern in (patterns if _is_id(session_id) else patterns[2:]))


def _subagents(folder: str, found: Discovery) -> list[File]:
    paths = sorted(entry.path for entry in found.entries(folder) if entry.name.endswith(".jsonl"))
    return list(filter(None, map(found.stat, paths)))
