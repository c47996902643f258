"""Writes invented sessions as Claude Code would have; see `ccr.sources.script`."""

import os
import re
from random import Random
from typing import Any, BinaryIO

from msgspec.json import encode

from ccr.sources.claude.layout import TITLE_SIDECAR, side_folder
from ccr.sources.script import Call, Exchange, Response, Script, Written, iso, new_uuid, token, with_parent_folder

_MODELS = ("claude-opus-4-6", "claude-sonnet-4-6", "claude-opus-4-5-20251101", "claude-sonnet-4-5-20250929")
_SUBAGENT_MODEL = "claude-haiku-4-5-20251001"
_CONTINUED = "This session is being continued from a previous conversation that ran out of context.\n\n"

Record = dict[str, Any]


def write(home: str, script: Script, parent: Written | None = None) -> list[Written]:
    random = Random(script.seed)
    id = new_uuid(random)
    folder = os.path.join(home, ".claude", "projects", re.sub("[^A-Za-z0-9]", "-", script.cwd)[:200])
    path = os.path.join(folder, f"{id}.jsonl")
    title = script.name or script.title
    written = Written(id, "claude", path, script.cwd, script.branch, title, [], script.started_at)
    written.is_headless, written.is_expired = script.is_headless, script.is_expired
    if script.is_expired:
        written.prompts = [(exchange.started_at, exchange.prompt) for exchange in script.exchanges]
        return [written]
    with open(with_parent_folder(path), "wb") as file:
        transcript = _Transcript(file, script, written, random)
        if parent:
            transcript.copy(parent)
        transcript.session()
    os.utime(path, (written.ended_at, written.ended_at))
    if pid := script.running_as:
        _write_json(os.path.join(home, ".claude", "sessions", f"{pid}.json"), {"pid": pid, "sessionId": id})
    return [written, *(write(home, script.fork, written) if script.fork else ())]


def finish(home: str, sessions: list[Written]) -> None:
    typed = sorted((*prompt, s.cwd, s.id) for s in sessions if not s.is_headless for prompt in s.prompts)
    with open(with_parent_folder(os.path.join(home, ".claude", "history.jsonl")), "ab") as history:
        for moment, prompt, cwd, id in typed:
            entry = {"display": prompt, "pastedContents": {}, "timestamp": int(moment * 1000), "project": cwd}
            history.write(encode({**entry, "sessionId": id}) + b"\n")
    _write_json(os.path.join(home, ".claude", "settings.json"), {"cleanupPeriodDays": 365})


def answer(home: str, arguments: list[str]) -> bool:
    return False


def _write_json(path: str, value: Record) -> None:
    with open(with_parent_folder(path), "wb") as file:
        file.write(encode(value))


