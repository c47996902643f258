"""The sessions of the Claude Code CLI."""

import os
from collections.abc import Iterable
from types import MappingProxyType
from typing import TYPE_CHECKING

from ccr.model import Conversation, Session
from ccr.sources.base import Discovery, Emit, Launch, Progress, Retention, RetentionSetting, Scan, Source, Unit
from ccr.sources.claude import layout, live

if TYPE_CHECKING:
    from ccr.sources.claude.belongings import Belongings


class ClaudeSource(Source):
    """What every kind of Claude session shares: the transcript format and the command line."""

    agent = "claude"
    label = "Claude Code"
    home_variables = MappingProxyType({"CLAUDE_CONFIG_DIR": "~/.claude"})

    # The parser is imported late because most commands find nothing new to parse.
    def prepare_to_scan(self) -> None:
        import ccr.sources.claude.scan  # noqa: F401

    def scan(self, unit: Unit, progress: Progress | None, emit: Emit) -> Scan:
        from ccr.sources.claude.scan import scan

        result = scan(unit, progress, emit)
        if os.path.islink(unit.files[0].path):
            result.session.expires_from = None  # The sweep passes over symlinks.
        return result

    def read(self, unit: Unit, full: bool = False) -> Conversation:
        from ccr.sources.claude import reading

        return reading.read(unit, full)

    def emit_deep(self, unit: Unit, emit: Emit) -> None:
        from ccr.sources.claude import reading

        reading.emit_deep(unit, emit)

    def deep_files(self, unit: Unit) -> list[str] | None:
        return [file.path for file in unit.files] + layout.saved_outputs(unit.files[0].path)

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        return self._command(["--resume", session.id], launch)

    def new_command(self, launch: Launch) -> list[str]:
        return self._command([], Launch(skip_permissions=launch.skip_permissions))

    def _command(self, target: list[str], launch: Launch) -> list[str]:
        # --resume and --remote-control both take an optional value, so the id goes first.
        flags = {
            "--fork-session": launch.fork,
            "--remote-control": launch.remote,
            "--dangerously-skip-permissions": launch.skip_permissions,
        }
        return [self.agent, *target, *(flag for flag, wanted in flags.items() if wanted)]


class ClaudeCode(ClaudeSource):
    _belongings: "Belongings | None" = None
    """Listed when it is first needed after a discovery, so that trashing many sessions lists each folder once."""

    def __init__(self) -> None:
        self.config = layout.config_dir()
        self.root = layout.projects_dir()

    def discover(self, found: Discovery) -> None:
        self._belongings = None
        found.units += layout.find_sessions(self.root, found).values()

    def running(self) -> set[str]:
        return set(live.running_sessions(self.config))

    def doubts(self) -> dict[str, str]:
        return {key: path for key, path in live.running_sessions(self.config).items() if path}

    def rename(self, unit: Unit, title: str) -> None:
        from ccr.sources.claude import editing

        editing.rename(unit, title)

    def removable_paths(self, unit: Unit) -> list[str]:
        from ccr.sources.claude.belongings import Belongings

        self._belongings = self._belongings or Belongings(self.root, self.config)
        return self._belongings.of(unit)

    def folders(self) -> dict[str, str]:
        return {"projects": self.root, "config": self.config}

    def may_restore(self, session_id: str, path: str) -> bool:
        from ccr.sources.claude import belongings

        return belongings.could_belong(session_id, path)

    def dependents(self, units: Iterable[Unit], others: Iterable[Unit]) -> list[tuple[str, str, bool]]:
        from ccr.sources.claude import belongings

        return [(lender, fork, False) for lender, fork in belongings.loans(units, others)]

    def retention(self) -> Retention | None:
        from ccr.sources.claude import settings

        return settings.retention(self.config)

    def own_retention(self) -> RetentionSetting | None:
        from ccr.sources.claude import settings

        return settings.own_retention(self.config)

    def set_retention(self, days: int) -> None:
        from ccr.sources.claude import settings

        settings.set_retention(self.config, days)

    def retention_overrides(self, projects: Iterable[str]) -> list[RetentionSetting]:
        from ccr.sources.claude import settings

        return settings.overrides(self.config, projects)
