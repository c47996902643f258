"""The sessions of Vibe 2, a folder with `meta.json` and `messages.jsonl`, and of Vibe 1, one file with both."""

import os
from datetime import datetime

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.sources.builder import Builder
from ccr.sources.chat import Call
from ccr.sources.jsonl import Count, load_json, read_lines
from ccr.sources.times import seconds
from ccr.sources.vibe.decoder import EDITS, Meta, hear, spend


class _Stats(Struct):
    session_prompt_tokens: Count = 0
    session_cached_tokens: Count | None = None
    session_completion_tokens: Count = 0


class _Meta(Meta):
    start_time: datetime | None = None
    end_time: datetime | None = None
    stats: _Stats = field(default_factory=_Stats)


class _Message(Struct):
    role: str = ""
    content: str | None = None
    input_text: str | None = None
    """What was typed, where `content` has more."""
    reasoning_content: str | None = None
    tool_calls: list[Call] | None = None
    tool_call_id: str | None = None
    injected: bool = False
    context_boundary: str | None = None


class _Whole(Struct):
    metadata: _Meta = field(default_factory=_Meta)
    messages: list[_Message] = []


def decode(path: str, parent: Builder, out: Builder) -> None:
    if path.endswith(".json"):
        whole = load_json(path, Decoder(_Whole))
    else:
        whole = _Whole(load_json(f"{path}/meta.json", Decoder(_Meta)))
        if os.path.isfile(log := f"{path}/messages.jsonl"):
            whole.messages = list(read_lines(log, Decoder(_Message), out.tally.problems))
    meta, stats = whole.metadata, whole.metadata.stats
    meta.tell(out)
    out.touch(seconds(meta.start_time))
    out.touch(seconds(meta.end_time))
    for message in whole.messages:
        _tell(message, out)
    if next(out.prompts(), "").startswith((meta.title or "").rstrip("…")):
        out.facts.title = None
    counts = stats.session_prompt_tokens, stats.session_cached_tokens, stats.session_completion_tokens
    spend(out, parent, os.path.basename(path), *counts)


def _tell(message: _Message, out: Builder) -> None:
    text = message.content or ""
    if message.context_boundary:
        out.compaction(text)
    elif message.role == "user":
        hear(out, message.input_text or text, is_injected=message.injected)
    elif message.role == "assistant":
        out.thinking(message.reasoning_content or "")
        out.reply(text)
        for call in message.tool_calls or ():
            out.call(call.id, call.function.name, call.function.given(), edits=call.function.name in EDITS)
    elif message.role == "tool":
        out.result(message.tool_call_id or "", text, text.startswith(("<tool_error>", "<user_cancellation>")))
