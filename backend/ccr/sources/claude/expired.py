"""Sessions whose transcripts Claude Code has deleted. Its history of typed input still has their prompts."""

import os
import re
from contextlib import suppress
from zlib import crc32

from msgspec import Struct, msgpack
from msgspec.json import Decoder

from ccr.errors import CcrError
from ccr.model import Conversation, Details, Passage, Session, Step, Turn
from ccr.sources.base import Discovery, Emit, File, Launch, Progress, Scan, Unit, bad_file, is_uuid
from ccr.sources.claude import layout
from ccr.sources.claude.source import ClaudeSource
from ccr.sources.common import abridged, choose_title, repository_of, seconds_from_ms, usable_folder
from ccr.sources.jsonl import Records

# A prompt may open with a path, which has a second slash.
_COMMAND = r"!|/[\w:-]+(?:\s|$)"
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


class Expired(ClaudeSource):
    is_primary = False
    on_request = True

    def __init__(self) -> None:
        self._config = layout.config_dir()
        self.root = os.path.join(self._config, "history.jsonl")

    def discover(self, found: Discovery) -> None:
        history = found.stat(self.root) if os.path.lexists(self.root) else None
        if history is None:
            return
        is_command = re.compile(_COMMAND).match
        for id, entries in self._entries_without_transcript(found).items():
            if is_uuid(id) and not all(is_command(entry.display) for entry in entries):
                # The file grows with every prompt typed anywhere, so a unit describes only its own lines.
                lines = msgpack.encode(entries)
                last = max(seconds_from_ms(entry.timestamp) or 0 for entry in entries)
                own_part = File(self.root, len(lines), int(last * 1e9) or history.mtime_ns, 0, 0)
                found.units.append(Unit(id, [own_part], crc32(lines), entries))

    def _entries_without_transcript(self, found: Discovery) -> dict[str, list[_Entry]]:
        stores = {layout.projects_dir(), os.path.join(self._config, "projects")}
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

    def prepare_to_scan(self) -> None:
        """There is no parser to import."""

    def scan(self, unit: Unit, progress: Progress | None, emit: Emit) -> Scan:
        conversation = self.read(unit)
        turns = conversation.active
        commands = [step.text for steps in (conversation.preamble, *(turn.steps for turn in turns)) for step in steps]
        passages: list[Passage] = [("user", turn.prompt) for turn in turns]
        emit(passages + [("command", command[1:]) for command in commands if command.startswith("!")])

        names = [command.removeprefix("/rename ").strip() for command in commands if command.startswith("/rename ")]
        times = [turn.timestamp for turn in turns if turn.timestamp] or [unit.files[0].mtime_ns / 1e9]
        cwd = next(filter(None, (usable_folder(entry.project) for entry in unit.extra)), "")
        session = Session(
            id=unit.id,
            agent=self.agent,
            origin="expired",
            title=choose_title(*names[-1:], first_prompt=turns[0].prompt, command=None, cwd=cwd, id=unit.id),
            cwd=cwd,
            path=self.root,
            started_at=min(times),
            last_active=max(times),
            prompts=len(turns),
            messages=len(turns),
            repository=repository_of(cwd),
        )
        return Scan(session, Details(abridged(turns[0].prompt), abridged(turns[-1].prompt)))

    def read(self, unit: Unit, full: bool = False) -> Conversation:
        turns: list[Turn] = []
        preamble: list[Step] = []
        is_command = re.compile(_COMMAND).match
        for entry in unit.extra:
            text = self._with_pastes(entry)
            if is_command(entry.display):
                (turns[-1].steps if turns else preamble).append(Step("command", text))
            else:
                turns.append(Turn(text, seconds_from_ms(entry.timestamp), parent=turns[-1] if turns else None))
        return Conversation(turns, turns, preamble)

    def _with_pastes(self, entry: _Entry) -> str:
        """A paste that has expired too stays as its placeholder."""
        if not (pastes := entry.pasted_contents):
            return entry.display
        return re.sub(_PASTE_MARK, lambda mark: self._pasted(pastes.get(mark[1])) or mark[0], entry.display)

    def _pasted(self, paste: _Paste | None) -> str | None:
        if paste and not paste.content and paste.content_hash and paste.content_hash.isalnum():
            path = os.path.join(self._config, "paste-cache", f"{paste.content_hash}.txt")
            if os.path.isfile(path):
                with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                    return file.read()
        return paste.content if paste else None

    def emit_deep(self, unit: Unit, emit: Emit) -> None:
        """Nothing but the prompts is left."""

    def deep_files(self, unit: Unit) -> list[str] | None:
        return []

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        raise CcrError("agents.expired_resume", id=session.id)
