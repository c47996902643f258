"""Which config folders are in use, and the stores in them."""

import os
from collections.abc import Iterable
from importlib import import_module

from ccr import config, paths
from ccr.sources import AGENTS, agent_named
from ccr.sources.agent import Account, Agent
from ccr.sources.store import Store


def accounts_of(agent: Agent) -> list[Account]:
    """The folder that the agent would use here; and, once any account is configured, those and the default one."""
    default = os.path.abspath(os.path.expanduser(agent.default_home))
    named = config.load().folders_of(agent.name)
    candidates = [(None, default, ""), *((name, folder, folder) for name, folder in named.items())]
    by_target: dict[str, Account] = {}
    for name, folder, variable in candidates:
        by_target.setdefault(os.path.realpath(folder), Account(agent, folder, name, variable, is_current=False))

    folder = paths.from_env(agent.home_variable, default)
    known = by_target.pop(os.path.realpath(folder), None)
    name = known.name if known else os.path.basename(folder).lstrip(".") if named else None
    # Claude Code on macOS keys its sign-in on the variable's very text, so that is passed on as it is.
    setting = os.environ.get(agent.home_variable, "")
    current = Account(agent, folder, name, setting and (setting if os.path.isabs(setting) else folder))
    return [current, *by_target.values()] if named else [current]


def stores_of(agents: Iterable[str]) -> list[Store]:
    found: list[Store] = []
    for name in agents:
        for account in accounts_of(agent_named(name)):
            found += import_module(f"{AGENTS[name]}.store").stores(account)
    return found
