"""Claude Desktop. It keeps a record for each conversation, and runs Claude Code to write the transcript."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.json import Decoder

from ccr import paths
from ccr.model import Session
from ccr.sources.base import Discovery, Emit, File, Launch, Progress, Scan, Unit, is_uuid
from ccr.sources.claude import layout
from ccr.sources.claude.source import ClaudeCode, ClaudeSource
from ccr.sources.common import repository_of, usable_folder
from ccr.sources.jsonl import read_json

_COWORK, _CODE_TAB = "local-agent-mode-sessions", "claude-code-sessions"
_PLACEHOLDER_TITLE = "New session"
_VM_FOLDERS = "/sessions"
_TAIL_BYTES = 64 << 10  # as much as Claude's own picker reads


class _Record(Struct, rename="camel"):
    cli_session_id: str | None = None
    prior_cli_session_ids: list[str] | None = None
    title: str | None = None
    cwd: str | None = None
    user_selected_folders: list[str] | None = None


def _app_folders() -> list[str]:
    """Where the app may keep its data, this system's usual place first."""
    linux = os.path.join(paths.from_env("XDG_CONFIG_HOME", "~/.config"), "Claude")
    macos = os.path.join(paths.home(), "Library/Application Support/Claude")
    return [macos, linux] if sys.platform == "darwin" else [linux, macos]


def _is_record(name: str) -> bool:
    return name.startswith("local_") and name.endswith(".json")


def _find_records(kind: str, found: Discovery) -> Iterator[tuple[File, list[str]]]:
    """Each record, with the id of its transcript and then those of the ones that it had before."""
    folders = [os.path.join(app, kind) for app in _app_folders()]
    for _ in ("account", "organisation"):
        folders = [entry.path for up in folders for entry in found.entries(up) if entry.name != "skills-plugin"]
    for folder in sorted(folders):
        for entry in (*found.entries(folder), *found.entries(os.path.join(folder, "agent"))):
            if _is_record(entry.name) and (file := found.stat(entry.path)):
                yield file, found.recall(file, _ids_in)


def _read(path: str) -> _Record:
    return read_json(path, Decoder(_Record)) or _Record()


def _ids_in(path: str) -> list[str]:
    record = _read(path)
    return [id if id and is_uuid(id) else "" for id in (record.cli_session_id, *(record.prior_cli_session_ids or ()))]


def _tail(transcript: File) -> bytes:
    with suppress(OSError), open(transcript.path, "rb", buffering=0) as stream:
        return os.pread(stream.fileno(), _TAIL_BYTES, max(transcript.size - _TAIL_BYTES, 0))
    return b""


def _last_value(field: bytes, tail: bytes) -> bytes:
    """The start of the last string with this name. One that is quoted inside another has its quotes escaped."""
    _, found, rest = tail.rpartition(b'"%s":' % field)
    value = re.match(rb' ?"([^"]*)', rest) if found else None
    return value[1] if value else b""


def _lay_over(session: Session, unit: Unit, tail: bytes) -> _Record | None:
    """Apply the app's record, if the unit has one. A name given in Claude Code, or by ccr, beats its title."""
    if not _is_record(os.path.basename(unit.files[-1].path)):
        return None
    record = _read(unit.files[-1].path)
    is_named = unit.extra.title_sidecar or _last_value(b"customTitle", tail)
    if not is_named and record.title and record.title.strip() not in ("", _PLACEHOLDER_TITLE):
        session.title = record.title
    # The app drives Claude Code as a script would, but there is a person at it.
    if session.hidden == "headless":
        session.hidden = None
    return record


class ClaudeCodeWithDesktop(ClaudeCode):
    """The Code tab's sessions are ordinary ones, but only the app may know their titles."""

    def discover(self, found: Discovery) -> None:
        super().discover(found)
        earlier: dict[str, File] = {}
        current: dict[str, File] = {}
        for file, ids in sorted(_find_records(_CODE_TAB, found), key=lambda record: record[0].mtime_ns):
            current[ids[0]] = file
            earlier.update(dict.fromkeys(ids[1:], file))
        if records := earlier | current:
            for unit in found.units:
                if unit.id in records:
                    unit.files.append(records[unit.id])

    def scan(self, unit: Unit, progress: Progress | None, emit: Emit) -> Scan:
        result = super().scan(unit, progress, emit)
        tail = _tail(unit.files[0])
        _lay_over(result.session, unit, tail)
        # The sweep spares a session until it is continued somewhere else.
        if _last_value(b"entrypoint", tail).startswith(b"claude-desktop"):
            result.session.expires_from = None
        return result


class Cowork(ClaudeSource):
    """Each conversation has a Claude Code config folder of its own, inside the app's data."""

    is_primary = False

    def __init__(self) -> None:
        self.root = os.path.join(_app_folders()[0], _COWORK)

    def discover(self, found: Discovery) -> None:
        for file, ids in _find_records(_COWORK, found):
            units = layout.find_sessions(os.path.join(file.path.removesuffix(".json"), ".claude/projects"), found)
            # The app sometimes loses the id, though the transcript is still there.
            newest = max(units.values(), key=lambda unit: unit.files[0].mtime_ns, default=None)
            if unit := units.get(ids[0], newest):
                unit.files.append(file)
                found.units.append(unit)

    def scan(self, unit: Unit, progress: Progress | None, emit: Emit) -> Scan:
        result = super().scan(unit, progress, emit)
        session = result.session
        record = _lay_over(session, unit, _tail(unit.files[0])) or _Record()
        candidates = map(usable_folder, (*(record.user_selected_folders or ()), record.cwd, session.cwd))
        on_host = (path for path in candidates if os.path.isabs(path) and not paths.is_within(path, _VM_FOLDERS))
        session.cwd = next(on_host, "")
        session.origin, session.expires_from, session.repository = "desktop", None, repository_of(session.cwd)
        return result

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        # Without the fork, Claude Code would write beside the app's file.
        return self._command(["--resume", session.path], Launch(True, launch.remote, launch.skip_permissions))
