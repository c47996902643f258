"""The last turns of a large transcript, without decoding the rest."""

from ccr.catalog.catalog import Catalog
from ccr.model import Session
from ccr.sources.builder import Builder
from ccr.turns import Excerpt, Extent

_FIRST_TRY, _GROWTH = 1 << 20, 4


def read(catalog: Catalog, session: Session, extent: Extent, full: bool) -> Excerpt | None:
    """None if it takes the whole conversation."""
    first, last = extent.span
    if first > 0 or last != -1 or extent != Extent(extent.span):
        return None
    # With the turn before, so that the first one is known to be whole.
    count, expected = -first, list(catalog.details(session).last_turns[first - 1 :])
    size = _FIRST_TRY
    while len(expected) > count and size * _GROWTH <= session.size:
        out = Builder("whole" if full else "turns")
        out.from_end = size
        if catalog.decode(session, out).digests(count + 1) == expected:
            return Excerpt(out.conversation().active[first:], session.prompts - count + 1, session.prompts, [])
        if len(out.active()) > count + 3:  # A rewind to an earlier part, say.
            break
        size *= _GROWTH
    return None
