"""Which sessions the agent that is asking may see."""

import os
from collections.abc import Iterable

from ccr.catalog.catalog import Catalog
from ccr.model import Session
from ccr.sources.store import Store


def own_stores(stores: list[Store]) -> set[str]:
    """The ids of each agent's current account. Where one of those is a named account, the others follow it."""
    names = {store.account.name for store in stores if store.account.is_current} - {None}
    chosen: dict[str, tuple[bool, bool]] = {}
    merits = {store.id: (store.account.name in names, store.account.is_current) for store in stores}
    for store in stores:
        chosen[store.agent.name] = max(merits[store.id], chosen.get(store.agent.name, (False, False)))
    return {store.id for store in stores if merits[store.id] == chosen[store.agent.name]}


def asking_ids(catalog: Catalog, sessions: Iterable[Session]) -> set[str]:
    """A server outlives `/clear` and its variable does not, so the agent's own record of its process comes first."""
    parent = os.getppid()
    if found := {s.id for s in sessions if s.live and catalog.store_of(s).pid_of(s.id) == parent}:
        return found
    return {os.environ.get(store.agent.session_variable, "") for store in catalog.stores} - {""}
