"""Choosing what to read of a conversation: a branch, and a stretch of its turns."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from msgspec import Struct
from msgspec.structs import replace

from ccr.errors import CcrError, MisuseError
from ccr.model import Conversation, Passage, Step, Turn

Span = tuple[int, int]
"""The first and the last turn. Negative numbers count from the end."""

EVERY_TURN = (1, -1)
NOWHERE = -1
"""The node of a passage that belongs to no turn."""


class Extent(Struct, frozen=True):
    span: Span = EVERY_TURN
    branch: int | None = None
    """None for the active one."""
    stitch: bool = True
    """Include what came before the last compaction."""


class Excerpt(Struct):
    turns: list[Turn]
    first: int
    """The first turn's number on its branch, from 1."""
    total: int
    """How many turns the branch has."""
    preamble: list[Step]
    rewound_branch: int | None = None
    """The branch's number, unless it is the active one."""

    def numbered(self) -> Iterator[tuple[int, Turn]]:
        return enumerate(self.turns, self.first)


class TreePosition(Struct):
    """A turn's place in the tree."""

    turn: Turn
    number: int
    level: int
    """How many side branches lie between it and the main line."""
    forks: bool
    """Whether it is the first turn of a side branch."""
    branch: int | None
    """The number of the branch that ends here."""


def parse_span(typed: str) -> Span:
    found = re.fullmatch(r"(-?0*[1-9][0-9]{0,8})(?:(-)(-?0*[1-9][0-9]{0,8})?)?", typed.strip())
    if found:
        first = int(found[1])
        last = int(found[3] or -1) if found[2] else first
        if first <= last or last < 0 < first:
            return first, last
    raise MisuseError("reader.bad_range", value=typed)


def walk(conversation: Conversation) -> Iterator[TreePosition]:
    """Every turn, depth first. At a fork, the side branches come before the line that carried on."""
    children: dict[Turn | None, list[Turn]] = {}
    for turn in conversation.turns:
        children.setdefault(turn.parent, []).append(turn)
    active = set(conversation.active)
    active_end = conversation.active[-1] if conversation.active else None
    pending: list[tuple[Turn, int, int, bool]] = []

    def descend(parent: Turn | None, number: int, level: int) -> None:
        following = children.get(parent, [])
        if following and parent is not active_end:
            main = next((turn for turn in following if turn in active), following[-1])
            pending.append((main, number + 1, level, False))
            following = [turn for turn in following if turn is not main]
        pending.extend((turn, number + 1, level + 1, True) for turn in reversed(following))

    descend(None, 0, 0)
    branches = 0
    while pending:
        turn, number, level, forks = pending.pop()
        is_end = turn is active_end or turn not in children
        branches += is_end
        yield TreePosition(turn, number, level, forks, branches if is_end else None)
        descend(turn, number, level)


def branch_ends(conversation: Conversation) -> list[Turn]:
    """Each branch's last turn, in the order of their numbers."""
    return [place.turn for place in walk(conversation) if place.branch]


def choose(conversation: Conversation, extent: Extent) -> Excerpt:
    path, rewound = conversation.active, None
    if extent.branch is not None:
        ends = branch_ends(conversation)
        if extent.branch > len(ends):
            raise CcrError("reader.no_branch", number=extent.branch, count=len(ends))
        if path[-1:] != [ends[extent.branch - 1]]:
            path, rewound = ends[extent.branch - 1].lineage(), extent.branch
    total, preamble = len(path), conversation.preamble
    if not extent.stitch:
        path, preamble = _since_compaction(path, preamble)
    earliest = total - len(path) + 1

    first, last = (number if number > 0 else total + 1 + number for number in extent.span)
    first, last = max(first, earliest), min(last, total)
    if path and first > last:
        raise CcrError("reader.no_such_turns", first=earliest, last=total)
    turns = path[first - earliest : last - earliest + 1]
    preamble = preamble if first == earliest else []
    return Excerpt(turns, first, total, preamble, rewound)


def truncated(excerpt: Excerpt, limit: int) -> Excerpt:
    turns = [replace(one, prompt=_cut(one.prompt, limit), steps=_cut_steps(one.steps, limit)) for one in excerpt.turns]
    return replace(excerpt, turns=turns, preamble=_cut_steps(excerpt.preamble, limit))


def _since_compaction(path: list[Turn], preamble: list[Step]) -> tuple[list[Turn], list[Step]]:
    """A turn that went on after being compacted keeps its prompt and its later steps."""
    for position in reversed(range(len(path))):
        turn = path[position]
        if cuts := [n for n, step in enumerate(turn.steps) if step.kind == "compaction"]:
            rest, later = turn.steps[cuts[-1] :], path[position + 1 :]
            if any(step.kind in ("reply", "tool") for step in rest):
                return [replace(turn, steps=rest), *later], []
            return later, rest
    return path, preamble


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _cut_steps(steps: list[Step], limit: int) -> list[Step]:
    return [
        replace(
            step,
            text=_cut(step.text, limit),
            arguments=_cut(step.arguments, limit),
            output=_cut(step.output, limit),
            edits=step.edits if sum(len(edit.old or "") + len(edit.new) for edit in step.edits) <= limit else (),
        )
        for step in steps
    ]


def outlined(parents: list[int], current: int) -> Conversation:
    """A conversation with the shape that the index keeps, and no text."""
    turns: list[Turn] = []
    for parent in parents[1:]:
        turns.append(Turn("", parent=turns[parent - 1] if parent else None))
    return Conversation(turns, turns[current - 1].lineage() if current else [])


def place_of(conversation: Conversation, passage: Passage) -> tuple[int | None, int | None]:
    """Its turn's number, and its branch's unless that is the active one. What precedes the first turn goes with it."""
    if passage.role in ("title", "subagent") or not 0 <= passage.node <= len(conversation.turns):
        return None, None
    if not passage.node:
        return 1, None
    turn = conversation.turns[passage.node - 1]
    if turn in conversation.active:
        return conversation.active.index(turn) + 1, None
    onwards = dropwhile(lambda place: place.turn is not turn, walk(conversation))
    return len(turn.lineage()), next(place.branch for place in onwards if place.branch)
