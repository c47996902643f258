"""Claude Desktop. It keeps a record for each conversation, and runs Claude Code to write the transcript."""

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from ccr import paths
from ccr.model import Session
from ccr.sources.agent import Account, Launch
from ccr.sources.claude import layout
from ccr.sources.discovery import Discovery, File, Location, is_uuid
from ccr.sources.jsonl import read_json
from ccr.sources.store import Store

if TYPE_CHECKING:
    from ccr.sources.builder import Builder, Facts

_COWORK, _CODE_TAB = "local-agent-mode-sessions", "claude-code-sessions"
_PLACEHOLDER_TITLE = "New session"
_VM_FOLDERS = "/sessions"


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
                yield file, found.recall(file, _ids_in) or [""]


def _read(path: str) -> _Record:
    return read_json(path, Decoder(_Record)) or _Record()


def _ids_in(path: str) -> list[str]:
    record = _read(path)
    return [id if id and is_uuid(id) else "" for id in (record.cli_session_id, *(record.prior_cli_session_ids or ()))]


def code_tab_records(found: Discovery) -> dict[str, File]:
    """By session id. The Code tab's sessions are ordinary ones, but only the app may know their titles."""
    earlier: dict[str, File] = {}
    current: dict[str, File] = {}
    for file, ids in sorted(_find_records(_CODE_TAB, found), key=lambda record: record[0].mtime_ns):
        current[ids[0]] = file
        earlier.update(dict.fromkeys(ids[1:], file))
    return earlier | current


def lay_over(location: Location, facts: Facts) -> _Record:
    """Apply the app's record, if the session has one. A name given in Claude Code, or by ccr, beats its title."""
    if not location.extra.desktop_record:
        return _Record()
    record = _read(location.extra.desktop_record.path)
    if record.title and record.title.strip() not in ("", _PLACEHOLDER_TITLE):
        facts.title = record.title
    # The app drives Claude Code as a script would, but there is a person at it.
    facts.hidden = None
    return record


class Cowork(Store):
    """Each conversation has a Claude Code config folder of its own, inside the app's data."""

    origin = "desktop"

    def __init__(self, account: Account) -> None:
        super().__init__(account, os.path.join(_app_folders()[0], _COWORK))

    def discover(self, found: Discovery) -> None:
        found.only = None  # which transcript is a conversation's depends on the others
        for file, ids in _find_records(_COWORK, found):
            sessions = layout.find_sessions(os.path.join(file.path.removesuffix(".json"), ".claude/projects"), found)
            if sessions:
                # The app sometimes loses the id, though the transcript is still there.
                id = ids[0] if ids[0] in sessions else max(sessions, key=lambda id: sessions[id].transcript.mtime_ns)
                sessions[id].desktop_record = file
                found.locations.append(sessions[id].location(id))

    def decode(self, location: Location, out: Builder) -> None:
        from ccr.sources.claude.decoder import decode

        decode(location, out)
        facts = out.facts
        record = lay_over(location, facts)
        candidates = filter(None, (*(record.user_selected_folders or ()), record.cwd, facts.cwd))
        on_host = (path for path in candidates if os.path.isabs(path) and not paths.is_within(path, _VM_FOLDERS))
        facts.cwd, facts.folders, facts.repository = next(on_host, ""), (), None

    def deep_files(self, location: Location) -> list[str] | None:
        return layout.deep_files(location)

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        # Without the fork, Claude Code would write beside the app's file.
        return self.agent.resume_command(session.path, replace(launch, fork=True))
