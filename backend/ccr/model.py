"""What ccr knows about a session, whichever agent wrote it. Times are seconds since the epoch."""

from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import force_setattr, replace

Origin = Literal["cli", "desktop", "archived", "expired"]
"""An `archived` session is one that its agent has deleted, and of which ccr kept a copy."""
HiddenReason = Literal["empty", "headless", "archived", "subagent"]
"""A `subagent` is one whose parent is gone. It is never listed, but what it spent counts."""
Role = Literal["title", "user", "assistant", "command", "path", "output", "thinking", "subagent"]


class Passage(Struct, array_like=True, gc=False):
    """A piece of searchable text, and who or what produced it."""

    role: Role
    text: str
    node: int = 0
    """Its turn's position in `Conversation.turns`, from 1; 0 before the first prompt."""


class Usage(Struct, frozen=True, gc=False):
    """Token counts. `input` leaves out cached tokens."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
        )


class Request(Struct, array_like=True, gc=False):
    """One call to a model that a session paid for."""

    time: float
    model: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int = 0
    """The part of `cache_write` that was kept for an hour."""
    web_searches: int = 0
    mode: str = ""
    """What changes the price besides the model, such as `speed=fast`; empty for standard rates."""

    def dated(self, time: float) -> Request:
        return replace(self, time=time)


class Session(Struct, array_like=True, gc=False):
    """One row of the list."""

    id: str
    agent: str
    origin: Origin
    title: str
    cwd: str
    """The folder to resume in; empty when the transcript names none."""
    path: str
    started_at: float
    last_active: float
    branch: str | None = None
    prompts: int = 0
    messages: int = 0
    """Prompts and replies on the active path."""
    size: int = 0
    models: tuple[str, ...] = ()
    forked_from: str | None = None
    hidden: HiddenReason | None = None
    folders: tuple[str, ...] = ()
    """If there is a choice of folders to resume in: all of them, the best first. `cwd` is the first that exists."""
    repository: str | None = None
    """The main checkout, when `cwd` is in a worktree."""
    pull_requests: tuple[int, ...] = ()
    expires_from: float | None = None
    """When the agent's retention clock last restarted; None if the agent never deletes this session."""
    skipped_lines: int = 0
    is_understood: bool = True
    """False if it holds records, but none of a kind that ccr knows, or ends in one that it cannot read."""
    has_usage: bool = True
    """False if a model answered, but the agent recorded no tokens."""

    # The rest is filled in when the list is loaded, not by a scan.
    key: str = ""
    """Its store and its id, as one word. Two accounts may hold the same id."""
    store: str = ""
    account: str | None = None
    is_billed: bool = False
    """False for a changed session until the refresh ends; its tokens and cost are unknown till then."""
    tokens: Usage = Usage()
    priced_cost: float = 0.0
    unpriced_tokens: int = 0
    number: int = 0
    live: bool = False
    cwd_exists: bool = True
    pinned: bool = False

    @property
    def cost_usd(self) -> float | None:
        """None when any of it has no known price, and for a session whose usage is lost or was never recorded."""
        return None if self.unpriced_tokens or not self.has_usage or self.origin == "expired" else self.priced_cost


ARCHIVE_SUFFIX = "z"
"""After a store's id, which is hexadecimal, it gives the id of that store's archive."""


def session_key(store: str, id: str) -> str:
    return (
        f"{store}-{id if id.replace('-', '').replace('_', '').isalnum() and id.isascii() else '.' + id.encode().hex()}"
    )


class Total(Struct, gc=False):
    """What was spent on one thing: a day, a project, a model or a session."""

    key: str
    tokens: Usage = Usage()
    priced_cost: float = 0.0
    unpriced_tokens: int = 0

    @property
    def cost_usd(self) -> float | None:
        return None if self.unpriced_tokens else self.priced_cost

    def add(self, other: Total | Session) -> None:
        self.tokens += other.tokens
        self.priced_cost += other.priced_cost
        self.unpriced_tokens += other.unpriced_tokens


class Progress(NamedTuple):
    """How many of the changed sessions a refresh has read."""

    done: int
    total: int


class Commit(Struct, array_like=True, gc=False):
    """One that a session made."""

    node: int
    time: float
    hash: str
    """As git printed it; empty if it did not."""
    subject: str
    branch: str | None = None


class Details(Struct, array_like=True, gc=False):
    """The long parts of a session, loaded only when they are shown."""

    first_prompt: str | None = None
    last_prompt: str | None = None
    last_reply: str | None = None
    edited_files: tuple[str, ...] = ()
    commits: tuple[Commit, ...] = ()
    last_turns: tuple[int, ...] = ()
    """For a large transcript, `Builder.digests`, which prove a read of its end alone right."""


class Edit(Struct, gc=False):
    """A stretch of a file, before and after."""

    path: str
    old: str | None
    """None if the whole file was written, over who knows what."""
    new: str


class Step(Struct, gc=False):
    """One thing that happened after a prompt."""

    kind: Literal["reply", "tool", "thinking", "compaction", "command", "answer"]
    text: str
    """A reply, a thought, a compaction's summary, the user's command or answer, or what a tool was aimed at."""
    name: str = ""
    """The tool's name, or the question that was answered."""
    arguments: str = ""
    """The tool's whole input. Only a full read fills in this, `output` and thinking steps."""
    output: str = ""
    failed: bool = False
    edits: tuple[Edit, ...] = ()
    commits: tuple[Commit, ...] = ()


class Turn(Struct, eq=False):
    """A real prompt and everything up to the next one."""

    prompt: str
    timestamp: float | None = None
    steps: list[Step] = []
    parent: Turn | None = None
    """The turn before it. Turns with the same parent are the two sides of a rewind."""
    images: int = 0
    """How many were attached to the prompt."""

    @property
    def reply(self) -> str:
        return "\n\n".join(step.text for step in self.steps if step.kind == "reply")

    def lineage(self) -> list[Turn]:
        """The turns from the first one to this one."""
        turns: list[Turn] = []
        turn: Turn | None = self
        while turn is not None:
            turns.append(turn)
            turn = turn.parent
        return turns[::-1]


class Subagent(Struct):
    description: str
    started_at: float | None
    replies: int


class Conversation(Struct):
    """A whole session, for reading."""

    turns: list[Turn]
    """Every turn, rewound ones included; a parent comes before its children."""
    active: list[Turn]
    """The path that a resume continues, across compactions."""
    preamble: list[Step] = []
    """What happened before the first prompt."""
    subagents: list[Subagent] = []


class Problem(Struct, array_like=True, frozen=True, gc=False):
    """Something that could not be read, for `doctor`."""

    kind: Literal["bad_line", "long_line", "bad_file", "duplicate"]
    path: str
    offset: int = 0
    """Where a bad or long line starts, in bytes."""
    detail: str = ""
    """The system's reason for a bad file, or the path of the copy that is listed instead of a duplicate."""

    def __post_init__(self) -> None:
        # It is stored and shown, neither of which a name that is not UTF-8 allows.
        force_setattr(self, "path", self.path.encode(errors="replace").decode())
