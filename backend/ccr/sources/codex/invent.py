"""Writes invented sessions as Codex would have, in the paginated shape; see `ccr.sources.script`."""

import json
import os
import sqlite3
import sys
import time
from contextlib import closing
from random import Random
from typing import Any

from msgspec.json import encode

from ccr.model import Usage
from ccr.sources.script import Call, Exchange, Response, Script, Written, iso, new_uuid, token, with_parent_folder

_MODELS = ("gpt-5.4", "gpt-5.3-codex")
_INSTRUCTIONS = "You are a coding agent that works in the user's folder. Keep changes small, and test them.\n" * 230
_THREADS = """CREATE TABLE IF NOT EXISTS threads (
    id TEXT PRIMARY KEY, rollout_path TEXT, created_at INTEGER, updated_at INTEGER, source TEXT, cwd TEXT, title TEXT,
    first_user_message TEXT, preview TEXT, archived INTEGER, git_branch TEXT, history_mode TEXT, name TEXT)"""

Record = dict[str, Any]


def write(home: str, script: Script) -> list[Written]:
    thread = _Thread(home, script)
    sessions = [thread.session()]
    if script.fork:
        fork = _Thread(home, script.fork)
        sessions.append(fork.session(forked_from_id=thread.id, history_base=thread.end))
    return sessions


def finish(home: str, sessions: list[Written]) -> None:
    with closing(_database(home)) as database, database:
        database.execute(_THREADS)
        for session in sessions:
            started_at, prompt = session.prompts[0] if session.prompts else (session.ended_at, "")
            times = (int(started_at), int(session.ended_at))
            row = (session.id, session.path, *times, _source(session.is_headless), session.cwd, prompt, prompt, prompt)
            rest = (session.is_expired, session.branch, "paginated", session.title or None)
            database.execute(f"INSERT INTO threads VALUES ({', '.join('?' * 13)})", row + rest)
    for session in sessions:
        if session.title:
            _log_name(home, session.id, session.title, session.ended_at)


def answer(home: str, arguments: list[str]) -> bool:
    """As much of `codex app-server` as a rename needs."""
    if "app-server" not in arguments:
        return False
    for request in map(json.loads, sys.stdin):
        if request.get("method") == "thread/name/set":
            id, name = request["params"]["threadId"], request["params"]["name"]
            with closing(_database(home)) as database, database:
                database.execute("UPDATE threads SET name = ? WHERE id = ?", (name, id))
            _log_name(home, id, name, time.time())
        if "id" in request:
            print(json.dumps({"id": request["id"], "result": {}}), flush=True)
    return True


def _database(home: str) -> sqlite3.Connection:
    return sqlite3.connect(with_parent_folder(os.path.join(home, ".codex", "state_5.sqlite")))


def _log_name(home: str, id: str, name: str, moment: float) -> None:
    with open(os.path.join(home, ".codex", "session_index.jsonl"), "ab") as names:
        names.write(encode({"id": id, "thread_name": name, "updated_at": iso(moment)}) + b"\n")


def _source(is_headless: bool) -> str:
    return "exec" if is_headless else "vscode"


def _counts(usage: Usage) -> Record:
    """Codex counts cached tokens as input too, and has no cache writes."""
    return {
        "input_tokens": usage.total - usage.output,
        "cached_input_tokens": usage.cache_read,
        "cache_write_input_tokens": 0,
        "output_tokens": usage.output,
        "reasoning_output_tokens": usage.output // 3,
        "total_tokens": usage.total,
    }


