"""A session's turns as a tree, with its rewinds, compactions and subagents."""

from bisect import bisect_right
from collections.abc import Iterator

from ccr.model import Conversation, Session, Step, Subagent, Turn
from ccr.render import steps, style, text
from ccr.render.messages import t
from ccr.render.style import Palette
from ccr.turns import TreePosition, walk

_DEEPEST = 10


def lines(session: Session, conversation: Conversation, columns: int, paint: Palette) -> Iterator[str]:
    """The active path runs down the left edge, and each rewound branch hangs to its right."""
    places = list(walk(conversation))
    active = set(conversation.active)
    branches = sum(place.branch is not None for place in places)
    digits = len(str(max((place.number for place in places), default=0)))
    subagents = _by_turn(conversation)

    def events(happened: list[Step], started: list[Subagent], rails: str) -> Iterator[str]:
        margin = paint(rails, style.DIM) + " " * (digits + 1)
        room = max(columns - len(rails) - digits - 3, 10)
        for subagent in started:
            said = t("reader.subagent", description=steps.glimpse(subagent.description, 80), count=subagent.replies)
            yield margin + paint(f"◇ {text.cut(said, room)}", style.MAGENTA)
        for step in happened:
            if step.kind == "compaction":
                yield margin + paint(f"⋯ {t('reader.compacted')}", style.YELLOW)

    def turn_line(place: TreePosition, rails: str) -> str:
        is_active = place.turn in active
        label = ""
        if place.branch and branches > 1:
            label = "  ← " + t("reader.active_end" if is_active else "reader.rewound_end", number=place.branch)
        prompt = steps.glimpse(place.turn.prompt, max(columns - len(rails) - digits - 4 - text.width(label), 10))
        node = paint("●", style.GREEN) if is_active else paint("○", style.DIM)
        words = paint(f"{place.number:>{digits}}", style.DIM) + "  " + paint(prompt, "" if is_active else style.DIM)
        return f"{paint(rails, style.DIM)}{node} {words}{paint(label, style.GREEN if is_active else style.YELLOW)}"

    yield paint(steps.glimpse(session.title, columns), style.BOLD)
    yield from events(conversation.preamble, subagents.get(None, []), "│ ")
    for place in places:
        rails = "│ " * min(place.level, _DEEPEST)
        yield turn_line(place, rails[:-2] + "├─" if place.forks else rails)
        yield from events(place.turn.steps, subagents.get(place.turn, []), rails + ("  " if place.branch else "│ "))
    if not places:
        yield t("reader.no_turns")
    elif branches > 1:
        yield ""
        yield paint(t("reader.tree_hint", id=session.id), style.DIM)


def _by_turn(conversation: Conversation) -> dict[Turn | None, list[Subagent]]:
    """Each subagent under the last prompt before it began; under None if there is no telling."""
    dated = sorted((turn for turn in conversation.turns if turn.timestamp), key=lambda turn: turn.timestamp or 0)
    found: dict[Turn | None, list[Subagent]] = {}
    for subagent in conversation.subagents:
        count = bisect_right(dated, subagent.started_at or 0, key=lambda turn: turn.timestamp or 0)
        found.setdefault(dated[count - 1] if count else None, []).append(subagent)
    return found
