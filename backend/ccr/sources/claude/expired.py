"""Sessions whose transcripts Claude Code has deleted. Its history of typed input still has their prompts."""

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.json import Decoder

from ccr.errors import CcrError
from ccr.model import Session
from ccr.sources.agent import Account, Launch
from ccr.sources.claude import layout
from ccr.sources.discovery import Discovery, Location, bad_file, digest, is_uuid
from ccr.sources.jsonl import Records
from ccr.sources.store import Store
from ccr.sources.times import seconds_from_ms

if TYPE_CHECKING:
    from ccr.sources.builder import Builder

_PASTE_MARK = r"\[(?:Pasted text|\.\.\.Truncated text) #(\d+)[^\]\n]*\]"


class _Paste(Struct, rename="camel", gc=False):
    content: str | None = None
    content_hash: str | None = None


class _Entry(Struct, rename="camel", gc=False):
    session_id: str | None = None
    display: str = ""
    pasted_contents: dict[str, _Paste] | None = None
    timestamp: float | None = None
    project: str | None = None


def _is_prompt(typed: str) -> bool:
    from ccr.sources.claude import prompts

    return bool(prompts.sets_goal(typed) or not prompts.is_command(typed))


class Expired(Store):
    origin = "expired"
    is_on_request = True

    def __init__(self, account: Account) -> None:
        super().__init__(account, os.path.join(account.folder, "history.jsonl"))

    def discover(self, found: Discovery) -> None:
        history = found.stat(self.root) if os.path.lexists(self.root) else None
        if history is None:
            return
        for id, entries in self._entries_without_transcript(found).items():
            if is_uuid(id) and any(_is_prompt(entry.display) for entry in entries):
                # The file grows with every prompt typed anywhere, so a version describes only the session's own lines.
                last = max(seconds_from_ms(entry.timestamp) or 0 for entry in entries) or history.mtime_ns / 1e9
                pastes = [os.path.exists(path) for entry in entries for path in self._paste_files(entry).values()]
                found.locations.append(Location(id, digest((entries, pastes)), self.root, 0, last, entries))

    def _entries_without_transcript(self, found: Discovery) -> dict[str, list[_Entry]]:
        stores = {layout.projects_dir(self.account), os.path.join(self.account.folder, "projects")}
        projects = [project.path for store in stores for project in found.entries(store)]
        kept = {entry.name[:-6] for path in projects for entry in found.entries(path) if entry.name.endswith(".jsonl")}
        sessions: dict[str, list[_Entry]] = {}
        try:
            with open(self.root, "rb") as stream:
                records = Records(stream, self.root, Decoder(_Entry))
                for batch in records:
                    for entry in batch:
                        if entry.session_id and entry.session_id not in kept and entry.display.strip():
                            sessions.setdefault(entry.session_id, []).append(entry)
            found.problems += records.problems
        except OSError as error:
            found.problems.append(bad_file(self.root, error))
        return sessions

    def decode(self, location: Location, out: Builder) -> None:
        for entry in location.extra:
            text = self._with_pastes(entry)
            out.facts.cwd = out.facts.cwd or entry.project or ""
            if _is_prompt(entry.display):
                out.prompt(text, seconds_from_ms(entry.timestamp))
            else:
                out.command(text)
                if text.startswith("/rename "):
                    out.facts.name = text.removeprefix("/rename ").strip()

    def _paste_files(self, entry: _Entry) -> dict[str, str]:
        return {
            number: os.path.join(self.account.folder, "paste-cache", f"{paste.content_hash}.txt")
            for number, paste in (entry.pasted_contents or {}).items()
            if not paste.content and paste.content_hash and paste.content_hash.isalnum()
        }

    def _with_pastes(self, entry: _Entry) -> str:
        """A paste that has expired too stays as its placeholder."""
        pastes = {number: paste.content for number, paste in (entry.pasted_contents or {}).items()}
        for number, path in self._paste_files(entry).items():
            if os.path.isfile(path):
                with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                    pastes[number] = file.read()
        return re.sub(_PASTE_MARK, lambda mark: pastes.get(mark[1]) or mark[0], entry.display)

    def deep_files(self, location: Location) -> list[str] | None:
        return []

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        raise CcrError("agents.expired_resume", id=session.id)
