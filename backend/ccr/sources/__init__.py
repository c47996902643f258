"""The agents that ccr reads. Only the packages under this one know an agent's files and flags."""

from importlib import import_module

from ccr import config
from ccr.errors import CcrError
from ccr.sources.agent import Agent

# By package. Each has an `AGENT`, and a module `store` with a function `stores(account)`. The first is the default.
AGENTS = {
    "claude": "ccr.sources.claude",
    "codex": "ccr.sources.codex",
    "opencode": "ccr.sources.opencode",
    "gemini": "ccr.sources.gemini",
    "copilot": "ccr.sources.copilot",
    "pi": "ccr.sources.pi",
    "qwen": "ccr.sources.qwen",
    "kimi": "ccr.sources.kimi",
    "goose": "ccr.sources.goose",
    "vibe": "ccr.sources.vibe",
    "cline": "ccr.sources.cline",
    "crush": "ccr.sources.crush",
}


def listed_by(program: str) -> list[str]:
    chosen = "all" if program == "ccc" else config.load().agents
    if chosen == "all":
        return list(AGENTS)
    for name in set(chosen) - AGENTS.keys():
        raise CcrError("accounts.unknown_agent", path=config.path(), name=name, agents=", ".join(AGENTS))
    return [name for name in AGENTS if name in chosen] or list(AGENTS)[:1]


def agent_named(name: str) -> Agent:
    agent: Agent = import_module(AGENTS[name]).AGENT
    return agent
