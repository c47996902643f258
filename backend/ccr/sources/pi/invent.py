"""Writes an invented session as Pi would. It has a name or none, and forks and subagents are left out."""

import os
from random import Random
from typing import Any

from msgspec.json import Encoder

from ccr.sources.pi.store import project_folder
from ccr.sources.script import Call, Response, Script, Written, iso, new_uuid, token, with_parent_folder

_MODELS = ("claude-sonnet-4-6", "gpt-5.4")
Record = dict[str, Any]


def write(home: str, script: Script) -> list[Written]:
    random, model = Random(script.seed), _MODELS[script.model % len(_MODELS)]
    id, start = new_uuid(random, 7, script.started_at), iso(script.started_at)
    name = f"{start.replace(':', '-').replace('.', '-')}_{id}.jsonl"
    path = os.path.join(home, ".pi/agent/sessions", project_folder(script.cwd), name)
    written = Written(id, "pi", path, script.cwd, "", script.name, [], script.started_at)
    entries: list[Record] = []
    leaf = None

    def add(moment: float, kind: str, **fields: object) -> None:
        nonlocal leaf
        entries.append({"type": kind, "id": token(random, 8), "parentId": leaf, "timestamp": iso(moment), **fields})
        leaf = entries[-1]["id"]

    for exchange in script.exchanges:
        before = leaf
        add(exchange.started_at, "message", message={"role": "user", "content": _text(exchange.prompt)})
        for moment, response in exchange.timed_responses():
            for message in _messages(response, model, f"call_{token(random, 16)}"):
                add(moment, "message", message=message)
        leaf = before if exchange.is_rewound else leaf
        written.prompts.append((exchange.started_at, exchange.prompt))
        written.ended_at = exchange.ended_at
    if script.name:
        add(written.ended_at, "session_info", name=script.name)
    header = {"type": "session", "version": 3, "id": id, "timestamp": start, "cwd": script.cwd}
    with open(with_parent_folder(path), "wb") as file:
        file.write(Encoder().encode_lines([header, *entries]))
    os.utime(path, (written.ended_at, written.ended_at))
    return [written]


def _messages(response: Response, model: str, call_id: str) -> list[Record]:
    used, call, content = response.usage, response.call, _text(response.text)
    usage = {"input": used.input, "output": used.output, "cacheRead": used.cache_read, "cacheWrite": used.cache_write}
    messages: list[Record] = [{"role": "assistant", "content": content, "model": model, "usage": usage}]
    if call:
        content.append({"type": "toolCall", "id": call_id, **_tool(call)})
        output = "Edited." if call.kind == "edit" else call.output
        messages.append({"role": "toolResult", "toolCallId": call_id, "content": _text(output), "isError": False})
    return messages


def _tool(call: Call) -> Record:
    if call.kind == "run":
        return {"name": "bash", "arguments": {"command": call.target}}
    edits = {"edits": [{"oldText": call.old, "newText": call.new}]} if call.kind == "edit" else {}
    return {"name": call.kind, "arguments": {"path": call.target, **edits}}


def _text(text: str) -> list[Record]:
    return [{"type": "text", "text": text}] if text else []
