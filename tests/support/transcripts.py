"""Builds small Claude Code transcripts, a record at a time."""

import json
import re
import time
import uuid
from datetime import UTC, datetime

PREVIOUS = object()


def iso(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def line(record):
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


class RecordFile:
    """Subclasses set `path`, `records` and `_written`."""

    def write(self):
        """Append the records that are not in the file yet."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.writelines(map(line, self.records[self._written :]))
        self._written = len(self.records)
        return self


class Transcript(RecordFile):
    def __init__(self, home, cwd=None, id=None, age=3600, branch="main"):
        self.id = id or str(uuid.uuid4())
        self.cwd = str(cwd or home.folder("project"))
        self.path = home.projects / re.sub("[^A-Za-z0-9]", "-", self.cwd)[-200:] / f"{self.id}.jsonl"
        self.branch = branch
        self.time = time.time() - age
        self.records = []
        self.last = None
        self._written = 0

    def add(self, type, parent=PREVIOUS, **fields):
        """A tree record, by default the child of the one before it."""
        self.time += 0.01
        record = {
            "parentUuid": self.last if parent is PREVIOUS else parent,
            "isSidechain": False,
            "type": type,
            "uuid": str(uuid.uuid4()),
            "timestamp": iso(self.time),
            "entrypoint": "cli",
            "cwd": self.cwd,
            "sessionId": self.id,
            "gitBranch": self.branch,
            **fields,
        }
        self.last = record["uuid"]
        self.records.append(record)
        return self

    def note(self, type, **fields):
        """A record outside the tree."""
        self.records.append({"type": type, "sessionId": self.id, **fields})
        return self

    def prompt(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def respond(self, blocks, model="claude-sonnet-4-5", usage=None, message_id=None, **fields):
        message = {
            "id": message_id or f"msg_{uuid.uuid4().hex}",
            "role": "assistant",
            "model": model,
            "content": blocks,
            "usage": usage or {"input_tokens": 100, "output_tokens": 10},
        }
        return self.add("assistant", message=message, **fields)

    def reply(self, text, **fields):
        return self.respond([{"type": "text", "text": text}], **fields)

    def tool(self, name, output="ok", failed=False, **arguments):
        call = f"toolu_{uuid.uuid4().hex}"
        self.respond([{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        return self.prompt([{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}])

    def turn(self, prompt, reply="Done."):
        return self.prompt(prompt).reply(reply)

    def title(self, title):
        return self.note("ai-title", aiTitle=title)


def session(home, prompt, reply="Done.", **settings):
    """A session of one turn, written to disk."""
    return Transcript(home, **settings).turn(prompt, reply).write()
