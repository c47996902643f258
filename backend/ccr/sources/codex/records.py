"""The fields of a rollout that ccr reads. msgspec skips the rest, and Raw ones wait until they are needed."""

from datetime import datetime
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from ccr.sources.jsonl import Count, decode_leniently


class Tokens(Struct, gc=False):
    """Cached tokens are part of the input, and reasoning is part of the output."""

    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0


class TokenInfo(Struct, gc=False):
    total_token_usage: Tokens | None = None
    last_token_usage: Tokens | None = None


class Git(Struct, gc=False):
    branch: str | None = None


class Settings(Struct, gc=False):
    model: str | None = None
    service_tier: str | None = None
    cwd: str | None = None


class Part(Struct, gc=False):
    type: str = ""
    text: str = ""


class Change(Struct, gc=False):
    type: str = ""
    content: str = ""
    unified_diff: str = ""
    move_path: str | None = None


class Goal(Struct, gc=False):
    objective: str = ""


class Item(Struct, gc=False):
    type: str = ""
    id: str = ""
    content: list[Part] | None = None
    text: str | None = None
    command: list[str] | str | None = None
    source: str | None = None
    status: str | None = None
    aggregated_output: Raw = Raw()
    changes: dict[str, Change] | None = None


class Payload(Settings, gc=False):
    """Every kind of payload in one, since `type` does not tell them all apart. Any marks a name that kinds share."""

    type: str = ""
    id: str | None = None
    thread_id: str | None = None
    turn_id: str | None = None
    source: Any = None
    git: Git | None = None
    forked_from_id: str | None = None
    agent_path: str | None = None
    agent_nickname: str | None = None
    subagent_history_start_ordinal: int | None = None
    thread_settings: Settings | None = None
    item: Item | None = None
    message: Any = None
    images: list[Raw] | None = None
    local_images: list[Raw] | None = None
    kind: Any = None
    num_turns: int = 0
    goal: Goal | None = None
    role: str | None = None
    content: Raw = Raw()
    name: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Raw = Raw()
    summary: list[Part] | str | None = None
    success: bool | None = None
    changes: dict[str, Change] | None = None
    response_id: str | None = None
    usage: Tokens | None = None
    info: TokenInfo | None = None


class Record(Payload, gc=False):
    """A line. Codex 0.29 wrote no envelope, so there a line is its own payload."""

    timestamp: datetime | None = None
    ordinal: int | None = None
    payload: Payload | None = None


RECORD = Decoder(Record)
_ANYTHING = Decoder()


def value_of(raw: Raw) -> Any:
    return decode_leniently(raw, _ANYTHING) if raw else None
