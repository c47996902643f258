"""Builds small Codex rollouts, a record at a time."""

import json
import time
import uuid

from support.transcripts import RecordFile, iso, line


def tokens(input, cached=0, output=10):
    return {"input_tokens": input, "cached_input_tokens": cached, "output_tokens": output}


def new_id():
    """Like Codex's, these sort by time."""
    return str(uuid.UUID(int=time.time_ns() << 64 | uuid.uuid4().int >> 64))


class Rollout(RecordFile):
    """`legacy` gives the shape of 0.63: no ordinals, and messages as events."""

    def __init__(self, home, cwd=None, id=None, age=3600, legacy=False, base=None, **header):
        self.home, self.legacy = home, legacy
        self.rollout_id = new_id()
        self.id = id or self.rollout_id
        self.cwd = str(cwd or home.folder("project"))
        name = f"{id}_{self.rollout_id}" if id else self.id
        self.path = home.codex / "sessions/2027/01/02" / f"rollout-2027-01-02T12-00-00-{name}.jsonl"
        self.time = time.time() - age
        self.records = []
        self.ordinal = base["end_ordinal_exclusive"] if base else 0
        self._written = 0
        header = {"source": "cli", "git": {"branch": "main"}, "history_base": base, **header}
        self.add("session_meta", id=self.id, cwd=self.cwd, **header)

    def add(self, kind, /, **payload):
        self.time += 0.01
        ordinal = {} if self.legacy else {"ordinal": self.ordinal}
        self.records.append({"timestamp": iso(self.time), **ordinal, "type": kind, "payload": payload})
        self.ordinal += 1
        return self

    def event(self, type, **fields):
        return self.add("event_msg", type=type, **fields)

    def item(self, type, **fields):
        return self.event("item_completed", thread_id=self.id, item={"type": type, **fields})

    def prompt(self, text, model="gpt-5"):
        self.add("turn_context", model=model, cwd=self.cwd)
        if self.legacy:
            return self.event("user_message", message=text)
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def reply(self, text):
        if self.legacy:
            return self.event("agent_message", message=text)
        return self.item("AgentMessage", content=[{"type": "Text", "text": text}])

    def usage(self, usage=None, response_id=None):
        response_id = response_id or f"resp_{uuid.uuid4().hex}"
        return self.add("token_usage_record", thread_id=self.id, response_id=response_id, usage=usage or tokens(100))

    def total(self, total, last=None):
        return self.event("token_count", info={"total_token_usage": total, "last_token_usage": last or total})

    def tool(self, name, output="ok", **arguments):
        call = f"call_{uuid.uuid4().hex}"
        self.add("response_item", type="function_call", name=name, arguments=json.dumps(arguments), call_id=call)
        return self.add("response_item", type="function_call_output", call_id=call, output=output)

    def turn(self, prompt, reply="Done."):
        self.prompt(prompt).reply(reply)
        return self if self.legacy else self.usage()

    def mark(self):
        """This point, as the base of a fork or a rewind."""
        size = sum(len(line(record)) for record in self.records)
        return {"thread_id": self.rollout_id, "end_ordinal_exclusive": self.ordinal, "end_byte_offset": size}

    def fork(self):
        return Rollout(self.home, self.cwd, age=60, base=self.mark(), forked_from_id=self.id)

    def rewind(self, mark):
        return Rollout(self.home, self.cwd, self.id, age=60, base=mark)

    def subagent(self, **header):
        source = {"subagent": {"thread_spawn": {"parent_thread_id": self.id}}}
        return Rollout(self.home, self.cwd, source=source, **header)
