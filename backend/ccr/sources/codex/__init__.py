"""Codex CLI."""

from ccr.sources.base import Source
from ccr.sources.codex.source import Codex


def sources() -> list[Source]:
    return [Codex()]