class _Thread:
    def __init__(self, home: str, script: Script) -> None:
        self.home, self.script = home, script
        self.random = Random(script.seed)
        self.now = script.started_at
        self.id = self.rollout_id = self.turn_id = self.new_id()
        self.model = _MODELS[script.model % len(_MODELS)]
        self.ordinal = 0
        self.spent = Usage()
        self.end: Record = {}
        """Where a fork would start."""

    def new_id(self) -> str:
        return new_uuid(self.random, 7, self.now)

    def add(self, kind: str, payload: Record) -> None:
        record = {"timestamp": iso(self.now), "ordinal": self.ordinal, "type": kind, "payload": payload}
        self.file.write(encode(record) + b"\n")
        self.ordinal += 1

    def event(self, kind: str, **fields: Any) -> None:
        self.add("event_msg", {"type": kind, "turn_id": self.turn_id, **fields})

    def item(self, kind: str, **fields: Any) -> None:
        self.event("item_completed", thread_id=self.id, item={"type": kind, "id": self.new_id(), **fields})

    def model_item(self, kind: str, **fields: Any) -> None:
        self.add("response_item", {"type": kind, "id": self.new_id(), **fields})

    def message(self, role: str, text: str) -> None:
        part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
        self.model_item("message", role=role, content=[part])

    def position(self) -> Record:
        return {
            "thread_id": self.rollout_id,
            "end_ordinal_exclusive": self.ordinal,
            "end_byte_offset": self.file.tell(),
        }

    def open_rollout(self, **meta: Any) -> None:
        script, moment = self.script, time.gmtime(self.now)
        folder = "archived_sessions" if script.is_expired else time.strftime("sessions/%Y/%m/%d", moment)
        ids = "_".join(dict.fromkeys((self.id, self.rollout_id)))
        name = f"rollout-{time.strftime('%Y-%m-%dT%H-%M-%S', moment)}-{ids}.jsonl"
        self.path = with_parent_folder(os.path.join(self.home, ".codex", folder, name))
        self.file = open(self.path, "wb")  # noqa: SIM115
        self.ordinal = meta.get("history_base", {}).get("end_ordinal_exclusive", 0)
        identity = {
            "session_id": self.id,
            "id": self.id,
            "timestamp": iso(self.now),
            "cwd": script.cwd,
            "originator": "codex_exec" if script.is_headless else "codex-tui",
            "cli_version": "0.177.4",
            "source": _source(script.is_headless),
            "thread_source": "user",
            "model_provider": "openai",
            "base_instructions": {"text": _INSTRUCTIONS},
            "history_mode": "paginated",
            "git": {"commit_hash": token(self.random, 40), "branch": script.branch},
        }
        self.add("session_meta", identity | meta)

    def close_rollout(self) -> None:
        self.end = self.position()
        self.file.close()
        os.utime(self.path, (self.now, self.now))

    def session(self, **meta: Any) -> Written:
        script, prompts = self.script, []
        self.open_rollout(**meta)
        self.message("developer", f"<skills_instructions>\n{script.preamble}\n</skills_instructions>")
        self.message("user", f"<environment_context>\n  <cwd>{script.cwd}</cwd>\n</environment_context>")
        for exchange in script.exchanges:
            before = self.position()
            self.exchange(exchange)
            prompts.append((exchange.started_at, exchange.prompt))
            if exchange.is_rewound:
                self.close_rollout()
                self.rollout_id = self.new_id()
                self.open_rollout(**{**meta, "history_base": before})
        self.close_rollout()
        title = script.name or script.title
        place = (self.path, script.cwd, script.branch)
        return Written(self.id, "codex", *place, title, prompts, self.now, script.is_headless, script.is_expired)

    def exchange(self, exchange: Exchange) -> None:
        self.now = exchange.started_at
        self.turn_id = self.new_id()
        if exchange.summary:
            self.add("compacted", {"message": exchange.summary, "replacement_history": []})
            self.item("ContextCompaction")
        self.event("task_started", started_at=int(self.now), model_context_window=258400)
        self.add("turn_context", {"turn_id": self.turn_id, "cwd": self.script.cwd, "model": self.model})
        self.message("user", exchange.prompt)
        self.item("UserMessage", content=[{"type": "text", "text": exchange.prompt, "text_elements": []}])
        for self.now, response in exchange.timed_responses():
            self.respond(response)
        self.event("task_complete", last_agent_message=exchange.responses[-1].text, completed_at=int(self.now))

    def respond(self, response: Response) -> None:
        if response.thinking:
            self.item("Reasoning", summary_text=[response.thinking], raw_content=[])
            summary = [{"type": "summary_text", "text": response.thinking}]
            self.model_item("reasoning", summary=summary, content=None, encrypted_content=token(self.random, 2400))
        if response.text:
            phase = "commentary" if response.call else "final_answer"
            self.item("AgentMessage", content=[{"type": "Text", "text": response.text}], phase=phase)
            self.message("assistant", response.text)
        if response.call:
            (self.patch if response.call.kind == "edit" else self.run)(response.call, f"call_{token(self.random, 24)}")
        self.spent += response.usage
        usage, total = _counts(response.usage), _counts(self.spent)
        request = {"thread_id": self.id, "session_id": self.id, "response_id": f"resp_{token(self.random, 48)}"}
        self.add("token_usage_record", {**request, "model": self.model, "usage": usage, "thread_token_usage": total})
        self.event("token_count", info={"total_token_usage": total, "last_token_usage": usage})

    def run(self, call: Call, call_id: str) -> None:
        command = {"read": f"cat {call.target}", "delegate": "git grep -n TODO"}.get(call.kind, call.target)
        self.model_item("function_call", name="exec_command", arguments=json.dumps({"cmd": command}), call_id=call_id)
        self.item(
            "CommandExecution",
            id=call_id,
            command=["/bin/bash", "-c", command],
            cwd=f"file://{self.script.cwd}",
            parsed_cmd=[{"type": "unknown", "cmd": command}],
            source="unified_exec_startup",
            status="completed",
            aggregated_output=call.output,
            exit_code=0,
        )
        output = f"Wall time: 0.2000 seconds\nProcess exited with code 0\nOutput:\n{call.output}"
        self.model_item("function_call_output", call_id=call_id, output=output)

    def patch(self, call: Call, call_id: str) -> None:
        sides = (("-", call.old), ("+", call.new))
        diff = "@@\n" + "".join(f"{sign}{line}\n" for sign, text in sides for line in text.split("\n"))
        patch = f"*** Begin Patch\n*** Update File: {call.target}\n{diff}*** End Patch"
        self.model_item("custom_tool_call", call_id=call_id, name="apply_patch", input=patch)
        done = f"Success. Updated the following files:\nM {call.target}\n"
        changes = {os.path.join(self.script.cwd, call.target): {"type": "update", "unified_diff": diff}}
        self.item("FileChange", id=call_id, changes=changes, status="completed", stdout=done, stderr="")
        self.model_item("custom_tool_call_output", call_id=call_id, output=f"Exit code: 0\nOutput:\n{done}")
