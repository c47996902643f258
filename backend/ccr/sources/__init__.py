"""The agents that ccr reads. Only the packages under this one know an agent's files and flags."""

from importlib import import_module

from ccr.sources.base import Source

# `ccr` shows the first agent, `ccc` all of them. Each package has a function `sources()`.
AGENTS = ("claude", "codex")


def load(every_agent: bool) -> list[Source]:
    agents = AGENTS if every_agent else AGENTS[:1]
    return [source for agent in agents for source in import_module(f"{__name__}.{agent}").sources()]
