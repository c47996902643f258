"""A whole conversation in the pager, for the picker."""

import os
from collections.abc import Callable

from ccr.catalog import turns
from ccr.catalog.catalog import Catalog
from ccr.catalog.turns import Excerpt, Extent
from ccr.errors import CcrError
from ccr.model import Session, Turn
from ccr.render.marking import Highlight, Marker
from ccr.render.steps import Detail
from ccr.render.style import Palette
from ccr.render.transcript import Transcript, all_text, shown_text
from ccr.terminal import pager


def show(catalog: Catalog, session: Session, highlight: Highlight | None = None, best: Highlight | None = None) -> None:
    """Open at the first match of `best`, else of `highlight`, else at the last turn, and wait for the user to leave."""
    excerpt, position = _locate(catalog, session, highlight, best)
    try:
        descriptor = os.open("/dev/tty", os.O_RDWR)
    except OSError as error:
        raise CcrError("reader.no_terminal", id=session.id) from error
    with open(descriptor, "wb") as terminal:
        marker = Marker(Palette(os.environ.get("TERM") != "dumb"), highlight)
        columns = os.get_terminal_size(descriptor).columns or 80
        transcript = Transcript(session, excerpt, Detail(timestamps=True), marker, columns)
        pager.page_and_wait(*transcript.lines_from(position), terminal)


def _locate(
    catalog: Catalog, session: Session, highlight: Highlight | None, best: Highlight | None
) -> tuple[Excerpt, int]:
    """The branch to show, and the position in it of the turn to open at."""
    conversation = catalog.read(session)
    # Reading tool output and thinking takes longer, so only when the match is nowhere else.
    for finder, full in ((best, False), (highlight, False), (highlight, True)):
        if finder:
            searched = catalog.read(session, full=True) if full else conversation
            has_match = _matcher(finder, full)
            if extent := turns.branch_with(searched, has_match):
                excerpt = turns.choose(searched, extent)
                return excerpt, next(n for n, turn in enumerate(excerpt.turns) if has_match(turn))
    excerpt = turns.choose(conversation, Extent())
    return excerpt, len(excerpt.turns) - 1


def _matcher(highlight: Highlight, full: bool) -> Callable[[Turn], bool]:
    texts = all_text if full else shown_text
    return lambda turn: any(highlight(content) for content in texts(turn) if content)
