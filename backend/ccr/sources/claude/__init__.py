"""Claude Code."""

from ccr.sources.base import Source
from ccr.sources.claude.desktop import ClaudeCodeWithDesktop, Cowork
from ccr.sources.claude.expired import Expired


def sources() -> list[Source]:
    return [ClaudeCodeWithDesktop(), Cowork(), Expired()]
