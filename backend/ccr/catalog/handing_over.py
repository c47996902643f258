"""Continuing a conversation in another agent, as a new session there."""

import os
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from ccr import config
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError, MisuseError
from ccr.model import Session
from ccr.sources import AGENTS, agent_named
from ccr.sources.accounts import accounts_of
from ccr.sources.store import Receiving

if TYPE_CHECKING:
    from ccr.catalog.retelling import Retelling

# The rest is for the agent's own instructions, and for the work that follows.
_SHARE_OF_CONTEXT = 0.4


def receivers(agents: Iterable[str] = AGENTS) -> dict[str, Receiving]:
    """By what `--with` takes: the agent's name for the account that it would use here, else `ACCOUNT:AGENT`."""
    return {
        name if account.is_current else f"{account.name or config.DEFAULT_ACCOUNT}:{name}": store
        for name in agents
        for account in accounts_of(agent_named(name))
        for store in import_module(f"{AGENTS[name]}.store").stores(account)
        if isinstance(store, Receiving)
    }


def receiver(reference: str) -> Receiving:
    import shutil

    account, _, agent = reference.rpartition(":")
    for name, store in receivers({agent} & AGENTS.keys()).items():
        if reference == name or account == (store.account.name or config.DEFAULT_ACCOUNT):
            # One that has run here may be an alias.
            if not (shutil.which(store.agent.executable) or os.path.isdir(store.account.folder)):
                raise CcrError("handover.not_installed", agent=store.agent.label, command=store.agent.executable)
            return store
    raise MisuseError("handover.no_receiver", name=reference, choices=", ".join(receivers()))


def write(catalog: Catalog, session: Session, store: Receiving, folder: str) -> tuple[str, Retelling]:
    """The new session's id, and what it was told."""
    from ccr.catalog.retelling import retell, texts_of
    from ccr.catalog.secrets import masker_for

    source, conversation = catalog.store_of(session).agent.label, catalog.read(session, full=True)
    mask = masker_for(catalog, session, texts_of(conversation), is_thorough=True)
    told = retell(conversation, source, int(store.context_window() * _SHARE_OF_CONTEXT), session.title, mask)
    if not told.messages:
        raise CcrError("handover.empty", id=session.id)
    return store.receive(folder, told.title, told.messages), told
