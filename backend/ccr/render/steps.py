"""What the reader and the exports say alike about a session and its steps."""

import msgspec
from msgspec import Struct

from ccr.model import Commit, Session, Step, Turn
from ccr.render import text, units
from ccr.render.messages import t
from ccr.render.places import place
from ccr.turns import Excerpt

_GLIMPSE = 1000


class Detail(Struct, frozen=True):
    """What is shown besides prompts, replies and a line for each tool call."""

    tools: bool = False
    timestamps: bool = False
    summaries: bool = False


def glimpse(content: str, cells: int) -> str:
    """The start of any text, on one clean line."""
    return text.cut(text.one_line(content[:_GLIMPSE] + "…" * (len(content) > _GLIMPSE)), cells)


def facts(session: Session) -> list[str]:
    """Where and when a session ran, as clean text."""
    return [
        place(session),
        *([glimpse(session.branch, 60)] if session.branch else ()),
        units.local_time(session.started_at),
    ]


def remarks(session: Session, excerpt: Excerpt) -> list[str]:
    """What a reader should know about how much of the session this is."""
    said = []
    if session.origin == "expired":
        said.append(t("reader.expired"))
    if excerpt.rewound_branch:
        said.append(t("reader.rewound_branch", number=excerpt.rewound_branch))
    if not excerpt.turns:
        said.append(t("reader.none_since_compaction" if excerpt.total else "reader.no_turns"))
    elif len(excerpt.turns) < excerpt.total:
        last = excerpt.first + len(excerpt.turns) - 1
        key = "reader.one_turn" if last == excerpt.first else "reader.some_turns"
        said.append(t(key, first=excerpt.first, last=last, total=excerpt.total))
    return said


def tool_target(step: Step, session: Session) -> str:
    """What a tool was aimed at. A path inside the session's folder is relative, and a script's lines stay apart."""
    return (step.text.removeprefix(session.cwd + "/") if session.cwd else step.text).strip().replace("\n", " ↵ ")


def commit_line(commit: Commit) -> str:
    return text.one_line(f"⎇ {commit.hash[:8]} {commit.subject}")


def images(turn: Turn) -> str:
    """A mark for those that were attached, unless the prompt has the agent's own."""
    return t("reader.images", count=turn.images) if turn.images and "[Image" not in turn.prompt else ""


def tool_input(step: Step) -> str:
    """A call's input as `name: value` lines, so that code keeps its line breaks. Empty if a diff shows it."""
    if step.edits and step.text.startswith(step.edits[0].path):
        return ""
    try:
        arguments = msgspec.json.decode(step.arguments, type=dict[str, msgspec.Raw])
        values = {name: _as_text(bytes(raw)) for name, raw in arguments.items()}
    except msgspec.DecodeError, RecursionError:
        return step.arguments
    return "\n".join(f"{name}:\n{value}" if "\n" in value else f"{name}: {value}" for name, value in values.items())


def _as_text(value: bytes) -> str:
    return msgspec.json.decode(value, type=str) if value.startswith(b'"') else msgspec.json.format(value).decode()
