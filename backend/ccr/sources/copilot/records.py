"""The fields that ccr reads. One `Data` serves every kind of event; `History` is the first format."""

from datetime import datetime
from typing import Any

from msgspec import Raw, Struct, field

from ccr.sources.jsonl import Count


class Accounting(Struct, rename="camel"):
    source_session_id: str = ""


class Tokens(Struct, rename="camel"):
    """The input includes what was read from the cache or written to it."""

    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0
    model: str = ""
    accounting: Accounting | None = None

    def counts(self) -> list[int]:
        return [self.input_tokens, self.output_tokens, self.cache_read_tokens, self.cache_write_tokens]


class Metrics(Struct):
    usage: Tokens = field(default_factory=Tokens)
    requests: dict[str, Any] = {}


class Outcome(Struct):
    type: str = ""
    content: str = ""
    log: str = ""
    message: str = ""
    feedback: str = ""


class Context(Struct):
    cwd: str = ""
    branch: str | None = None


class Data(Context, rename="camel"):
    start_time: datetime | None = None
    context: Context | None = None
    selected_model: str | None = None
    new_model: str = ""
    model: str = ""
    content: str = ""
    attachments: list[dict[str, Any]] | None = None
    source: str | None = None
    is_autopilot_continuation: bool = False
    reasoning_text: str = ""
    output_tokens: Count = 0
    parent_tool_call_id: str | None = None
    tool_call_id: str = ""
    tool_name: str = ""
    arguments: Any = None
    success: bool = True
    result: Outcome = field(default_factory=Outcome)
    error: Outcome = field(default_factory=Outcome)
    summary: str = ""
    summary_content: str = ""
    compaction_tokens_used: Tokens | None = None
    usage: Tokens | None = None
    model_metrics: dict[str, Metrics] = {}
    info_type: str = ""
    message: str = ""


class Event(Struct, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: datetime | None = None
    agent_id: str | None = None
    data: Raw = Raw(b"{}")


class Item(Struct):
    type: str = ""
    timestamp: datetime | None = None
    text: str = ""
    name: str = ""
    arguments: Any = None
    result: Outcome = field(default_factory=Outcome)


class History(Struct, rename="camel"):
    start_time: datetime | None = None
    timeline: list[Item] | None = None
