"""A whole conversation in the pager."""

import os
import re
from typing import TYPE_CHECKING

from ccr import turns
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.model import Passage, Session, Step
from ccr.render.marking import Highlight, Marker
from ccr.render.steps import Detail
from ccr.render.style import Palette
from ccr.render.transcript import Transcript
from ccr.terminal import pager

if TYPE_CHECKING:
    from ccr.catalog.blaming import Evidence
    from ccr.search.results import Results

_LINES_MARKED = 40


def show(
    catalog: Catalog,
    session: Session,
    results: Results | None,
    detail: Detail | None = None,
    is_masked: bool = False,
) -> None:
    """Open at the best passage, or else at the last turn, and wait for the user to leave."""
    from ccr.catalog.reading import best_spot

    spot, detail = best_spot(results, session), detail or Detail(timestamps=True)
    conversation = catalog.read(session, full=detail.tools or bool(spot and spot.is_deep))
    excerpt = turns.choose(conversation, spot.extent if spot else turns.Extent())
    place = (spot.turn, spot.step_in(conversation)) if spot else (excerpt.total, None)
    _page(catalog, session, excerpt, place, detail, results.spans if results else None, is_masked)


def show_evidence(catalog: Catalog, session: Session, evidence: Evidence, is_masked: bool) -> None:
    """Open at the call that wrote some lines, with those highlighted, or that made a commit."""
    conversation = catalog.read(session)
    number, branch = turns.place_of(conversation, Passage("user", "", evidence.node))
    excerpt = turns.choose(conversation, turns.Extent(branch=branch))
    steps = excerpt.turns[number - 1].steps if number and evidence.node else excerpt.preamble
    lines = sorted({line.strip() for line in evidence.code}, key=len)[-_LINES_MARKED:]
    lines = [line for line in lines if len(line) * 3 >= len(lines[-1]) > 0]
    step = max(steps, key=lambda step: _share_in(step, lines), default=None)
    pattern = re.compile("|".join(map(re.escape, reversed(lines))))
    highlight: Highlight = lambda text: [found.span() for found in pattern.finditer(text)]  # noqa: E731
    _page(
        catalog, session, excerpt, (number or 1, step), Detail(timestamps=True), highlight if lines else None, is_masked
    )


def _share_in(step: Step, lines: list[str]) -> int:
    if not lines:
        return len(step.commits)
    return sum(line in edit.new and line not in (edit.old or "") for edit in step.edits for line in lines)


def _page(
    catalog: Catalog,
    session: Session,
    excerpt: turns.Excerpt,
    place: tuple[int, Step | None],
    detail: Detail,
    highlight: Highlight | None,
    is_masked: bool,
) -> None:
    if is_masked:
        from ccr.render import secrets

        session = secrets.masked_session(session, secrets.mask_in_place(catalog, session, excerpt, with_edits=True))
    try:
        descriptor = os.open("/dev/tty", os.O_RDWR)
    except OSError as error:
        raise CcrError("reader.no_terminal", id=session.id) from error
    with open(descriptor, "wb") as terminal:
        marker = Marker(Palette(os.environ.get("TERM") != "dumb"), highlight)
        transcript = Transcript(session, excerpt, detail, marker, os.get_terminal_size(descriptor).columns or 80)
        pager.page_and_wait(*transcript.lines_from(*place), terminal, marker.marked)
