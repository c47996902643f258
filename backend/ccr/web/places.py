"""Names for a transcript's prompts and steps that hold while it grows or is rewound, as positions do not."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from ccr import turns
from ccr.model import Conversation, Step, Turn


def _digest(*values: object) -> str:
    return blake2b("\0".join(map(str, values)).encode(errors="replace"), digest_size=6).hexdigest()


class Place(NamedTuple):
    turn: Turn
    step: Step | None
    """None for the prompt."""


class Places:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.opening = Turn("", steps=conversation.preamble)
        """Stands for what came before the first prompt."""
        self.keys = {self.opening: "start"}
        self._turns = {"start": self.opening}
        for turn in conversation.turns:
            key = _digest(self.keys[turn.parent or self.opening], turn.timestamp, turn.prompt)
            while key in self._turns:  # answered anew
                key = _digest(key)
            self.keys[turn], self._turns[key] = key, turn

    def key_of(self, turn: Turn, position: int | None = None) -> str:
        if position is None:
            return self.keys[turn]
        step = turn.steps[position]
        return f"{self.keys[turn]}-{position}-{_digest(step.kind, step.name, step.text, step.arguments)}"

    def find(self, key: str) -> Place | None:
        name, _, rest = key.partition("-")
        if not (turn := self._turns.get(name)):
            return None
        steps = (step for n, step in enumerate(turn.steps) if rest.startswith(f"{n}-") and self.key_of(turn, n) == key)
        return Place(turn, step) if (step := next(steps, None)) or not rest else None

    def in_order(self) -> Iterator[Turn]:
        """Those of every branch."""
        yield self.opening
        yield from (position.turn for position in turns.walk(self.conversation))
