"""The sessions of the Claude Code CLI."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ccr.sources.agent import Account
from ccr.sources.claude import desktop, layout, live
from ccr.sources.claude.expired import Expired
from ccr.sources.discovery import Discovery, Location
from ccr.sources.store import (
    Expiring,
    LeftOpen,
    Message,
    Moving,
    Receiving,
    Renaming,
    Retention,
    RetentionSetting,
    Running,
    Store,
    Trashing,
)

if TYPE_CHECKING:
    from ccr.sources.builder import Builder
    from ccr.sources.claude.belongings import Belongings


def stores(account: Account) -> list[Store]:
    return [ClaudeCode(account), *([desktop.Cowork(account)] if account.is_current else []), Expired(account)]


class ClaudeCode(Renaming, Receiving, Trashing, Moving, Expiring):
    joins_lines = True

    def __init__(self, account: Account) -> None:
        super().__init__(account, layout.projects_dir(account))
        self.config = account.folder
        self._belongings: Belongings | None = None
        """Listed when it is first needed after a discovery, so that trashing many sessions lists each folder once."""

    def discover(self, found: Discovery) -> None:
        self._belongings = None
        sessions = layout.find_sessions(self.root, found)
        for id, record in desktop.code_tab_records(found).items():
            if id in sessions:
                sessions[id].desktop_record = record
        found.locations += [parts.location(id) for id, parts in sessions.items()]

    def decode(self, location: Location, out: Builder) -> None:
        from ccr.sources.claude.decoder import decode

        decode(location, out)
        desktop.lay_over(location, out.facts)
        # The sweep that `cleanupPeriodDays` sets passes over symlinks, and over what was last continued in Desktop.
        if not (os.path.islink(location.path) or (out.facts.client or "").startswith("claude-desktop")):
            out.facts.expires_from = location.modified

    def deep_files(self, location: Location) -> list[str] | None:
        return layout.deep_files(location)

    def running(self) -> Running:
        return live.running_sessions(self.config)

    def pid_of(self, id: str) -> int | None:
        return live.pid_of(self.config, id)

    def left_open(self, locations: dict[str, Location]) -> dict[str, LeftOpen]:
        return live.left_open(self.config, locations)

    def receive(self, folder: str, title: str, messages: list[Message]) -> str:
        from ccr.sources.claude import receiving

        return receiving.write(self.root, folder, title, messages)

    def rename(self, location: Location, title: str) -> None:
        from ccr.sources.claude import editing

        editing.rename(location, title)

    def removable_paths(self, location: Location) -> list[str]:
        from ccr.sources.claude.belongings import Belongings

        self._belongings = self._belongings or Belongings(self.root, self.config)
        return self._belongings.of(location)

    def folders(self) -> dict[str, str]:
        return {"projects": self.root, "config": self.config}

    def may_restore(self, session_id: str, path: str) -> bool:
        from ccr.sources.claude import belongings

        return belongings.could_belong(session_id, path)

    def dependents(self, owners: Iterable[Location], others: Iterable[Location]) -> list[tuple[str, str, bool]]:
        from ccr.sources.claude import belongings

        return [(lender, fork, False) for lender, fork in belongings.loans(owners, others)]

    def stays(self, path: str) -> bool:
        # Claude Code runs what is in the first two.
        return path.startswith(("config/session-env/", "config/jobs/", "config/debug/")) or super().stays(path)

    def _project(self, folder: str) -> str:
        from ccr.sources.claude import projects

        return os.path.join(self.root, projects.name_for(folder))

    def paths_to_move(self, location: Location, folder: str) -> list[tuple[str, str]]:
        old, new = os.path.dirname(location.path), self._project(folder)
        beside = (path for path in reversed(self.removable_paths(location)) if os.path.dirname(path) == old)
        return [(path, os.path.join(new, os.path.basename(path))) for path in beside]

    def project_paths_to_move(self, old: str, new: str) -> list[tuple[str, str]]:
        return [(f"{self._project(old)}/memory", f"{self._project(new)}/memory")]

    def relocate(self, location: Location, folder: str) -> None:
        from ccr.sources.claude import editing

        editing.relocate(f"{self._project(folder)}/{location.id}.jsonl", location.id, folder)

    def retention(self) -> Retention:
        from ccr.sources.claude import settings

        return settings.retention(self.config)

    def own_retention(self) -> RetentionSetting:
        from ccr.sources.claude import settings

        return settings.own_retention(self.config)

    def set_retention(self, days: int) -> None:
        from ccr.sources.claude import settings

        settings.set_retention(self.config, days)

    def retention_overrides(self, projects: Iterable[str]) -> list[RetentionSetting]:
        from ccr.sources.claude import settings

        return settings.overrides(self.config, projects)
