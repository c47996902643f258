"""What a transcript says about its session as a whole."""

from msgspec import Struct


class Facts(Struct, array_like=True):
    custom_title: str | None = None
    ai_title: str | None = None
    summary: str | None = None
    first_command: str | None = None
    first_cwd: str = ""
    relocated_cwd: str = ""
    worktrees: dict[str, str] = {}
    """Each worktree entered, and the checkout that it came from."""
    branch: str | None = None
    started_at: float | None = None
    last_message_at: float | None = None
    interactive: bool = False
    forked_from: str | None = None
    copied_from: set[str] = set()
    """Other sessions' ids on responses that are not marked as copies. Old versions resumed into a new file."""
    models: dict[str, None] = {}
    pull_requests: dict[int, None] = {}
    edited: set[str] = set()
    unanswered_edits: dict[str, str] = {}
    """By tool call id. An edit that fails or is rejected changed nothing."""
    cwds: dict[str, None] = {}
    kinds: set[str] = set()
