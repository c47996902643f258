"""A transcript for the reader, a page of turns at a time."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ccr import turns
from ccr.catalog.catalog import Catalog
from ccr.catalog.reading import Spot
from ccr.errors import MisuseError
from ccr.model import Conversation, Session, Step, Turn
from ccr.render import units
from ccr.render.html import markdown_to_html
from ccr.render.messages import t
from ccr.render.text import clean, one_line
from ccr.search.results import Results
from ccr.sources.discovery import Location
from ccr.web.filters import Count

TURNS_A_PAGE = 40
_LONGEST_OUTPUT = 200_000
_LONGEST_LABEL = 200


class Bookmark(Struct):
    q: str = ""
    page: Count = 0
    """From 1. Zero asks for the page with the best passage, or else the first page."""
    branch: Count = 0
    """For a step. Zero is the active one."""


class Reader:
    """Keeps the last transcript that it parsed, since turning a page or opening a tool call needs it again."""

    def __init__(self) -> None:
        self._last: tuple[tuple[str, int], Conversation] | None = None

    def read(self, catalog: Catalog, session: Session, location: Location) -> Conversation:
        key, last = (session.key, location.version), self._last
        if last is None or last[0] != key:
            last = self._last = key, catalog.read(session, full=True, location=location)
        return last[1]


def page(
    conversation: Conversation, folder: str, wanted: int, results: Results | None, spot: Spot | None
) -> dict[str, Any]:
    """The branch is that of the best passage."""
    excerpt = turns.choose(conversation, spot.extent if spot else turns.Extent())
    pages = max(-(-excerpt.total // TURNS_A_PAGE), 1)
    number = min(wanted or _page_of(spot.turn if spot else 1), pages)
    numbered = [(0, Turn("", steps=conversation.preamble))] * bool(conversation.preamble) + list(excerpt.numbered())
    shown = [(n, turn) for n, turn in numbered if _page_of(n) == number]
    step, best = spot and spot.step_in(conversation), None
    if spot:
        places = ((n, at) for n, turn in shown for at, one in enumerate(turn.steps) if one is step)
        best = dict(zip(("turn", "step"), next(places, (spot.turn, None)), strict=True), is_deep=spot.is_deep)
    words = {word for _, turn in shown for word in _matched(turn, results, step)}
    return {
        "page": number,
        "pages": pages,
        "branch": excerpt.rewound_branch,
        "best": best,
        "pages_matched": sorted({_page_of(n) for n, turn in numbered if any(_matched(turn, results, step))}),
        "turns": [_turn(n, turn, folder) for n, turn in shown],
        "matched": sorted(words, key=len, reverse=True),
    }


def _page_of(turn: int) -> int:
    return max(turn - 1, 0) // TURNS_A_PAGE + 1


def _matched(turn: Turn, results: Results | None, best: Step | None) -> Iterator[str]:
    if results is not None:
        hidden = (best.arguments, best.output, best.text) if best and best in turn.steps else ()
        for text in (turn.prompt, *(step.text for step in turn.steps if step.kind != "thinking"), *hidden):
            yield from (text[start:end] for start, end in results.spans(text))


def _turn(number: int, turn: Turn, folder: str) -> dict[str, Any]:
    return {
        "n": number,
        "time": units.local_time(turn.timestamp) if turn.timestamp else "",
        "prompt": clean(turn.prompt),
        "steps": [_step(step, folder) for step in turn.steps],
    }


def _step(step: Step, folder: str) -> dict[str, Any]:
    if step.kind == "reply":
        return {"kind": step.kind, "html": markdown_to_html(step.text)}
    if step.kind == "answer":
        return {"kind": step.kind, "question": clean(step.name), "text": clean(step.text)}
    name = one_line(step.name) or t(f"web.step_{step.kind}")
    label = step.text.removeprefix(f"{folder}/") if folder else step.text
    return {"kind": step.kind, "name": name, "text": one_line(label[:_LONGEST_LABEL]), "failed": step.failed}


def step_parts(conversation: Conversation, branch: int, turn: int, position: int) -> list[str]:
    """What opening a step shows: its whole input, then its output. Turn 0 is what came before the first prompt."""
    path = turns.choose(conversation, turns.Extent(branch=branch or None)).turns
    try:
        step = (path[turn - 1].steps if turn else conversation.preamble)[position]
    except IndexError as error:
        raise MisuseError("web.unknown_step") from error
    return [_shortened(part) for part in (step.arguments or step.text, step.output) if part]


def _shortened(text: str) -> str:
    rest = len(text) - _LONGEST_OUTPUT
    return clean(text[:_LONGEST_OUTPUT]) + ("\n" + t("web.more_characters", count=rest) if rest > 0 else "")
