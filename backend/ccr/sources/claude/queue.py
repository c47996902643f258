"""Prompts that were typed while the agent worked.

Some versions record one only in the queue. Others repeat it as an attachment or beside a tool's result, before or after
it leaves the queue. Each must count once.
"""

from itertools import takewhile

from msgspec import Struct

_START = 1000


class Queue(Struct):
    waiting: list[tuple[str, float | None]] = []
    """Each with the time that it was typed. What needs no showing is there as an empty text, to keep the order."""
    shown: list[str] = []
    """Those of this turn that left the queue, and have not been repeated yet."""
    sent: list[str] = []
    """Those that left the queue to start a turn. If that fails, no other record has them."""
    latest: str = ""
    """The start of the last ordinary prompt. Some versions go on queueing it."""
    is_starting_a_turn: bool = False

    def take(self, operation: str, text: str | None, time: float | None) -> tuple[str, float | None] | None:
        """Returns a prompt that has now reached the model. `text` is None if the record names none."""
        if operation == "enqueue":
            self.waiting.append((text or "", time))
            return None
        if operation == "popAll":  # the user took them back
            self.waiting = [one for one in self.waiting if text is not None and one[0] != text]
            return None
        position = next((n for n, (queued, _) in enumerate(self.waiting) if queued == text), 0)
        typed = self.waiting.pop(position) if self.waiting else None
        if operation == "dequeue":
            self.is_starting_a_turn = True
            if typed and typed[0][:_START] not in ("", self.latest) and typed[0] not in self.sent:
                self.sent.append(typed[0])
        if operation != "remove" or not (typed and typed[0]):
            return None
        self.shown.append(typed[0])
        return typed

    def is_repeat(self, text: str) -> bool:
        """For a prompt that arrives in mid-turn in a record of its own."""
        self.arrived(text)
        if text in self.shown:
            self.shown.remove(text)
            return True
        for position, (queued, time) in enumerate(self.waiting):
            if queued == text:
                self.waiting[position] = "", time
                break
        return False

    def arrived(self, text: str) -> None:
        """This prompt or command may be one that was sent from the queue, perhaps joined to others."""
        self.sent = [one for one in self.sent if one.strip() not in text]

    def stranded_by(self, prompt: str | None) -> list[str]:
        """What can no longer be sent, now that an ordinary prompt has come, or the transcript has ended."""
        self.shown = []
        was_queued, self.is_starting_a_turn = self.is_starting_a_turn and prompt, False
        self.latest = (prompt or "")[:_START]
        stranded = list(takewhile(lambda one: not (prompt and one.strip() in prompt), self.sent))
        del self.sent[: len(stranded)]
        self.arrived(prompt or "")
        if not was_queued:
            stranded += [text for text, _ in self.waiting if text and text not in (prompt, *stranded)]
            self.waiting = []
        return stranded
