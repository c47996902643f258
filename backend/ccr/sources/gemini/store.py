"""The sessions of Gemini CLI."""

import os
import re
from typing import TYPE_CHECKING

from ccr import paths
from ccr.errors import CcrError
from ccr.model import Session
from ccr.sources import editing
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import UUID, Discovery, Location, is_uuid
from ccr.sources.gemini import layout, live
from ccr.sources.gemini.settings import Sweeping
from ccr.sources.store import Renaming, Running, Store, Trashing

if TYPE_CHECKING:
    from ccr.sources.builder import Builder

_SIDE_FILES = ("chats/{}", "{}", "logs/session-{}.jsonl", "tool-outputs/session-{}")


def stores(account: Account) -> list[Store]:
    return [Gemini(account)]


class Gemini(Renaming, Trashing, Sweeping):
    def __init__(self, account: Account) -> None:
        super().__init__(account, os.path.join(account.folder, ".gemini/tmp"))
        self.sandboxed = os.path.join(account.folder, ".cache/.gemini/tmp")
        """Where it writes from inside macOS's sandbox."""

    def discover(self, found: Discovery) -> None:
        layout.find_sessions((self.root, self.sandboxed), found)

    def decode(self, location: Location, out: Builder) -> None:
        super().decode(location, out)
        # Once any one file of a session is too old, the sweep takes all that are in that folder.
        if not layout.is_left_behind(location.path, out.facts.cwd):
            swept = (f for f in location.extra.copies if os.path.dirname(f.path) == os.path.dirname(location.path))
            out.facts.expires_from = min(map(layout.last_updated, swept))

    def deep_files(self, location: Location) -> list[str]:
        return [file.path for file in (*location.extra.transcripts, *location.extra.subagents)]

    def running(self) -> Running:
        return live.running_sessions([self.root, self.sandboxed])

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        command, project = super().resume_command(session, launch), layout.project_of(session.path)
        own, given = layout.folder_of(project), {session.cwd, os.path.realpath(session.cwd)}
        if layout.is_left_behind(session.path, own):
            raise CcrError("agents.too_old", agent=self.agent.label, id=session.id)
        is_elsewhere = own not in given if own else layout.is_in_old_folder(session.path)
        if session.cwd and is_elsewhere and os.path.basename(project) not in map(layout.hashed, given):
            raise CcrError("agents.own_folder_only", agent=self.agent.label, id=session.id)
        return command + ["--sandbox"] * paths.is_within(session.path, self.sandboxed)

    def rename(self, location: Location, title: str) -> None:
        """Gemini's own picker shows the summary, and it makes one only for a session that has none."""
        if not (newest := location.extra.transcripts[-1].path).endswith(".jsonl"):
            raise CcrError("agents.too_old_to_rename", agent=self.agent.label)
        with editing.appending(newest) as append:
            append({"$set": {"summary": title}})

    def folders(self) -> dict[str, str]:
        return {"tmp": self.root, "sandboxed": self.sandboxed}

    def removable_paths(self, location: Location) -> list[str]:
        copies = [file.path for file in reversed(location.extra.copies)]
        # A folder is taken only by a name that cannot be one of Gemini's own, such as `chats`.
        names = [name.format(location.id) for name in _SIDE_FILES if is_uuid(location.id)]
        side = [f"{project}/{name}" for project in dict.fromkeys(map(layout.project_of, copies)) for name in names]
        nested = [file.path for file in location.extra.subagents if os.path.dirname(file.path) not in side]
        return [*copies, *filter(os.path.lexists, side), *nested]

    def may_restore(self, session_id: str, path: str) -> bool:
        names = [re.escape(name.format(session_id)) for name in _SIDE_FILES if is_uuid(session_id)]
        names += [rf"chats/session-[^/]*-{layout.file_safe(session_id)[:8]}\.jsonl?", rf"chats/[\w-]+/{UUID}\.jsonl?"]
        return bool(re.fullmatch(rf"(tmp|sandboxed)/[^/.][^/]*/({'|'.join(names)})", path))
