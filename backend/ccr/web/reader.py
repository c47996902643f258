"""A transcript for the reader, a page of turns at a time."""

from collections.abc import Callable, Iterator
from html import escape
from typing import Any, NamedTuple

from msgspec import Struct

from ccr import turns
from ccr.catalog.catalog import Catalog
from ccr.catalog.reading import Spot, best_passages, spot_among
from ccr.errors import MisuseError
from ccr.model import Passage, Role, Session, Step, Turn
from ccr.render import diff, units
from ccr.render.html import diff_to_html, markdown_to_html
from ccr.render.messages import t
from ccr.render.steps import glimpse, images, tool_input, tool_target
from ccr.render.text import clean, one_line
from ccr.search.excerpts import Match
from ccr.search.folding import fold_case
from ccr.search.results import Results
from ccr.sources.discovery import Location
from ccr.web import marks
from ccr.web.filters import Count
from ccr.web.places import Places

TURNS_A_PAGE = 40
_LONGEST_OUTPUT = 200_000
_LONGEST_LABEL = 200
_LONGEST_DIFF = 3000
_ROLES: dict[str, Role] = {"reply": "assistant", "answer": "user", "tool": "command", "command": "command"}


class Bookmark(Struct):
    at: str = ""
    """A place, which chooses the branch and the page."""
    page: Count = 0
    """From 1. With neither, the reader opens at the best passage, or else at the start."""


class Hits(NamedTuple):
    results: Results | None
    matches: list[Match]
    """The best first."""


class Reader:
    """Keeps its last transcript and search, since turning a page or opening a tool call needs both again."""

    def __init__(self) -> None:
        self._last: tuple[tuple[str, int], Places] | None = None
        self._searched: tuple[tuple[str, int, float, str], Hits] | None = None

    def hits(self, session: Session, typed: str, search: Callable[[], Results | None]) -> Hits:
        """Call it with the catalog's lock. With `in:all`, both the search and its passages decode the transcript."""
        key = session.key, session.size, session.last_active, typed
        if self._searched is None or self._searched[0] != key:
            results = search()
            self._searched = key, Hits(results, best_passages(results, session))
        return self._searched[1]

    def read(self, catalog: Catalog, session: Session, location: Location) -> Places:
        key, last = (session.key, location.version), self._last
        if last is None or last[0] != key:
            last = self._last = key, Places(catalog.read(session, full=True, location=location))
        return last[1]


def page(places: Places, session: Session, wanted: Bookmark, hits: Hits) -> dict[str, Any]:
    conversation, results = places.conversation, hits.results
    best = _key_of(places, spot) if (spot := spot_among(hits.matches)) else ""
    place = places.find(wanted.at) or (None if wanted.page else places.find(best))
    node = conversation.turns.index(place.turn) + 1 if place and place.turn is not places.opening else 0
    turn_number, branch = turns.place_of(conversation, Passage("user", "", node))
    excerpt = turns.choose(conversation, turns.Extent(branch=branch))
    pages = _page_of(excerpt.total)
    number = min(wanted.page or _page_of(turn_number or 1), pages)
    numbered = [(0, places.opening)] * bool(conversation.preamble) + list(excerpt.numbered())
    return {
        "page": number,
        "pages": pages,
        "branch": excerpt.rewound_branch,
        "branch_end": places.key_of(excerpt.turns[-1]) if excerpt.rewound_branch else "",
        "best": best,
        "elsewhere": _in_subagent(hits),
        "matches": _matches(places, results, best) if results else [],
        "turns": [_turn(places, n, turn, session, results) for n, turn in numbered if _page_of(n) == number],
    }


def _in_subagent(hits: Hits) -> list[str]:
    """The passage that the session's row shows, if it is one that the transcript lacks."""
    match = next((match for match in hits.matches if match.role != "title"), None)
    if not match or match.role != "subagent":
        return []
    first, *rest = marks.pieces(match.text, match.spans)
    return [t("web.in_subagent") + first, *rest]


def _page_of(turn: int) -> int:
    return max(turn - 1, 0) // TURNS_A_PAGE + 1


