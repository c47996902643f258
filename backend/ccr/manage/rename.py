"""Giving a session a name that its agent shows too."""

from ccr.errors import CcrError, MisuseError
from ccr.index.index import Index
from ccr.manage.titles import quotable, storable
from ccr.model import Session
from ccr.sources.store import EVERY_SESSION, Renaming

# The agent's own picker reads only the ends of a transcript, so a name must be a small part of one.
LONGEST_TITLE = 1000


def check(index: Index, session: Session) -> Renaming:
    """Raises CcrError for a session that cannot be renamed."""
    store = index.store_of(session)
    if not isinstance(store, Renaming):
        raise CcrError(f"changes.rename_{store.origin}", title=quotable(session.title), agent=store.agent.label)
    if (command := store.agent.rename_inside) and store.running_in_any_account().keys() & {session.id, EVERY_SESSION}:
        raise CcrError("agents.rename_inside", agent=store.agent.label, command=command)
    return store


def rename(index: Index, session: Session, title: str) -> str:
    """The title as it was stored: on one line, and without control characters."""
    store = check(index, session)
    title = storable(title)
    if not title:
        raise MisuseError("changes.blank_title")
    if len(title) > LONGEST_TITLE:
        raise MisuseError("changes.long_title", limit=LONGEST_TITLE)
    if not (location := index.locate(session)):
        raise CcrError("changes.gone", title=quotable(session.title))
    try:
        store.rename(location, title)
    except OSError as error:
        raise CcrError("changes.rename_failed", path=session.path, reason=error.strerror or error) from error
    return title