class _Transcript:
    def __init__(self, file: BinaryIO, script: Script, written: Written, random: Random, agent_id: str = "") -> None:
        self.file, self.script, self.written, self.random = file, script, written, random
        self.model = _SUBAGENT_MODEL if agent_id else _MODELS[script.model % len(_MODELS)]
        self.now = script.started_at
        self.leaf: str | None = None
        self.envelope: Record = {
            "isSidechain": bool(agent_id),
            "userType": "external",
            "entrypoint": "sdk-cli" if script.is_headless else "cli",
            "cwd": script.cwd,
            "sessionId": written.id,
            "version": "2.1.358",
            "gitBranch": script.branch,
            **({"agentId": agent_id} if agent_id else {}),
        }

    def add(self, kind: str, **fields: Any) -> str:
        """A record of the tree, as the child of the last one."""
        id = new_uuid(self.random)
        record = {"parentUuid": self.leaf, **self.envelope, "type": kind, **fields}
        self.file.write(encode({**record, "uuid": id, "timestamp": iso(self.now)}) + b"\n")
        self.leaf = id
        return id

    def note(self, kind: str, **fields: Any) -> None:
        """A record outside the tree."""
        self.file.write(encode({"type": kind, **fields, "sessionId": self.written.id}) + b"\n")

    def copy(self, parent: Written) -> None:
        """What `--fork-session` does: the same records under another session id."""
        theirs, ours = (f'"sessionId":"{id}"'.encode() for id in (parent.id, self.written.id))
        with open(parent.path, "rb") as original:
            records = original.read()
        self.file.write(records.replace(theirs, ours))
        self.leaf = records.rpartition(b'"leafUuid":"')[2][:36].decode() or None

    def session(self) -> None:
        script = self.script
        self.note("permission-mode", permissionMode="default")
        if script.preamble:
            self.add("attachment", attachment={"type": "skill_listing", "content": script.preamble})
        for exchange in script.exchanges:
            self.exchange(exchange)
            if script.title and len(self.written.prompts) == 1:
                self.note("ai-title", aiTitle=script.title)
        if not self.written.prompts:
            self.add("user", message={"role": "user", "content": "<command-name>/status</command-name>"})
        if number := script.pull_request:
            repository = f"example/{os.path.basename(script.cwd)}"
            url = f"https://github.com/{repository}/pull/{number}"
            self.note("pr-link", prNumber=number, prUrl=url, prRepository=repository, timestamp=iso(self.now))
        if script.name:
            self.note("custom-title", customTitle=script.name)
            self.note("agent-name", agentName=script.name)
            sidecar = {"customTitle": script.name, "by": "user", "at": iso(self.now)}
            _write_json(os.path.join(side_folder(self.written.path), TITLE_SIDECAR), sidecar)
        self.note("last-prompt", leafUuid=self.leaf)
        self.written.ended_at = self.now

    def exchange(self, exchange: Exchange) -> None:
        self.now = exchange.started_at
        if exchange.summary:
            self.compact(exchange.summary)
        before = self.leaf
        origin: Record = {"origin": {"kind": "human"}, "promptSource": "typed"}
        source = {"promptSource": "sdk"} if self.script.is_headless else origin
        prompt = self.add("user", message={"role": "user", "content": exchange.prompt}, **source)
        snapshot = {"messageId": prompt, "trackedFileBackups": {}, "timestamp": iso(self.now)}
        self.note("file-history-snapshot", messageId=prompt, snapshot=snapshot, isSnapshotUpdate=False)
        self.written.prompts.append((self.now, exchange.prompt))
        self.respond(exchange)
        self.add("system", subtype="turn_duration", durationMs=int((self.now - exchange.started_at) * 1000))
        if exchange.is_rewound:
            self.leaf = before
            self.note("last-prompt", leafUuid="00000000-0000-0000-0000-000000000000", explicit=True)

    def compact(self, summary: str) -> None:
        before, self.leaf = self.leaf, None
        boundary = {"subtype": "compact_boundary", "content": "Conversation compacted", "level": "info"}
        self.add("system", logicalParentUuid=before, compactMetadata={"trigger": "auto"}, **boundary)
        message = {"role": "user", "content": _CONTINUED + summary}
        self.add("user", message=message, isVisibleInTranscriptOnly=True, isCompactSummary=True)

    def respond(self, exchange: Exchange) -> None:
        for self.now, response in exchange.timed_responses():
            call_id = f"toolu_01{token(self.random, 22)}"
            self.stream(response, call_id)
            if response.call:
                self.finish_call(response.call, call_id)

    def stream(self, response: Response, call_id: str) -> None:
        """A record for each block, all with one id. Only the last has the full count of output tokens."""
        blocks: list[Record] = []
        if response.thinking:
            blocks.append({"type": "thinking", "thinking": response.thinking, "signature": token(self.random, 120)})
        if response.text:
            blocks.append({"type": "text", "text": response.text})
        if response.call:
            name, arguments = self.tool_use(response.call)
            blocks.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        message_id, request_id = f"msg_01{token(self.random, 22)}", f"req_01{token(self.random, 22)}"
        usage = response.usage
        for_an_hour = usage.cache_write if self.script.model % 2 else 0
        for block in blocks:
            is_last = block is blocks[-1]
            message = {
                "model": self.model,
                "id": message_id,
                "type": "message",
                "role": "assistant",
                "content": [block],
                "stop_reason": ("tool_use" if response.call else "end_turn") if is_last else None,
                "usage": {
                    "input_tokens": usage.input,
                    "cache_creation_input_tokens": usage.cache_write,
                    "cache_read_input_tokens": usage.cache_read,
                    "cache_creation": {
                        "ephemeral_5m_input_tokens": usage.cache_write - for_an_hour,
                        "ephemeral_1h_input_tokens": for_an_hour,
                    },
                    "output_tokens": usage.output if is_last else min(usage.output, 8),
                    "service_tier": "standard",
                },
            }
            self.add("assistant", message=message, requestId=request_id, requestSessionId=self.written.id)

    def tool_use(self, call: Call) -> tuple[str, Record]:
        if call.subagent:
            return "Agent", {"description": call.target, "prompt": call.subagent.prompt, "subagent_type": "Explore"}
        if call.kind == "run":
            return "Bash", {"command": call.target}
        path = os.path.join(self.script.cwd, call.target)
        if call.kind == "edit":
            return "Edit", {"file_path": path, "old_string": call.old, "new_string": call.new, "replace_all": False}
        return "Read", {"file_path": path}

    def finish_call(self, call: Call, call_id: str) -> None:
        asked_in = self.leaf
        for output in call.progress:
            data = {"type": "bash_progress", "output": output[-80:], "fullOutput": output, "elapsedTimeSeconds": 1}
            self.add("progress", data=data, parentToolUseID=call_id)
        content, details = self.result(call, call_id)
        message = {"role": "user", "content": [{"tool_use_id": call_id, "type": "tool_result", "content": content}]}
        self.add("user", message=message, toolUseResult=details, sourceToolAssistantUUID=asked_in)

    def result(self, call: Call, call_id: str) -> tuple[str, Record]:
        """What the model was told, and the copy that the CLI keeps for itself."""
        if call.subagent:
            return call.output, {"status": "completed", "agentId": self.delegate(call.subagent, call.target, call_id)}
        if call.kind == "run":
            return call.output, {"stdout": call.output, "stderr": "", "interrupted": False, "isImage": False}
        path = os.path.join(self.script.cwd, call.target)
        if call.kind == "edit":
            edit = {"filePath": path, "oldString": call.old, "newString": call.new, "originalFile": call.output}
            return f"The file {path} has been updated successfully.", {**edit, "userModified": False}
        lines = call.output.split("\n")
        file = {"filePath": path, "content": call.output, "numLines": len(lines), "startLine": 1}
        return "\n".join([f"{n:6}→{line}" for n, line in enumerate(lines, 1)]), {"type": "text", "file": file}

    def delegate(self, job: Exchange, description: str, call_id: str) -> str:
        agent_id = f"a{token(self.random, 16)}"
        stem = os.path.join(side_folder(self.written.path), "subagents", f"agent-{agent_id}")
        _write_json(f"{stem}.meta.json", {"agentType": "Explore", "description": description, "toolUseId": call_id})
        with open(f"{stem}.jsonl", "wb") as file:
            subagent = _Transcript(file, self.script, self.written, self.random, agent_id)
            subagent.now = job.started_at
            subagent.add("user", message={"role": "user", "content": job.prompt})
            subagent.respond(job)
        os.utime(f"{stem}.jsonl", (job.ended_at, job.ended_at))
        return agent_id