def _key_of(places: Places, spot: Spot) -> str:
    conversation, node = places.conversation, spot.match.passage.node
    if node > len(conversation.turns):
        return ""
    turn, step = conversation.turns[node - 1] if node else places.opening, spot.step_in(conversation)
    return places.key_of(turn, next((n for n, one in enumerate(turn.steps) if one is step), None))


def _matches(places: Places, results: Results, best: str) -> list[str]:
    """The places to step through: those with at least half as many of the words as the fullest has."""

    def held(role: Role, text: str) -> int:
        if not results.wanted.terms:
            return bool(results.spans(text))
        folded = fold_case(text)
        return sum(any(term.written_in(folded)) for term in results.wanted.terms if role in (term.roles or [role]))

    counts = {}
    for turn in places.in_order():
        counts[places.key_of(turn)] = held("user", turn.prompt)
        for position, step in enumerate(turn.steps):
            count = max((held(*one) for one in _searched(step, results.query.deep)), default=0)
            if count or best.startswith(places.key_of(turn)):
                counts[places.key_of(turn, position)] = count
    enough = max(*counts.values(), 1) / 2
    return [key for key, count in counts.items() if count >= enough or key == best]


def _searched(step: Step, is_deep: bool) -> Iterator[tuple[Role, str]]:
    if step.kind in _ROLES:
        yield _ROLES[step.kind], step.text
    if is_deep:
        edited = (side for edit in step.edits for side in (edit.old or "", edit.new))
        yield "thinking" if step.kind == "thinking" else "output", "\n".join((*edited, *_texts(step)))


def _turn(places: Places, number: int, turn: Turn, session: Session, results: Results | None) -> dict[str, Any]:
    return {
        "place": places.key_of(turn),
        "n": number,
        "time": units.local_time(turn.timestamp) if turn.timestamp else "",
        "prompt": marks.in_text(clean(turn.prompt), results),
        "images": images(turn),
        "steps": [
            {"place": places.key_of(turn, position), "kind": step.kind, **_step(step, session, results)}
            for position, step in enumerate(turn.steps)
        ],
    }


def _step(step: Step, session: Session, results: Results | None) -> dict[str, Any]:
    if step.kind == "reply":
        return {"html": marks.in_html(markdown_to_html(step.text), results, step.text)}
    if step.kind == "answer":
        return {"question": marks.in_text(clean(step.name), results), "text": marks.in_text(clean(step.text), results)}
    label = "" if step.kind == "compaction" else glimpse(tool_target(step, session), _LONGEST_LABEL)
    return {
        "name": one_line(step.name) or t(f"web.step_{step.kind}"),
        "text": marks.in_text(label, results),
        "failed": step.failed,
        # So that an open call is fetched again when its result arrives.
        "output": len(step.output),
    }


def step_parts(places: Places, key: str, session: Session, results: Results | None) -> list[str]:
    """The HTML that a step unfolds to: its diff or its whole input, then its output."""
    place = places.find(key)
    if not (place and place.step):
        raise MisuseError("web.unknown_step")
    parts = [_preformatted(text, results) for text in _texts(place.step) if text]
    if lines := diff.lines(place.step, session.cwd):
        if (rest := len(lines) - _LONGEST_DIFF) > 0:
            lines[_LONGEST_DIFF:] = [diff.DiffLine("@", t("sessions.more", count=rest))]
        parts.insert(0, marks.in_html(diff_to_html(lines), results))
    if results and results.query.deep and not any("<mark>" in part for part in parts):
        # A diff leaves out unchanged lines, and the match may be in one.
        parts += [_preformatted(edit.new, results) for edit in place.step.edits if results.spans(edit.new)]
    return parts


def _preformatted(text: str, results: Results | None) -> str:
    return marks.in_html(f"<pre>{escape(_shortened(text))}</pre>", results)


def _texts(step: Step) -> tuple[str, str]:
    return tool_input(step) or ("" if step.edits else step.text), step.output


def _shortened(text: str) -> str:
    rest = len(text) - _LONGEST_OUTPUT
    return clean(text[:_LONGEST_OUTPUT]) + ("\n" + t("web.more_characters", count=rest) if rest > 0 else "")
