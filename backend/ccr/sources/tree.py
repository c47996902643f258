"""For transcripts whose records name their parents: tells the builder which turn each record belongs to.

A record joins the turn of its parent. Parallel tool calls fork the records but not the turns, so only a second prompt
or a second response in one place makes a branch.
"""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from ccr.sources.builder import ROOT, Builder

_Point = tuple[int, int]
"""A node, and how many responses it had by then."""


class Tree(Struct):
    points: dict[str, _Point] = {}
    previous: str = ""
    point: _Point = (ROOT, 0)
    """Where the previous record left the conversation."""
    responses: dict[int, list[tuple[int, int, int]]] = {}
    """By node, the builder's mark before each response."""
    response_ids: dict[int, str | None] = {}
    """By node, the latest."""
    carried_on_in: dict[int, int] = {}
    """The nodes that a prompt cut into, each with that prompt's."""
    ends: dict[int, None] = {}
    """The nodes in the order of their latest messages."""
    missing: set[str] = set()
    is_out_of_order: bool = False
    """A parent came after its child. Read the file again through `parents_first`."""

    def enter(self, out: Builder, id: str, parent: str | None, is_prompt: bool = False) -> bool:
        """Call before a record's events. False if it was seen already.

        `parent` is None for a root. A record whose parent is empty or unknown follows the one before it. So does the
        child of a record that has just been written again, as a compaction does with those that it keeps.
        """
        if id in self.points:
            self.previous = id
            return False
        if parent != self.previous and parent != "":
            point = (ROOT, 0) if parent is None else self.points.get(parent)
            if point is None:
                self.missing.add(parent or "")
            else:
                while not is_prompt and point[0] in self.carried_on_in:
                    node = self.carried_on_in[point[0]]
                    point = node, len(self.responses.get(node, ()))
                self.point, out.draft.current = point, point[0]
        if id in self.missing:
            self.is_out_of_order = True
        self.previous, self.points[id] = id, self.point
        return True

    def prompt(self, out: Builder, text: str, time: float | None, cuts_in: bool = False) -> None:
        """`cuts_in` is for one that reached the model in mid-turn, which then goes on under it."""
        before = out.draft.current
        if out.prompt(text, time):
            if cuts_in:
                self.carried_on_in[before] = out.draft.current
            self._reach(out.draft.current, 0)

    def response(self, out: Builder, id: str | None) -> None:
        """Call for each record of a response."""
        node, count = self.point
        marks = self.responses.setdefault(node, [])
        if not marks or id != self.response_ids[node]:
            if count < len(marks) and node != ROOT:
                out.regenerate(marks[count])
                node = out.draft.current
                marks = self.responses[node] = marks[:count]
            marks.append(out.mark())
            self.response_ids[node] = id
        self._reach(node, len(marks))

    def _reach(self, node: int, count: int) -> None:
        self.point = self.points[self.previous] = node, count
        self.ends.pop(node, None)
        self.ends[node] = None

    def finish(self, out: Builder, through: str | None = None, stops_there: bool = False) -> None:
        """Make the latest branch the active one, or the latest that goes through a record."""
        leaf = self.points[through][0] if through in self.points else ROOT
        if not (stops_there and through in self.points):
            below = {leaf}
            for number, node in enumerate(out.draft.nodes):
                if node.parent in below:
                    below.add(number)
            leaf = next((node for node in reversed(self.ends) if node in below), leaf)
        out.draft.current = leaf


def parents_first[T](records: list[T], link: Callable[[T], tuple[str | None, str | None]]) -> Iterator[T]:
    """In file order, but with each record after its parent. `link` gives a record's id and its parent's."""
    unseen = {link(record)[0] for record in records} - {None}
    waiting: dict[str | None, list[T]] = {}

    def with_descendants(first: Iterable[T]) -> Iterator[T]:
        pending = list(first)[::-1]
        while pending:
            yield (record := pending.pop())
            unseen.discard(link(record)[0])
            pending += reversed(waiting.pop(link(record)[0], ()))

    for record in records:
        if (parent := link(record)[1]) in unseen:
            waiting.setdefault(parent, []).append(record)
        else:
            yield from with_descendants([record])
    # What is left are cycles.
    for parent in list(waiting):
        yield from with_descendants(waiting.pop(parent, ()))
