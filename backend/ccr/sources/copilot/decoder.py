"""From Copilot CLI's events to the builder's. A rewind cuts the file, so there are no branches."""

import os
import re
from contextlib import suppress
from typing import Any

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.sources import titles
from ccr.sources.appending import Log
from ccr.sources.builder import Builder, strings_in
from ccr.sources.copilot import workspace
from ccr.sources.copilot.records import Data, Event, History
from ccr.sources.copilot.store import EVENTS, WORKSPACE
from ccr.sources.copilot.usage import Meter, is_inherited
from ccr.sources.discovery import UUID, Location
from ccr.sources.jsonl import decode_leniently, read_json
from ccr.sources.times import seconds

_DATA = Decoder(Data)
_READ = ("user.", "assistant.message", "assistant.reasoning", "tool.", "session.", "permission.completed")
_USERS_SOURCES = ("user", "command-", "schedule-")
_EDITS = ("edit", "create", "str_replace", "insert")
_ANSWER = re.compile(r"User (?:responded|selected): ")


class _State(Struct):
    meter: Meter = field(default_factory=Meter)
    questions: dict[str, str] = {}
    is_known: bool = False
    has_more_than_bookkeeping: bool = False


def decode(location: Location, out: Builder) -> None:
    if location.path.endswith(".json"):
        _decode_history(location.path, out)
        return
    log = Log(location.path, out)
    state = log.resume(_State) or _State()
    aside = out.aside()
    for events in log.records(Decoder(Event)):
        for event in events:
            state.has_more_than_bookkeeping |= not event.type.startswith(("session.", "system.", "model."))
            if event.type.startswith(_READ) and (data := decode_leniently(event.data, _DATA)):
                state.is_known = True
                aside.facts.cwd = out.facts.cwd
                _count(event, data, state.meter, out)
                _read(event, data, location.id, state, aside if event.agent_id or data.parent_tool_call_id else out)
    log.save(state)
    if not state.is_known and os.path.getsize(location.path):
        raise OSError(0, "no known events", location.path)
    state.meter.end_run(out)
    out.facts.is_understood = bool(out.passages) or not (log.is_torn or state.has_more_than_bookkeeping)
    with suppress(OSError):
        _describe(workspace.read(location.path.removesuffix(EVENTS) + WORKSPACE), out)


def _describe(fields: dict[str, str], out: Builder) -> None:
    facts, name = out.facts, fields.get("name") or fields.get("summary", "")
    facts.cwd, facts.branch = fields.get("cwd") or facts.cwd, fields.get("branch") or facts.branch
    if fields.get("user_named") == "true":
        facts.name = name
    elif name.split() != next(out.prompts(), "").split():  # until a title is made, the name is the first prompt
        facts.title = titles.from_prompt(name)


def _count(event: Event, data: Data, meter: Meter, out: Builder) -> None:
    time = seconds(event.timestamp) or 0
    name = f"{event.id} {time}"
    if not (event.agent_id or data.parent_tool_call_id):
        meter.model = data.new_model or data.selected_model or data.model or meter.model
    if event.type == "session.usage_record" and data.usage:
        meter.is_itemised = True
        meter.uncovered.clear()
        meter.pay(out, name, time, data.usage.model, data.usage.counts())
        if data.usage.accounting and not event.agent_id and is_inherited(out, time):
            out.facts.forked_from = data.usage.accounting.source_session_id or None
    elif used := data.compaction_tokens_used:
        meter.pay(out, name, time, used.model, used.counts())
    elif event.type == "assistant.message":
        meter.reply(out, name, time, data.output_tokens)
        if meter.model:
            out.facts.models[meter.model] = None
    elif event.type == "session.shutdown":
        meter.exit(out, name, time, data.model_metrics)
    elif event.type == "session.resume":
        meter.end_run(out)


def _read(event: Event, data: Data, id: str, state: _State, out: Builder) -> None:
    time, facts = seconds(event.timestamp), out.facts
    match event.type:
        case "session.start" | "session.resume" | "session.context_changed":
            facts.started_at = facts.started_at or seconds(data.start_time)
            if (context := data.context or data).cwd:
                facts.cwd, facts.branch = context.cwd, context.branch
        case "session.info" if data.info_type == "fork" and data.message.startswith("Forked from"):
            others = [one for one in re.findall(UUID, data.message) if one != id]
            facts.forked_from, facts.generation = others[-1] if others else None, facts.generation + 1
        case "user.message" if (data.source or "user").startswith(_USERS_SOURCES):
            if not data.is_autopilot_continuation:
                out.prompt(data.content or ("[Attachment]" if data.attachments else ""), time)
        case "assistant.message" | "session.task_complete":
            out.thinking(data.reasoning_text)
            out.reply(data.content or data.summary, time)
        case "assistant.reasoning":
            out.thinking(data.content)
        case "tool.user_requested" if isinstance(data.arguments, dict):
            out.command(f"!{data.arguments.get('command', data.tool_name)}")
        case "tool.execution_start":
            _call(data.tool_call_id, data.tool_name, data.arguments, out)
            if data.tool_name == "ask_user" and isinstance(given := data.arguments, dict):
                state.questions[data.tool_call_id] = strings_in(given.get("question") or given.get("message"))
        case "tool.execution_complete":
            out.result(data.tool_call_id, data.result.content or data.error.message, not data.success)
            question = state.questions.pop(data.tool_call_id, None)
            if question is not None and (opening := _ANSWER.match(data.result.content)):
                out.answer(data.result.content[opening.end() :], question)
        case "permission.completed":
            out.answer(data.result.feedback)
        case "session.compaction_complete" if data.success:
            out.compaction(data.summary_content)


def _call(id: str, name: str, given: Any, out: Builder) -> None:
    fields = given if isinstance(given, dict) else {}
    # The one editing tool of earlier versions has a `command` that is not a shell's.
    action = fields.get("command") if name == "str_replace_editor" else name
    paths = []
    if action in (*_EDITS, "view") and isinstance(fields.get("path"), str):
        paths = [fields["path"]]
    paths = [os.path.normpath(os.path.join(out.facts.cwd, path.strip())) for path in paths]
    out.call(id, name, given, paths=paths, edits=action in (*_EDITS, "apply_patch"))


def _decode_history(path: str, out: Builder) -> None:
    """The first format names no folder, and records no usage."""
    history = read_json(path, Decoder(History))
    if not history or history.timeline is None:
        raise OSError(0, "no timeline", path)
    out.facts.started_at = seconds(history.start_time)
    for item in history.timeline:
        if item.type == "user":
            out.prompt(item.text, seconds(item.timestamp))
        elif item.type == "copilot":
            out.reply(item.text, seconds(item.timestamp))
        elif item.type.startswith("tool_call_"):
            _call("call", item.name, item.arguments, out)
            out.result("call", item.result.log, item.result.type != "success")
