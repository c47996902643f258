"""Giving a session a name that its agent shows too."""

from ccr.errors import CcrError, MisuseError
from ccr.index.index import Index
from ccr.manage.titles import quotable, storable
from ccr.model import Session

# The agent's own picker reads only the ends of a transcript, so a name must be a small part of one.
LONGEST_TITLE = 1000


def check(session: Session) -> None:
    """Raises CcrError for a session that cannot be renamed."""
    if session.origin != "cli":
        raise CcrError(f"changes.rename_{session.origin}", title=quotable(session.title))


def rename(index: Index, session: Session, title: str) -> str:
    """The title as it was stored: on one line, and without control characters."""
    check(session)
    title = storable(title)
    if not title:
        raise MisuseError("changes.blank_title")
    if len(title) > LONGEST_TITLE:
        raise MisuseError("changes.long_title", limit=LONGEST_TITLE)
    try:
        index.source(session).rename(index.unit(session), title)
    except OSError as error:
        raise CcrError("changes.rename_failed", path=session.path, reason=error.strerror or error) from error
    return title
