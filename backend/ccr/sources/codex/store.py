"""The threads of the Codex CLI."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ccr.errors import CcrError
from ccr.model import Session
from ccr.sources import locks
from ccr.sources.agent import Account, Launch
from ccr.sources.codex import layout, live, state
from ccr.sources.codex.layout import COMPRESSED, Thread
from ccr.sources.discovery import UUID, Discovery, File, Location, is_uuid
from ccr.sources.store import LeftOpen, Message, Moving, Receiving, Renaming, Running, Store, Trashing

if TYPE_CHECKING:
    from ccr.sources.builder import Builder

_NO_ROW = state.Row()


def stores(account: Account) -> list[Store]:
    return [Codex(account, os.path.join(account.folder, "sessions"))]


class Codex(Renaming, Receiving, Trashing, Moving):
    def discover(self, found: Discovery) -> None:
        threads = layout.find_threads(self.account.folder, found)
        if not threads:
            return
        rows, names = state.rows(self.account, found.only), state.logged_names(self.account.folder)
        for thread in threads.values():
            row = rows.get(thread.id, _NO_ROW)
            thread.name, thread.cwd = row.name or names.get(thread.id) or row.title, row.cwd
            if len(thread.own) > 1 and row.rollout_path:
                current = os.path.basename(row.rollout_path)
                thread.own.sort(key=lambda rollout: os.path.basename(rollout.file.path).startswith(current))
            found.locations.append(Location.of_files(thread.id, _files(thread), thread, (thread.name, thread.cwd)))

    def decode(self, location: Location, out: Builder) -> None:
        from ccr.sources.codex.decoder import decode

        decode(location.extra, out)

    def deep_files(self, location: Location) -> list[str] | None:
        paths = [file.path for file in _files(location.extra)]
        return None if any(path.endswith(COMPRESSED) for path in paths) else paths

    def running(self) -> Running:
        return locks.held_in(os.path.join(self.account.folder, live.LOCKS), ".coordination.lock", is_uuid)

    def pid_of(self, id: str) -> int | None:
        return live.pid_of(self.account.folder, id)

    def left_open(self, locations: dict[str, Location]) -> dict[str, LeftOpen]:
        return live.left_open(self.account.folder, locations.keys() - self.running().keys())

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        if layout.has_no_envelope(session.path):
            raise CcrError("agents.too_old", agent=self.agent.label, id=session.id)
        command = super().resume_command(session, launch)
        # Codex asks which folder to use unless it starts in the one that it has on record, or is given one.
        if session.cwd and session.cwd != state.rows(self.account, session.id).get(session.id, _NO_ROW).cwd:
            command[3:3] = ["--cd", os.path.abspath(session.cwd)]
        return command

    def context_window(self) -> int:
        from ccr.sources.codex import receiving

        return receiving.context_window(self.account) or super().context_window()

    def receive(self, folder: str, title: str, messages: list[Message]) -> str:
        from ccr.sources.codex import receiving

        return receiving.write(self.account, folder, title, messages)

    def rename(self, location: Location, title: str) -> None:
        from ccr.sources.codex import app_server

        if location.extra.current.is_archived:
            raise CcrError("agents.codex_archived", id=location.id)
        app_server.call(self.account, "thread/name/set", {"threadId": location.id, "name": title})

    def removable_paths(self, location: Location) -> list[str]:
        thread: Thread = location.extra
        return [path for rollout in thread.owned for path in (rollout.file.path, *rollout.copies)]

    def may_restore(self, session_id: str, path: str) -> bool:
        """A subagent's rollout has another id, so only its first line says whose it is."""
        folder, name = os.path.split(path)
        return bool(re.search(UUID + r"\.jsonl(\.zst)?\Z", name)) and not re.search(UUID, folder)

    def dependents(self, owners: Iterable[Location], others: Iterable[Location]) -> list[tuple[str, str, bool]]:
        owner_of = {rollout.id: owner.id for owner in owners for rollout in owner.extra.owned}
        bases = ((other, base.id) for other in others for base in other.extra.inherited)
        return [(owner_of[base], other.id, True) for other, base in bases if base in owner_of]

    def bases(self, location: Location) -> list[str]:
        return list(dict.fromkeys(base.thread_id for base in location.extra.inherited))

    def name_outside(self, location: Location) -> str | None:
        thread: Thread = location.extra
        return thread.name

    def fits(self, incoming: Location, here: Iterable[Location]) -> bool:
        from ccr.sources.codex import lineage

        threads = [location.extra for location in here]
        return lineage.fits(incoming.extra, threads) and not (
            self._has_other_on_record(incoming) and lineage.has_offspring(incoming.id, threads)
        )

    def make_way(self, incoming: Location) -> None:
        """The thread has no files here by now, so this deletes only Codex's record of it."""
        from ccr.sources.codex import app_server

        if self._has_other_on_record(incoming):
            app_server.call(self.account, "thread/delete", {"threadId": incoming.id})

    def _has_other_on_record(self, incoming: Location) -> bool:
        """Codex goes on with the rollout that it has on record, and ignores a rewind that arrives later."""
        recorded = state.rows(self.account, incoming.id).get(incoming.id, _NO_ROW).rollout_path
        current = os.path.basename(incoming.path).removesuffix(COMPRESSED)
        return bool(recorded and not os.path.basename(recorded).startswith(current))

    def relocate(self, location: Location, folder: str) -> None:
        """Rewriting the paths in a rollout would shift the offsets at which forks cut it."""
        from ccr.sources.codex import app_server

        # Resuming makes no turn, unless the thread has a goal to pursue.
        request = {"threadId": location.id, "cwd": folder, "config": {"features.goals": False}}
        app_server.call(self.account, "thread/resume", request)


def _files(thread: Thread) -> list[File]:
    return [file for one in (thread, *thread.subagents) for file in layout.files_of(one)]
