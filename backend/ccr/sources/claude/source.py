"""The sessions of the Claude Code CLI."""

from ccr.model import Conversation, Session
from ccr.sources.base import Discovery, Emit, Launch, Progress, Scan, Source, Unit
from ccr.sources.claude import layout, live


class ClaudeSource(Source):
    """What every kind of Claude session shares: the transcript format and the command line."""

    agent = "claude"
    label = "Claude Code"

    # The parser is imported late because most commands find nothing new to parse.
    def prepare_to_scan(self) -> None:
        import ccr.sources.claude.scan  # noqa: F401

    def scan(self, unit: Unit, progress: Progress | None, emit: Emit) -> Scan:
        from ccr.sources.claude.scan import scan

        return scan(unit, progress, emit)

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
    def __init__(self) -> None:
        self.config = layout.config_dir()
        self.root = layout.projects_dir()

    def discover(self, found: Discovery) -> None:
        found.units += layout.find_sessions(self.root, found).values()

    def running(self) -> set[str]:
        return live.running_sessions(self.config)
