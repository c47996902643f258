"""From a transcript's records to the builder's events."""

import re
from functools import partial
from pathlib import PurePosixPath

from ccr.model import Request
from ccr.sources.builder import Builder
from ccr.sources.discovery import Location, digest
from ccr.sources.gemini import parts
from ccr.sources.jsonl import read_lines
from ccr.sources.qwen.records import RECORD, Event, Record, Usage, is_filed_under
from ccr.sources.times import seconds
from ccr.sources.tree import Tree
from ccr.sources.wrappers import element

_TYPED = ("", "mid_turn_user_message", "realtime_message")
_ANSWERS = "User has provided the following answers:"


def decode(location: Location, out: Builder) -> None:
    reader = _Reader(out)
    reader.read(location.path)
    for file in location.extra:
        counts = not reader.has_telemetry
        version = digest((file, counts))
        out.subagent(file.path, version, partial(_decode_subagent, file.path, counts))
    # It resumes only where it is filed. That is above a worktree of its own, and `/cd` moves it.
    folders = (str(one) for cwd in reader.folders for one in (cwd, *PurePosixPath(cwd).parents))
    out.facts.cwd = next((one for one in folders if is_filed_under(location.path, one)), next(iter(reader.folders), ""))
    if location.path.rsplit("/", 2)[1] == "archive":
        out.facts.hidden = "archived"


def _decode_subagent(path: str, counts: bool, out: Builder) -> None:
    _Reader(out).read(path)
    if not counts:
        out.tally.requests.clear()


class _Reader:
    def __init__(self, out: Builder) -> None:
        self.out, self.tree = out, Tree()
        self.folders: dict[str, None] = {}
        self.has_telemetry = False
        """Telemetry repeats each reply's usage, and adds that of subagents, compaction and memory."""
        self._command = ""
        """A `/command` whose expansion is the next user record."""

    def read(self, path: str) -> None:
        out, is_known, is_empty = self.out, False, True
        for record in read_lines(path, RECORD, out.tally.problems):
            is_empty, is_known = False, is_known or record.type in ("user", "assistant", "system")
            if record.is_in_chain:
                self._take(record)
        out.facts.is_understood = is_known or is_empty

    def _take(self, record: Record) -> None:
        out, content = self.out, record.message.parts
        # A reply may come in several records with one id.
        if not self.tree.enter(out, record.uuid, record.parent_uuid) and record.type != "assistant":
            return
        if record.cwd:
            self.folders[record.cwd] = None
        out.facts.branch = record.git_branch or out.facts.branch
        if record.forked_from:
            out.facts.forked_from = record.forked_from.session_id or None
        if record.type == "system":
            self._system(record)
        elif record.type == "assistant":
            self._response(record)
        elif record.type == "tool_result":
            for part in parts.parts_of(content):
                if result := part.function_response:
                    self._result(result.id, result.name, parts.output([part]), record.tool_call_result.status)
        elif record.type == "user" and record.subtype in _TYPED and record.provenance == "real_user":
            text, self._command = self._command or record.system_payload.display_text or parts.typed(content), ""
            if not parts.shell_command(out, text):
                self.tree.prompt(out, text, seconds(record.timestamp))

    def _response(self, record: Record) -> None:
        out, content, self._command = self.out, parts.parts_of(record.message.parts), ""
        if record.model:
            out.facts.models[record.model] = None
        if record.usage_metadata and not self.has_telemetry:
            self._pay(record, record.model, record.usage_metadata)
        out.thinking("".join(part.text for part in content if part.thought))
        out.reply(parts.said(record.message.parts), seconds(record.timestamp))
        for call in filter(None, (part.function_call for part in content)):
            parts.call(out, call.id, call.name, call.args)
            out.touch(seconds(record.timestamp))

    def _result(self, id: str, name: str, output: str, status: str) -> None:
        self.out.result(id, output, failed=status in ("error", "cancelled"))
        if name == "ask_user_question" and output.startswith(_ANSWERS):
            _, *pairs = re.split(r"\n\*\*(.*?)\*\*: ", output)
            for question, answer in zip(pairs[::2], pairs[1::2], strict=True):
                self.out.answer(answer, question)

    def _system(self, record: Record) -> None:
        out, payload = self.out, record.system_payload
        if record.subtype == "custom_title":
            title = payload.custom_title
            out.facts.name, out.facts.title = (None, title) if payload.title_source == "auto" else (title, None)
        elif record.subtype == "chat_compression":
            summary = parts.said(payload.compressed_history[0].parts) if payload.compressed_history else ""
            out.compaction(element(summary, "state_snapshot") or summary)
        elif record.subtype == "slash_command" and payload.phase == "invocation" and payload.raw_command:
            self._command = payload.raw_command if payload.sent_to_model else ""
            if not payload.sent_to_model:
                out.command(payload.raw_command)
        elif (event := payload.ui_event) and event.name.endswith("api_response"):
            self.has_telemetry = True
            self._pay(record, event.model, event)

    def _pay(self, record: Record, model: str, used: Usage | Event) -> None:
        if not record.forked_from:
            # OpenAI's API counts thinking within the output, and Google's beside it.
            is_apart = used.total >= used.input + used.output + used.thoughts
            counts = max(used.input - used.cached, 0), used.output + used.thoughts * is_apart, used.cached, 0
            self.out.usage(record.uuid, Request(seconds(record.timestamp) or 0, model, *counts))
