"""Adding accounts to the config file and taking them out."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape, glob
from typing import Any

from ccr import config, paths
from ccr.errors import CcrError, MisuseError
from ccr.setup import config_file
from ccr.sources import AGENTS, agent_named
from ccr.sources.accounts import accounts_of
from ccr.sources.agent import Account, Agent


def add(name: str, agent: Agent, folder: str) -> None:
    if not config.is_account_name(name):
        raise MisuseError("accounts.bad_name", name=name)
    if not folder.isprintable():
        raise MisuseError("accounts.bad_folder", folder=folder)
    if not os.path.exists(f"{folder}/{agent.marker}") and os.path.exists(f"{folder}/../{agent.marker}"):
        raise MisuseError("accounts.use_parent", variable=agent.home_variable, folder=os.path.dirname(folder))
    default = {config.DEFAULT_ACCOUNT: os.path.expanduser(agent.default_home)}
    for other, its_folder in (default | config.load().folders_of(agent.name)).items():
        if (other == name) != (os.path.realpath(its_folder) == os.path.realpath(folder)):
            raise CcrError("accounts.taken", name=other, agent=agent.label, folder=its_folder)
    home = paths.home().rstrip("/") + "/"
    with _editing() as accounts:
        accounts.setdefault(name, {})
        accounts[name][agent.name] = "~/" + folder.removeprefix(home) if folder.startswith(home) else folder


def remove(name: str, agent: str | None) -> list[Account]:
    """Returns those that are no longer listed."""
    folders = config.load().accounts.get(name)
    if folders is None or (agent and agent not in folders):
        raise CcrError("accounts.unknown", name=name)
    agents = map(agent_named, AGENTS.keys() & ({agent} if agent else folders))
    leaving = [
        account for one in agents for account in accounts_of(one) if account.name == name and not account.is_current
    ]
    with _editing() as accounts:
        if agent and len(folders) > 1:
            del accounts[name][agent]
        else:
            del accounts[name]
    return leaving


def unlisted_folders(agent: Agent) -> list[tuple[str, str]]:
    """Folders beside the default one that look like accounts, such as ~/.claude-work, each with a name for it."""
    default = os.path.expanduser(agent.default_home)
    known = {os.path.realpath(folder) for folder in (default, *(account.folder for account in accounts_of(agent)))}
    named = ((folder[len(default) + 1 :], folder) for folder in sorted(glob(escape(default) + "[-_.]*")))
    return [
        (name, folder)
        for name, folder in named
        if agent.marker == "."  # or else the default is a folder that many programs share
        if config.is_account_name(name) and os.path.realpath(folder) not in known
        if os.path.isdir(os.path.join(folder, agent.sessions_in))
    ]


@contextmanager
def _editing() -> Iterator[Any]:
    import tomlkit

    with config_file.editing() as document:
        document.setdefault("accounts", tomlkit.table(is_super_table=True))
        yield document["accounts"]
