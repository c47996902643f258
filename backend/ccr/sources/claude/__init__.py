"""Claude Code."""

from ccr.sources.base import Source
from ccr.sources.claude.source import ClaudeCode


def sources() -> list[Source]:
    return [ClaudeCode()]
