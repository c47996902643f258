"""The threads of the Codex CLI."""

import os
from collections.abc import Iterable
from types import MappingProxyType
from zlib import crc32

from ccr.errors import CcrError
from ccr.model import Conversation, Session
from ccr.sources.base import Discovery, Emit, Launch, Progress, Scan, Source, Unit
from ccr.sources.codex import layout, live, state
from ccr.sources.codex.layout import COMPRESSED, Thread

_SKIP_PERMISSIONS = "--dangerously-bypass-approvals-and-sandbox"
_NO_ROW = state.Row()


class Codex(Source):
    agent = "codex"
    label = "Codex"
    home_variables = MappingProxyType({"CODEX_HOME": "~/.codex"})
    remembers_skipped_permissions = True

    def __init__(self) -> None:
        self.home = layout.codex_home()
        self.root = os.path.join(self.home, "sessions")

    def discover(self, found: Discovery) -> None:
        threads = layout.find_threads(self.home, found)
        if not threads:
            return
        rows, names = state.rows(self.home), state.logged_names(self.home)
        for thread in threads.values():
            row = rows.get(thread.id, _NO_ROW)
            thread.name, thread.cwd = row.name or names.get(thread.id) or row.title, row.cwd
            if len(thread.own) > 1 and row.rollout_path:
                current = os.path.basename(row.rollout_path)
                thread.own.sort(key=lambda rollout: os.path.basename(rollout.file.path).startswith(current))
            files = [rollout.file for rollout in thread.owned] + layout.inherited_files(thread)
            found.units.append(Unit(thread.id, files, crc32(f"{thread.name}\0{thread.cwd}".encode()), thread))

    # The parser is imported late because most commands find nothing new to parse.
    def prepare_to_scan(self) -> None:
        import ccr.sources.codex.scan  # noqa: F401

    def scan(self, unit: Unit, progress: Progress | None, emit: Emit) -> Scan:
        from ccr.sources.codex.scan import scan

        return scan(unit, progress, emit)

    def read(self, unit: Unit, full: bool = False) -> Conversation:
        from ccr.sources.codex import reading

        return reading.read(unit.extra, full)

    def emit_deep(self, unit: Unit, emit: Emit) -> None:
        from ccr.sources.codex import reading

        reading.emit_deep(unit.extra, emit)

    def deep_files(self, unit: Unit) -> list[str] | None:
        return None if any(file.path.endswith(COMPRESSED) for file in unit.files) else super().deep_files(unit)

    def running(self) -> set[str]:
        return set(live.running_threads(self.home))

    def doubts(self) -> dict[str, str]:
        return {key: path for key, path in live.running_threads(self.home).items() if path}

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        if launch.remote:
            raise CcrError("agents.codex_remote")
        if layout.has_no_envelope(session.path):
            raise CcrError("agents.codex_too_old", id=session.id)
        command = [self.agent, "fork" if launch.fork else "resume", session.id]
        # Codex asks which folder to use unless it starts in the one that it has on record, or is given one.
        if session.cwd and session.cwd != state.rows(self.home).get(session.id, _NO_ROW).cwd:
            command += ["--cd", os.path.abspath(session.cwd)]
        return [*command, _SKIP_PERMISSIONS] if launch.skip_permissions else command

    def new_command(self, launch: Launch) -> list[str]:
        return [self.agent, _SKIP_PERMISSIONS] if launch.skip_permissions else [self.agent]

    def rename(self, unit: Unit, title: str) -> None:
        from ccr.sources.codex import app_server

        if unit.extra.current.is_archived:
            raise CcrError("agents.codex_archived", id=unit.id)
        app_server.call("thread/name/set", {"threadId": unit.id, "name": title})

    def removable_paths(self, unit: Unit) -> list[str]:
        thread: Thread = unit.extra
        return [path for rollout in thread.owned for path in (rollout.file.path, *rollout.copies)]

    def dependents(self, units: Iterable[Unit], others: Iterable[Unit]) -> list[tuple[str, str, bool]]:
        owners = {rollout.id: unit.id for unit in units for rollout in unit.extra.owned}
        return [
            (owners[base.id], other.id, True) for other in others for base in other.extra.inherited if base.id in owners
        ]
