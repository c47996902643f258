"""What the parser knows at one point of a thread: enough to branch from there, or to carry on from there later."""

from msgspec import Struct

from ccr.model import Turn
from ccr.sources.codex.records import Payload, Record, Tokens
from ccr.sources.common import abridged, seconds

# A copy is written in one burst, while a model takes longer than this to answer.
_PAUSE_AFTER_COPY = 1.0


class Facts(Struct, array_like=True):
    """What the records say about the thread as a whole, rewound turns included."""

    started_at: float | None = None
    last_message_at: float | None = None
    branch: str | None = None
    forked_from: str | None = None
    is_headless: bool = False
    task: str | None = None
    """What a subagent is called."""
    models: dict[str, None] = {}
    edited: set[str] = set()
    open_patches: dict[str, list[str]] = {}
    """By call id. A patch that fails or is rejected changed nothing."""
    open_commands: list[str] = []
    """Recent calls to the shell, each of which an item will repeat."""


class Place(Struct, array_like=True):
    """The settings in force, which a rewind takes back."""

    model: str = ""
    tier: str | None = None
    cwd: str = ""
    total: Tokens | None = None
    """The last running total; None if it is in a base that is gone."""
    has_usage_records: bool = False
    has_header: bool = False
    copied_at: float | None = None
    """While in the lines that an older fork copied from its parent, the time of the last one."""
    copy_end: int | None = None
    """While in the lines that a subagent was given, the ordinal of its own first one."""

    @property
    def is_in_copy(self) -> bool:
        return self.copied_at is not None or self.copy_end is not None

    def leaves_copy(self, record: Record, payload: Payload, thread_id: str) -> bool:
        """Whether this record is the thread's own. Nothing in an older fork marks where the copy ends."""
        if self.copy_end is not None:
            is_own = record.ordinal is None or record.ordinal >= self.copy_end
        else:
            time, last = seconds(record.timestamp) or 0.0, self.copied_at or 0.0
            self.copied_at = max(time, last)
            is_own = payload.thread_id == thread_id or time > last + _PAUSE_AFTER_COPY
        if is_own:
            self.copied_at = self.copy_end = None
        return is_own


class Node(Struct, array_like=True, eq=False):
    """A turn, and the sums of the path that ends in it."""

    turn: Turn
    parent: "Node | None" = None
    first_prompt: str | None = None
    reply: str | None = None
    prompts: int = 0
    messages: int = 0

    def child(self, prompt: str, time: float | None) -> "Node":
        turn = Turn(prompt, time, parent=self.turn if self.prompts else None)
        return Node(turn, self, self.first_prompt or prompt, None, self.prompts + 1, self.messages + 1)

    def detached(self) -> "Node":
        """The same sums without the turns before it, to be saved."""
        first_prompt, reply = (text and abridged(text) for text in (self.first_prompt, self.reply))
        return Node(Turn(abridged(self.turn.prompt)), None, first_prompt, reply, self.prompts, self.messages)
