"""Which config folders are in use, and the stores in them."""

import os
from collections.abc import Callable, Collection, Iterable
from importlib import import_module

from ccr import config, paths
from ccr.sources import AGENTS, agent_named
from ccr.sources.agent import Account, Agent
from ccr.sources.store import Store


def accounts_of(agent: Agent, settings: config.Config | None = None) -> list[Account]:
    """The folder that the agent would use here; and, once any account is configured, those and the default one."""
    folder = paths.from_env(agent.home_variable, agent.default_home)
    # Claude Code on macOS keys its sign-in on the variable's very text, so that is passed on as it is.
    setting = os.environ.get(agent.home_variable, "")
    setting = setting and (setting if os.path.isabs(setting) else folder)
    if not (named := (settings or config.load()).folders_of(agent.name)):
        return [Account(agent, folder, None, setting)]

    default = os.path.abspath(os.path.expanduser(agent.default_home))
    by_target: dict[str, Account] = {}
    for name, path, variable in [(None, default, ""), *((name, path, path) for name, path in named.items())]:
        by_target.setdefault(os.path.realpath(path), Account(agent, path, name, variable, is_current=False))
    known = by_target.pop(os.path.realpath(folder), None)
    return [Account(agent, folder, known.name if known else _name_for(folder, named), setting), *by_target.values()]


def _name_for(folder: str, taken: Collection[str]) -> str:
    """For a folder that only the variable names."""
    name = os.path.basename(folder).lstrip(".")
    return name if config.is_account_name(name) and name not in taken else f"env{len(taken)}"


def is_in_use(account: Account) -> bool:
    agent = account.agent
    is_moved = account.is_current and any(map(os.environ.get, agent.other_variables))
    if account.is_current and agent.former_home and os.path.exists(os.path.expanduser(agent.former_home)):
        return True
    return bool(account.name) or is_moved or os.path.exists(f"{account.folder}/{agent.marker}")


def stores_in(account: Account) -> list[Store]:
    stores: list[Store] = import_module(f"{AGENTS[account.agent.name]}.store").stores(account)
    return stores


def stores_of(agents: Iterable[str], is_wanted: Callable[[str], bool] = lambda agent: False) -> list[Store]:
    """Even without a folder: a wanted agent's, and the first agent's, so that ccr can say where it looked."""
    found: dict[str, Store] = {}
    settings = config.load()
    for name in agents:
        for account in accounts_of(agent_named(name), settings):
            if is_in_use(account) or name == next(iter(AGENTS)) or is_wanted(name):
                for store in stores_in(account):
                    if found.setdefault(store.id, store) is not store:
                        found[store.id].twins.append(store)
    return list(found.values())
