"""From a unified session to the builder: its current generation's entries, and the journal's changes to them."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.model import Request
from ccr.sources.builder import CACHED_PART_UNKNOWN, Builder, strings_in
from ccr.sources.discovery import File, bad_file, digest
from ccr.sources.jsonl import Count, decode_leniently, load_json, read_json, read_lines
from ccr.sources.times import seconds_from_ms

EDITS = ("write_file", "search_replace", "edit")
_FORMAT = "mistral.vibe.unified-session-store/v1"
_SHELL_NOTE = re.compile(r"Manual `!` command result.*?Command: `(.*?)`\n\n", re.DOTALL)
_NOTICE = re.compile(r"\s*<(vibe_warning|vibe_stop_event|user_cancellation|skill_content)\b.*</\1>\s*", re.DOTALL)


class _Block(Struct):
    text: str = ""
    type: str = ""
    meta: dict[str, Any] | None = field(default=None, name="_meta")


class _Detail(Struct, rename="camel"):
    tool_name: str = ""
    input: Any = None


class _Outcome(Struct, rename="camel"):
    status: str = ""
    output: Any = None
    output_text: str = ""
    error: Any = None


class _Entry(Struct, rename="camel"):
    id: str = ""
    type: str = ""
    kind: str = ""
    role: str = ""
    source: str | None = None
    created_at: float | None = None
    content: list[_Block] = []
    text: str = ""
    detail: _Detail | None = None
    state: _Outcome | None = None


class _Usage(Struct, rename="camel"):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    output_tokens: Count = 0


class _Session(Struct, rename="camel"):
    title: str | None = None
    title_source: str = ""
    parent_session_id: str | None = None
    token_usage: _Usage | None = None


class _History(Struct):
    entries: list[_Entry] = []


class _Snapshot(Struct):
    session: _Session = field(default_factory=_Session)
    history: _History = field(default_factory=_History)


class _Change(Struct):
    op: str = ""
    id: str = ""
    entry: _Entry | None = None
    entries: list[_Entry] = []
    state: _Snapshot | None = None


class _Payload(Struct):
    delta: list[_Change] = []


class _Record(Struct):
    type: str = ""
    payload: _Payload | None = None


class _Reference(Struct):
    path: str = ""
    chunks: list[str] | None = None


class _Source(Struct):
    session_id: str | None = None


class _Provenance(Struct):
    source: _Source = field(default_factory=_Source)


class _Settings(Struct):
    cwd: str | None = None


class _Document(Struct):
    """`CURRENT`, or one of a generation's files."""

    store_format: str = ""
    generation: str = ""
    projection_state: _Reference = field(default_factory=_Reference)
    recovery_journal_segment: _Reference = field(default_factory=_Reference)
    snapshot: _Snapshot = field(default_factory=_Snapshot)
    session_metadata: _Settings = field(default_factory=_Settings)
    import_provenance: _Provenance | None = None


class Meta(Struct):
    environment: dict[str, str | None] | None = None
    git_branch: str | None = None
    title: str | None = None
    title_source: str = ""
    parent_session_id: str | None = None
    archived_at: str | None = None
    config: dict[str, Any] | None = None

    def tell(self, out: Builder) -> None:
        facts, config = out.facts, self.config or {}
        facts.cwd, facts.branch = (self.environment or {}).get("working_directory") or "", self.git_branch
        facts.hidden, facts.forked_from = "archived" if self.archived_at else None, self.parent_session_id
        facts.name, facts.title = (self.title, None) if self.title_source == "manual" else (None, self.title)
        alias, models = config.get("active_model"), config.get("models")
        listed = models.values() if isinstance(models, dict) else models if isinstance(models, list) else ()
        names = (one.get("name") for one in listed if isinstance(one, dict) and one.get("alias") == alias)
        if (model := config.get("model_name") or next(names, alias)) and isinstance(model, str):
            facts.models[model] = None


class _Answer(Struct):
    question: str = ""
    answer: str = ""


class _Answers(Struct):
    answers: list[_Answer] = []


_DOCUMENT, _ENTRIES, _ANSWERS = Decoder(_Document), Decoder(list[_Entry]), Decoder(_Answers)


def with_subagents(
    read: Callable[[str, Builder, Builder], None], path: str, children: dict[str, list[File]], out: Builder
) -> None:
    read(path, out, out)
    for child, files in children.items():
        out.subagent(child, digest(files), partial(read, child, out))


def spend(out: Builder, parent: Builder, name: str, input: int, cached: int | None, output: int) -> None:
    """Vibe keeps only a session's totals, and its last model."""
    if input or output:
        model, read = next(iter(out.facts.models or parent.facts.models), ""), min(cached or 0, input)
        time, mode = out.facts.last_active or 0, CACHED_PART_UNKNOWN if cached is None else ""
        out.usage_in_all(f"vibe {name}", Request(time, model, input - read, output, read, 0, mode=mode))


