"""Turns a transcript's parent links into a tree of turns.

Each record joins the turn of its nearest prompt ancestor. Parallel tool calls fork the records but not the turns, so
only a rewind makes a branch.
"""

from array import array
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct

from ccr.model import Step, Turn
from ccr.sources.base import StartOverError
from ccr.sources.common import abridged

NO_LEAF = "00000000-0000-0000-0000-000000000000"
_TAIL_LENGTH = 40

Content = Turn | list[Step] | None
"""What a record adds: a new turn, steps of the current one, or nothing."""


class Node:
    """A turn and its place in the file."""

    __slots__ = ("is_parent", "messages", "parent", "position", "prompts", "turn")

    def __init__(self, turn: Turn, parent: "Node | None") -> None:
        self.turn = turn
        self.parent = parent
        self.is_parent = False
        self.position = 0
        """Of its latest record that could be the conversation's end."""
        self.prompts: int = parent.prompts + 1 if parent else 0
        self.messages = 1 if parent else 0


class _Waiting(NamedTuple):
    """A record whose parent has not been seen."""

    uuid: str
    parent: str
    content: Content
    position: int
    previous: str


class Tail(Struct, array_like=True):
    """The end of the active path: all that is needed to follow records that continue it."""

    first_prompt: str | None
    prompt: str
    reply: str | None
    prompts: int
    messages: int
    uuids: list[str]
    missing: list[str]
    checksums: bytes
    """Of every uuid so far, to notice a record that is written a second time."""


class Graph:
    def __init__(self, keep_steps: bool, tail: Tail | None = None) -> None:
        self.root = Node(Turn(""), None)
        self.nodes: list[Node] = []
        self.by_uuid: dict[str, Node] = {}
        self.missing: list[str] = []
        """Records that others refer to but the file lacks. If one is appended, the tree may change anywhere."""
        self._keep_steps = keep_steps
        self._tail = tail
        self._position = 0
        self._previous = ""
        self._waiting: dict[str, list[_Waiting]] = {}
        self._leaf_hint = NO_LEAF
        self._hint_is_final = False
        if tail:
            self.root.turn = Turn(tail.prompt, steps=[Step("reply", tail.reply)] if tail.reply else [])
            self.root.prompts, self.root.messages = tail.prompts, tail.messages
            self.by_uuid = dict.fromkeys(tail.uuids, self.root)
            self.missing = tail.missing
            self._previous = tail.uuids[-1] if tail.uuids else ""

    def add(self, uuid: str, parent: str | None, content: Content, can_end: bool = True) -> None:
        """Add a record. `parent` is None for a root, and "" for one that just follows the record before it."""
        position = self._position = self._position + 1
        if not content and not self._waiting and (node := self.by_uuid.get(parent or "")):
            # Most records only carry the chain on.
            self.by_uuid[uuid] = node
            self._previous = uuid
            if can_end:
                node.position, self._hint_is_final = position, False
            return
        if not parent:
            parent = None if parent is None else self._previous
            if not parent and self._tail:
                raise StartOverError
        node = self.by_uuid.get(parent) if parent else self.root
        if can_end:
            self._hint_is_final = False
        else:
            position = 0
        if node is None:
            self._waiting.setdefault(parent or "", []).append(
                _Waiting(uuid, parent or "", content, position, self._previous)
            )
        else:
            self._attach(uuid, node, content, position)
            if self._waiting and uuid in self._waiting:
                self._release(uuid, position)
        self._previous = uuid

    def hint(self, leaf: str | None, explicit: bool) -> None:
        """Note a `last-prompt` record, which names the branch that a resume takes."""
        self._leaf_hint = leaf or NO_LEAF
        self._hint_is_final = explicit

    def _attach(self, uuid: str, node: Node, content: Content, position: int) -> None:
        if content:
            if isinstance(content, Turn):
                node.is_parent = True
                content.parent = None if node is self.root else node.turn
                node = Node(content, node)
                self.nodes.append(node)
            else:
                if content[0].kind == "reply":
                    node.messages += 1
                if self._keep_steps:
                    node.turn.steps += content
                else:
                    node.turn.steps = content
        if position > node.position:
            node.position = position
        self.by_uuid[uuid] = node

    def _release(self, uuid: str, position: int) -> None:
        """Attach everything that waited for a record. A child counts as no earlier in the file than its parent."""
        pending = [(child, position) for child in reversed(self._waiting.pop(uuid, ()))]
        while pending:
            record, floor = pending.pop()
            if record.uuid not in self.by_uuid:
                floor = max(record.position, floor)
                self._attach(record.uuid, self.by_uuid[record.parent], record.content, floor if record.position else 0)
                pending += [(child, floor) for child in reversed(self._waiting.pop(record.uuid, ()))]

    def _adopt_orphans(self) -> None:
        """Hang each record whose parent is missing, then each cycle, on the record before it in the file."""
        records = [record for children in self._waiting.values() for record in children]
        uuids = {record.uuid for record in records}
        self.missing += [parent for parent in self._waiting if parent not in uuids]
        # The dict is in order of first appearance, and the sort is stable.
        for record in sorted(records, key=lambda record: record.parent in uuids):
            if record.uuid not in self.by_uuid:
                node = self.by_uuid.get(record.previous) or (self.nodes[-1] if self.nodes else self.root)
                self._attach(record.uuid, node, record.content, record.position)
                self._release(record.uuid, record.position)
        self._waiting.clear()

    def _new_checksums(self) -> "array[int]":
        new = islice(self.by_uuid, len(self._tail.uuids) if self._tail else 0, None)
        return array("I", map(crc32, map(str.encode, new)))

    def finish(self) -> Node:
        """The last turn of the active path."""
        hinted = self._leaf_hint != NO_LEAF
        if self._tail and (
            self._waiting
            or any(uuid in self.by_uuid for uuid in self.missing)
            or not set(self._new_checksums()).isdisjoint(memoryview(self._tail.checksums).cast("I"))
            or (hinted and self._leaf_hint not in self.by_uuid)
        ):
            raise StartOverError
        self._adopt_orphans()
        leaf = self.by_uuid.get(self._leaf_hint)
        if leaf is None:
            leaf = self.root
            if hinted:
                self.missing.append(self._leaf_hint)
        elif self._hint_is_final:
            return leaf
        branch = {leaf}
        for node in self.nodes:
            if node.parent in branch:
                branch.add(node)
                if node.position >= leaf.position:
                    leaf = node
        return leaf

    def tail(self, leaf: Node) -> Tail:
        """Where the active path ends. Its `uuids` are empty unless the file ends on that path too."""
        first, messages = leaf, 0
        node: Node | None = leaf
        while node:
            messages += node.messages
            first = node if node.parent else first
            node = node.parent
        inherited = self._tail.first_prompt if self._tail else None
        recent = list(islice(reversed(self.by_uuid), _TAIL_LENGTH))[::-1]
        can_continue = recent[-1:] == [self._previous] and self.by_uuid[self._previous] is leaf and not leaf.is_parent
        return Tail(
            first_prompt=inherited or abridged(first.turn.prompt) or None,
            prompt=abridged(leaf.turn.prompt),
            reply=next((abridged(step.text) for step in reversed(leaf.turn.steps) if step.kind == "reply"), None),
            prompts=leaf.prompts,
            messages=messages,
            uuids=[uuid for uuid in recent if self.by_uuid[uuid] is leaf] if can_continue else [],
            missing=self.missing,
            checksums=(self._tail.checksums if self._tail else b"") + self._new_checksums().tobytes(),
        )
