"""The one pass over a transcript that serves the index, the reader and deep search."""

from datetime import datetime

import msgspec

from ccr.model import Passage, Problem, Request, Step, Turn
from ccr.sources.base import Emit, StartOverError
from ccr.sources.claude import prompts
from ccr.sources.claude.facts import Facts
from ccr.sources.claude.graph import Content, Graph, Tail
from ccr.sources.claude.records import (
    FULL_RECORD,
    RECORD,
    Block,
    FullBlock,
    Message,
    Origin,
    Record,
    ToolInput,
)
from ccr.sources.claude.usage import Meter
from ccr.sources.common import Depth, latest, seconds, strings_in, usable_folder
from ccr.sources.jsonl import Records

_EDITING_TOOLS = frozenset(("Edit", "MultiEdit", "Write", "NotebookEdit"))
_NO_INPUT = ToolInput()


class Parser:
    def __init__(
        self,
        session_id: str,
        depth: Depth,
        emit: Emit | None = None,
        *,
        is_subagent: bool = False,
        keep_steps: bool = True,
        facts: Facts | None = None,
        tail: Tail | None = None,
        requests: dict[int, Request] | None = None,
    ) -> None:
        self.facts = facts or Facts()
        self.graph = Graph(keep_steps=keep_steps and depth != "index", tail=tail)
        self.problems: list[Problem] = []
        self._session_id = session_id
        self._depth = depth
        self._emit = emit
        self._is_subagent = is_subagent
        self._is_continuing = tail is not None
        self._passages: list[Passage] = []
        self._summaries: list[tuple[str, str]] = []
        self._open_calls: dict[str, Step] = {}
        self._compaction: Step | None = None
        self._unnamed_records = 0
        self._meter = None if requests is None else Meter(session_id, self.facts, requests)
        self._response_times: list[datetime | None] = []

    def parse(self, path: str, offset: int = 0) -> int:
        """Read from an offset, and return the offset of the first line that is not complete yet."""
        with open(path, "rb") as stream:
            stream.seek(offset)
            self._unnamed_records = offset
            records = Records(stream, path, FULL_RECORD if self._depth == "full" else RECORD)
            for batch in records:
                self._feed(batch)
                self._touch(latest(self._response_times))
                self._response_times.clear()
                if self._emit:
                    self._emit(self._passages)
                self._passages = []
        self.problems += records.problems
        return records.offset

    def choose_summary(self) -> None:
        """A summary is this session's title only if the record that it describes is in this file."""
        for leaf, summary in self._summaries:
            if leaf in self.graph.by_uuid:
                self.facts.summary = summary
            elif self._is_continuing:
                raise StartOverError
            else:
                self.graph.missing.append(leaf)

    def _feed(self, batch: list[Record]) -> None:
        facts, seen, add, meter = self.facts, self.graph.by_uuid, self.graph.add, self._meter
        for record in batch:
            kind, uuid, message = record.type, record.uuid, record.message
            facts.kinds.add(kind)
            if not uuid:
                if kind not in ("user", "assistant", "system", "attachment"):
                    self._note(record)
                    continue
                self._unnamed_records += 1
                uuid = f"{self._session_id} {self._unnamed_records}"
            if kind == "assistant" and message and meter:
                meter.count(record, message, uuid)
            if uuid in seen:
                continue
            if record.is_sidechain and not self._is_subagent:
                self._inline_subagent(record)
                continue

            parent = record.parent_uuid
            content: Content = None
            can_end = True
            if kind == "assistant":
                content = self._response(record, message) if message else None
                parent = parent or ""
            elif kind == "user" and message:
                blocks = message.content
                if isinstance(blocks, list) and self._take_results(blocks):
                    can_end, parent = False, parent or ""
                else:
                    content = self._user_message(record, blocks)
            elif kind == "attachment":
                queued = record.attachment
                if queued and queued.type == "queued_command" and queued.command_mode == "prompt":
                    content = self._typed(record, queued.prompt, queued.origin)
            elif kind == "system":
                content = self._system(record)
                # A compaction starts a new root, but the conversation goes on.
                parent = parent or record.logical_parent_uuid or ""
            else:
                can_end, parent = False, parent or ""
            add(uuid, parent, content, can_end)

            if not facts.first_cwd:
                facts.first_cwd = usable_folder(record.cwd)
            if record.cwd:
                facts.cwds[record.cwd] = facts.cwds.pop(record.cwd, None)
            if facts.started_at is None:
                facts.started_at = seconds(record.timestamp)
            if record.git_branch:
                facts.branch = record.git_branch
            if record.forked_from:
                facts.forked_from = record.forked_from.session_id

    def _note(self, record: Record) -> None:
        """A record outside the tree. Most are repeated, and the last one counts."""
        facts = self.facts
        match record.type:
            case "last-prompt":
                self.graph.hint(record.leaf_uuid, bool(record.explicit))
            case "custom-title" if record.custom_title is not None:
                facts.custom_title = record.custom_title
            case "ai-title" if record.ai_title:
                facts.ai_title = record.ai_title
            case "summary" if record.summary and record.leaf_uuid:
                self._summaries.append((record.leaf_uuid, record.summary))
            case "relocated" if usable_folder(record.relocated_cwd):
                facts.relocated_cwd = usable_folder(record.relocated_cwd)
            case "worktree-state" if (state := record.worktree_session) and state.worktree_path:
                facts.worktrees[state.worktree_path] = usable_folder(state.original_cwd)
            case "pr-link" if record.pr_number is not None:
                facts.pull_requests[record.pr_number] = None

    def _touch(self, moment: datetime | None) -> float | None:
        time = seconds(moment)
        if time and time > (self.facts.last_message_at or 0):
            self.facts.last_message_at = time
        return time

    def _response(self, record: Record, message: Message) -> list[Step]:
        self._response_times.append(record.timestamp)
        if message.model and message.model != "<synthetic>":
            self.facts.models[message.model] = None
        steps: list[Step] = []
        blocks = message.content
        for block in [Block("text", blocks)] if isinstance(blocks, str) else blocks:
            if block.type == "tool_use":
                self._call(block, steps)
            elif block.type == "text":
                if block.text and not block.text.isspace():
                    self._passages.append(("assistant", block.text))
                    steps.append(Step("reply", block.text))
            elif isinstance(block, FullBlock) and block.thinking:
                self._passages.append(("thinking", block.thinking))
                steps.append(Step("thinking", block.thinking))
        return steps

    def _call(self, block: Block, steps: list[Step]) -> None:
        arguments = ""
        given = block.input or _NO_INPUT
        if isinstance(block, FullBlock):
            arguments = msgspec.json.format(msgspec.json.encode(block.input)).decode()
            self._passages.append(("output", strings_in(block.input)))
            given = msgspec.convert(block.input, ToolInput) if isinstance(block.input, dict) else _NO_INPUT
        command, path = given.command, given.file_path or given.notebook_path or given.path
        if command and isinstance(command, str):
            self._passages.append(("command", command))
        if path and isinstance(path, str):
            self._passages.append(("path", path))
            if block.name in _EDITING_TOOLS:
                self.facts.unanswered_edits[block.id or path] = path
        if self._depth != "index":
            targets = (command, given.pattern, path, given.url, given.query, given.description, given.skill)
            target = next((value for value in (*targets, given.subject) if value and isinstance(value, str)), "")
            step = self._open_calls[block.id] = Step("tool", target, block.name, arguments)
            steps.append(step)

    def _take_results(self, blocks: list[Block]) -> bool:
        """Match tool results to their calls. False if the message holds none."""
        found = False
        for block in blocks:
            if block.type != "tool_result":
                continue
            found = True
            path = self.facts.unanswered_edits.pop(block.tool_use_id, None)
            if path and not block.is_error:
                self.facts.edited.add(path)
            if self._depth == "index":
                continue
            output = prompts.tool_output(block.content) if isinstance(block, FullBlock) else ""
            if output:
                self._passages.append(("output", output))
            if step := self._open_calls.pop(block.tool_use_id, None):
                step.failed, step.output = bool(block.is_error), output
        return found

    def _user_message(self, record: Record, content: str | list[Block]) -> Content:
        if record.is_compact_summary:
            if self._compaction:
                self._compaction.text = prompts.typed_text(content)
            return None
        if self._depth == "full" and isinstance(content, str) and content.startswith("<bash-stdout>"):
            self._passages.append(("output", prompts.shell_output(content)))
        return None if record.is_meta else self._typed(record, content, record.origin)

    def _typed(self, record: Record, content: str | list[Block], origin: Origin | None) -> Content:
        prompt, command = prompts.classify(prompts.typed_text(content), origin)
        if prompt:
            if not (record.entrypoint or "").startswith("sdk"):
                self.facts.interactive = True
            self._passages.append(("user", prompt))
            return Turn(prompt, self._touch(record.timestamp))
        return self._command(command) if command else None

    def _command(self, command: str) -> Content:
        self.facts.first_command = self.facts.first_command or command.partition(" ")[0]
        if command.startswith("!"):
            self._passages.append(("command", command[1:]))
        return None if self._depth == "index" else [Step("command", command)]

    def _system(self, record: Record) -> Content:
        if record.subtype == "compact_boundary" and self._depth != "index":
            self._compaction = Step("compaction", "")
            return [self._compaction]
        if record.subtype == "local_command" and isinstance(record.content, str):
            command = prompts.slash_command(record.content)
            return self._command(command) if command else None
        return None

    def _inline_subagent(self, record: Record) -> None:
        """Old versions kept a subagent's records in the parent's file. Its edits count, but it has no turns."""
        if not record.message:
            return
        start = len(self._passages)
        blocks = record.message.content
        if record.type == "assistant":
            self._response(record, record.message)
        elif not (isinstance(blocks, list) and self._take_results(blocks)):
            self._passages.append(("user", prompts.typed_text(blocks)))
        said = self._passages[start:] if self._depth == "full" else []
        self._passages[start:] = [("subagent", text) for _, text in said]
