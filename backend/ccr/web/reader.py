"""A transcript for the reader, a page of turns at a time."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ccr.catalog.catalog import Catalog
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
    """From 1. Zero asks for the page with the first match, or else the first page."""


class Reader:
    """Keeps the last transcript that it parsed, since turning a page or opening a tool call needs it again."""

    def __init__(self) -> None:
        self._last: tuple[tuple[str, int], Conversation] | None = None

    def read(self, catalog: Catalog, session: Session, location: Location) -> Conversation:
        key, last = (session.key, location.version), self._last
        if last is None or last[0] != key:
            last = self._last = key, catalog.read(session, full=True, location=location)
        return last[1]


def page(conversation: Conversation, folder: str, wanted: int, results: Results | None) -> dict[str, Any]:
    turns = conversation.active
    pages = max(-(-len(turns) // TURNS_A_PAGE), 1)
    if not wanted:
        first_match = next((n for n, turn in enumerate(turns) if any(_matched(turn, results))), 0)
        wanted = first_match // TURNS_A_PAGE + 1
    number = min(wanted, pages)
    start = (number - 1) * TURNS_A_PAGE
    shown = list(enumerate(turns[start : start + TURNS_A_PAGE], start + 1))
    if number == 1 and conversation.preamble:
        shown.insert(0, (0, Turn("", steps=conversation.preamble)))
    return {
        "page": number,
        "pages": pages,
        "turns": [_turn(n, turn, folder) for n, turn in shown],
        "matched": sorted({word for _, turn in shown for word in _matched(turn, results)}, key=len, reverse=True),
    }


def _matched(turn: Turn, results: Results | None) -> Iterator[str]:
    if results is not None:
        for text in (turn.prompt, *(step.text for step in turn.steps if step.kind != "thinking")):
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


def step_parts(conversation: Conversation, turn: int, position: int) -> list[str]:
    """What opening a step shows: its whole input, then its output. Turn 0 is what came before the first prompt."""
    try:
        step = (conversation.active[turn - 1].steps if turn else conversation.preamble)[position]
    except IndexError as error:
        raise MisuseError("web.unknown_step") from error
    return [_shortened(part) for part in (step.arguments or step.text, step.output) if part]


def _shortened(text: str) -> str:
    rest = len(text) - _LONGEST_OUTPUT
    return clean(text[:_LONGEST_OUTPUT]) + ("\n" + t("web.more_characters", count=rest) if rest > 0 else "")
