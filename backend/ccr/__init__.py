"""Find any Claude Code or Codex session and resume it."""

__version__ = "0.2.0"
