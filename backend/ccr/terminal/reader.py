"""A whole conversation in the pager."""

import os
from typing import TYPE_CHECKING

from ccr import turns
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.model import Session
from ccr.render.marking import Marker
from ccr.render.steps import Detail
from ccr.render.style import Palette
from ccr.render.transcript import Transcript
from ccr.terminal import pager

if TYPE_CHECKING:
    from ccr.search.results import Results


def show(catalog: Catalog, session: Session, results: "Results | None", detail: Detail | None = None) -> None:
    """Open at the best passage, or else at the last turn, and wait for the user to leave."""
    from ccr.catalog.reading import best_spot

    spot, detail = best_spot(results, session), detail or Detail(timestamps=True)
    conversation = catalog.read(session, full=detail.tools or bool(spot and spot.is_deep))
    excerpt = turns.choose(conversation, spot.extent if spot else turns.Extent())
    try:
        descriptor = os.open("/dev/tty", os.O_RDWR)
    except OSError as error:
        raise CcrError("reader.no_terminal", id=session.id) from error
    with open(descriptor, "wb") as terminal:
        marker = Marker(Palette(os.environ.get("TERM") != "dumb"), results.spans if results else None)
        columns = os.get_terminal_size(descriptor).columns or 80
        transcript = Transcript(session, excerpt, detail, marker, columns)
        place = (spot.turn, spot.step_in(conversation)) if spot else (excerpt.total, None)
        pager.page_and_wait(*transcript.lines_from(*place), terminal, marker.marked)
