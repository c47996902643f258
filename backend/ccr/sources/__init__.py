"""The agents that ccr reads. Only the packages under this one know an agent's files and flags."""

from importlib import import_module

from ccr.sources.agent import Agent

# By package. Each has an `AGENT`, and a module `store` with a function `stores(account)`. `ccr` lists the first.
AGENTS = {
    "claude": "ccr.sources.claude",
    "codex": "ccr.sources.codex",
    "opencode": "ccr.sources.opencode",
    "goose": "ccr.sources.goose",
    "crush": "ccr.sources.crush",
    "gemini": "ccr.sources.gemini",
    "qwen": "ccr.sources.qwen",
    "copilot": "ccr.sources.copilot",
    "pi": "ccr.sources.pi",
    "kimi": "ccr.sources.kimi",
    "vibe": "ccr.sources.vibe",
    "cline": "ccr.sources.cline",
}


def listed_by(program: str) -> list[str]:
    return list(AGENTS) if program == "ccc" else list(AGENTS)[:1]


def agent_named(name: str) -> Agent:
    agent: Agent = import_module(AGENTS[name]).AGENT
    return agent