def hear(out: Builder, text: str, time: float | None = None, is_injected: bool = False) -> None:
    """A user message that may be Vibe's own."""
    if note := _SHELL_NOTE.match(text):
        out.command("!" + note[1])
    elif not (is_injected or _NOTICE.fullmatch(text)):
        out.prompt(text, time)


def decode(folder: str, parent: Builder, out: Builder) -> None:
    current = load_json(f"{folder}/CURRENT", _DOCUMENT)
    if current.store_format != _FORMAT:
        raise OSError(0, f"unknown format {current.store_format}", folder)
    generation = f"{folder}/generations/{current.generation}"
    snapshot = _snapshot(folder, generation, out)
    runtime = read_json(f"{generation}/runtime-state.json", _DOCUMENT) or _Document()
    facts, session, settings = out.facts, snapshot.session, runtime.session_metadata
    (read_json(f"{folder}/meta.json", Decoder(Meta)) or Meta()).tell(out)
    facts.cwd = facts.cwd or settings.cwd or ""
    if session.title and not facts.name:
        facts.name, facts.title = (session.title, None) if session.title_source == "manual" else (None, session.title)
    # Resuming a session of an earlier version copies it to a new id.
    facts.forked_from = session.parent_session_id or (runtime.import_provenance or _Provenance()).source.session_id
    for entry in snapshot.history.entries:
        _tell(entry, out)
    facts.is_understood = not snapshot.history.entries or bool(out.passages)
    if usage := session.token_usage:
        spend(out, parent, os.path.basename(folder), usage.input_tokens, usage.cached_input_tokens, usage.output_tokens)


def _snapshot(folder: str, generation: str, out: Builder) -> _Snapshot:
    manifest = load_json(f"{generation}/manifest.json", _DOCUMENT)
    snapshot = load_json(f"{generation}/projection-state.json", _DOCUMENT).snapshot
    listed = snapshot.history.entries
    for chunk in manifest.projection_state.chunks or ():
        try:
            listed += load_json(path := f"{folder}/chunks/{chunk}.json", _ENTRIES)
            out.facts.size = (out.facts.size or 0) + os.path.getsize(path)
        except OSError as error:
            out.tally.problems.append(bad_file(path, error))
    entries = {entry.id or number: entry for number, entry in enumerate(listed)}
    if os.path.isfile(path := f"{folder}/{manifest.recovery_journal_segment.path}"):
        records = read_lines(path, Decoder(_Record), out.tally.problems)
        payloads = [one.payload for one in records if one.type == "projection_delta"]
        for change in (change for payload in payloads if payload for change in payload.delta):
            if change.entry:
                entries[change.id or change.entry.id] = change.entry
            elif change.op == "remove_entry":
                entries.pop(change.id, None)
            elif change.op == "set_history_entries":
                entries = {entry.id or number: entry for number, entry in enumerate(change.entries)}
            snapshot = change.state or snapshot
    return _Snapshot(snapshot.session, _History(list(entries.values())))


def _tell(entry: _Entry, out: Builder) -> None:
    time = seconds_from_ms(entry.created_at)
    text = "\n".join(block.text for block in entry.content if not (block.meta or {}).get("vibe.injected")).strip()
    if entry.role == "user":
        # A fork's copies of prompts come from the harness too.
        is_injected = entry.source == "harness" and not entry.id.startswith("imported-")
        images = sum(block.type == "image" for block in entry.content)
        hear(out, text or "[Image]" * bool(images), time, is_injected)
        out.attached(images)
    elif entry.role == "assistant":
        out.reply(text, time)
    elif entry.type == "reasoning":
        out.thinking(entry.text)
    elif entry.kind == "compaction":
        out.compaction()
    elif entry.type == "effect" and entry.detail:
        _effect(entry.id, entry.detail, entry.state or _Outcome(), out)


def _effect(id: str, detail: _Detail, state: _Outcome, out: Builder) -> None:
    if detail.tool_name == "shell" and isinstance(detail.input, dict):
        out.command(f"!{detail.input.get('command', '')}")
        out.deep("output", state.output_text)
        return
    name = detail.tool_name.removeprefix("file_system.")
    out.call(id, name, detail.input, edits=name in EDITS)
    output = state.output.get("structured_content", state.output) if isinstance(state.output, dict) else state.output
    failed = state.status in ("failed", "cancelled", "skipped")
    out.result(id, state.output_text or strings_in(state.error or output), failed)
    if name.endswith("ask_user_question") and (given := decode_leniently(state.output_text.encode(), _ANSWERS)):
        for answer in given.answers:
            out.answer(answer.answer, answer.question)
