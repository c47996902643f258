"""Writes an invented session as Copilot CLI would. Forks, and a subagent's own events, are left out."""

import json
import os
from collections.abc import Iterator
from random import Random
from typing import Any

from msgspec.json import Encoder

from ccr.sources.copilot.store import EVENTS, WORKSPACE
from ccr.sources.script import Call, Response, Script, Written, iso, new_uuid, token, with_parent_folder

_MODELS = ("claude-sonnet-4.6", "gpt-5.4")
Record = dict[str, Any]


def write(home: str, script: Script) -> list[Written]:
    random, model = Random(script.seed), _MODELS[script.model % len(_MODELS)]
    id, title = new_uuid(random), script.name or script.title
    folder = os.path.join(home, ".copilot/session-state", id)
    written = Written(id, "copilot", folder + EVENTS, script.cwd, script.branch, title, [], script.started_at)
    context = {"cwd": script.cwd, "branch": script.branch}
    events: list[Record] = []

    def add(moment: float, kind: str, data: Record) -> None:
        parent = events[-1]["id"] if events else None
        events.append(
            {"type": kind, "data": data, "id": new_uuid(random), "timestamp": iso(moment), "parentId": parent}
        )

    add(script.started_at, "session.start", {"sessionId": id, "startTime": iso(script.started_at), "context": context})
    for exchange in (one for one in script.exchanges if not one.is_rewound):
        add(exchange.started_at, "user.message", {"content": exchange.prompt})
        for moment, response in exchange.timed_responses():
            for kind, data in _events(response, model, script.cwd, f"call_{token(random, 16)}"):
                add(moment, kind, data)
        written.prompts.append((exchange.started_at, exchange.prompt))
        written.ended_at = exchange.ended_at
    with open(with_parent_folder(written.path), "wb") as log:
        log.write(Encoder().encode_lines(events))
    os.utime(written.path, (written.ended_at, written.ended_at))
    fields = {"id": id, **context, "name": title, "user_named": bool(script.name)}
    with open(folder + WORKSPACE, "w", encoding="utf-8") as file:
        file.writelines(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    return [written]


def _events(response: Response, model: str, cwd: str, call_id: str) -> Iterator[tuple[str, Record]]:
    used = response.usage
    usage = {"model": model, "inputTokens": used.total - used.output, "outputTokens": used.output}
    usage |= {"cacheReadTokens": used.cache_read, "cacheWriteTokens": used.cache_write}
    yield "session.usage_record", {"usage": usage}
    yield "assistant.message", {"model": model, "content": response.text}
    if call := response.call:
        name, arguments = _tool(call, os.path.join(cwd, call.target))
        output = "Edited." if call.kind == "edit" else call.output
        yield "tool.execution_start", {"toolCallId": call_id, "toolName": name, "arguments": arguments}
        yield "tool.execution_complete", {"toolCallId": call_id, "success": True, "result": {"content": output}}


def _tool(call: Call, path: str) -> tuple[str, Record]:
    return {
        "run": ("bash", {"command": call.target}),
        "read": ("view", {"path": path}),
        "edit": ("edit", {"path": path, "old_str": call.old, "new_str": call.new}),
        "delegate": ("task", {"description": call.target}),
    }[call.kind]
