"""From a Claude Code transcript to events."""

from contextlib import suppress
from functools import partial
from itertools import chain
from operator import attrgetter

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.sources.appending import Log
from ccr.sources.builder import ROOT, Builder, Draft
from ccr.sources.claude import layout, prompts, records
from ccr.sources.claude.queue import Queue
from ccr.sources.claude.records import RECORD, Block, Message, Origin, Record
from ccr.sources.claude.usage import Meter
from ccr.sources.claude.whereabouts import Whereabouts
from ccr.sources.discovery import Location, digest
from ccr.sources.jsonl import read_json
from ccr.sources.times import seconds
from ccr.sources.tree import Tree, parents_first
from ccr.sources.wrappers import element, without_element

_EDITING_TOOLS = frozenset(("Edit", "MultiEdit", "Write", "NotebookEdit"))
_CHANGING_TOOLS = _EDITING_TOOLS | {"Bash"}
_kind_of = attrgetter("type")
_IN_THE_TREE = frozenset(("user", "assistant", "system", "attachment"))
# All that a session can hold and still be known to be empty.
_BOOKKEEPING = frozenset(
    (
        *("summary", "custom-title", "ai-title", "agent-name", "last-prompt", "queue-operation", "progress"),
        *("file-history-snapshot", "mode", "permission-mode", "cost-state", "worktree-state", "relocated"),
    )
)


def decode(location: Location, out: Builder) -> None:
    parts: layout.Parts = location.extra
    _decode_file(location.id, location.path, out)
    out.facts.size = parts.transcript.size
    if out.facts.name is None and parts.title_sidecar:
        sidecar = read_json(parts.title_sidecar.path, Decoder(records.TitleSidecar))
        out.facts.name = sidecar.custom_title if sidecar else None
    for file in parts.subagents:
        out.subagent(file.path, digest(file), partial(_decode_subagent, location.id, file.path))
    for path in layout.saved_outputs(location.path) if out.wants_deep else ():
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as output:
            out.deep("output", output.read())


def _decode_subagent(session_id: str, path: str, out: Builder) -> None:
    _decode_file(session_id, path, out, is_subagent=True)
    meta = read_json(path.removesuffix(".jsonl") + ".meta.json", Decoder(records.SubagentMeta))
    out.facts.title = meta.description if meta else None


def _decode_file(session_id: str, path: str, out: Builder, is_subagent: bool = False) -> None:
    log = Log(path, out)
    reader = log.resume(_Reader) or _Reader(session_id, is_subagent)
    for batch in log.records(RECORD):
        reader.feed(out, batch)
    if reader.tree.is_out_of_order:
        out.start(Draft(), [])
        reader = _Reader(session_id, is_subagent)
        everything = list(chain.from_iterable(Log(path, out).records(RECORD)))
        reader.feed(out, list(parents_first(everything, lambda r: (r.uuid, r.parent_uuid or r.logical_parent_uuid))))
    else:
        log.save(reader)
    reader.finish(out)
    out.facts.is_understood &= not log.is_torn


class _Reader(Struct):
    session_id: str
    is_subagent: bool
    tree: Tree = field(default_factory=Tree)
    queue: Queue = field(default_factory=Queue)
    meter: Meter = field(default_factory=Meter)
    whereabouts: Whereabouts = field(default_factory=Whereabouts)
    leaf: str | None = None
    """From the last `last-prompt`, which names the branch that a resume takes."""
    stops_at_leaf: bool = False
    summaries: list[tuple[str, str]] = []
    copied_from: set[str] = set()
    """Other sessions' ids on responses that are not marked as copies. Old versions resumed into a new file."""
    named_session: str | None = None
    """By the latest message, which in a file that was copied under another name is not the file's."""
    prompts_by_entrypoint: dict[str, int] = {}
    kinds: set[str] = set()
    last_block: tuple[str | None, str | None, records.ResponseUsage | None] = (None, None, None)

    def feed(self, out: Builder, batch: list[Record]) -> None:
        tree, facts, whereabouts = self.tree, out.facts, self.whereabouts
        self.kinds.update(map(_kind_of, batch))
        for record in batch:
            kind, message = record.type, record.message
            if kind not in _IN_THE_TREE:
                if record.uuid and not tree.enter(out, record.uuid, record.parent_uuid or ""):
                    continue
                if kind != "progress":
                    self._note(out, record)
                elif record.data and isinstance(quoted := record.data.message, Record):
                    # Some versions keep a subagent's messages nowhere else.
                    quoted.timestamp = quoted.timestamp or record.timestamp
                    self._aside(out, quoted, record)
                continue
            if record.is_sidechain and not self.is_subagent:
                self._aside(out, record)
                continue
            if record.git_branch:
                facts.branch = record.git_branch
            if kind == "assistant" and message:
                if tree.enter(out, record.uuid or f" {len(tree.points)}", record.parent_uuid or ""):
                    self._response(out, record, message)
            elif kind == "user" and message:
                self._user_message(out, record, message.content)
            elif kind == "system":
                self._system(out, record)
            elif self._enter(out, record, record.parent_uuid) and (queued := record.attachment):
                is_prompt = (queued.type, queued.command_mode) == ("queued_command", "prompt")
                self._cut_in(out, record, queued.prompt if is_prompt else "", queued.origin)
            if record.cwd and record.cwd != whereabouts.latest:
                whereabouts.visit(record.cwd)
            if facts.started_at is None:
                facts.started_at = seconds(record.timestamp)
            if record.entrypoint:
                facts.client = record.entrypoint
            if record.forked_from:
                facts.forked_from = record.forked_from.session_id

    def finish(self, out: Builder) -> None:
        facts = out.facts
        self.tree.finish(out, self.leaf, self.stops_at_leaf)
        for text in self.queue.stranded_by(None):
            out.answer(text)
        self.whereabouts.tell(facts)
        # A summary often describes another session. It is this one's only if its record is in this file.
        own_summaries = (summary for leaf, summary in reversed(self.summaries) if leaf in self.tree.points)
        facts.title = facts.title or next(own_summaries, None)
        facts.generation = len(self.copied_from)
        facts.is_understood = self.kinds <= _BOOKKEEPING or not self.kinds.isdisjoint(_IN_THE_TREE)
        # `claude -p` is sdk-cli. Editors and host apps use the other SDKs as scripts do, but a script asks only once.
        counts = self.prompts_by_entrypoint.items()
        if counts and all(name == "sdk-cli" or (name.startswith("sdk") and count == 1) for name, count in counts):
            facts.hidden = "headless"

    def _enter(self, out: Builder, record: Record, parent: str | None, is_prompt: bool = False) -> bool:
        return self.tree.enter(out, record.uuid or f" {len(self.tree.points)}", parent, is_prompt)

    def _note(self, out: Builder, record: Record) -> None:
        """A record that is no message. Most are repeated, and the last one counts."""
        facts = out.facts
        if record.session_id not in (None, self.session_id, self.named_session):
            return
        match record.type:
            case "queue-operation" if record.operation:
                text = None if record.content is None else prompts.queued_text(record.content)
                if delivered := self.queue.take(record.operation, text, seconds(record.timestamp)):
                    self._prompt(out, *delivered, cuts_in=True)
            case "last-prompt":
                self.leaf, self.stops_at_leaf = record.leaf_uuid, bool(record.explicit)
            case "custom-title" if record.custom_title is not None:
                facts.name = record.custom_title
            case "ai-title" if record.ai_title:
                facts.title = record.ai_title
            case "summary" if record.summary and record.leaf_uuid:
                self.summaries.append((record.leaf_uuid, record.summary))
            case "relocated" if record.relocated_cwd:
                self.whereabouts.relocate(record.relocated_cwd)
            case "worktree-state" if (state := record.worktree_session) and state.worktree_path:
                self.whereabouts.worktrees[state.worktree_path] = (state.original_cwd or "").replace("\0", "")
            case "pr-link" if record.pr_number is not None:
                facts.pull_requests[record.pr_number] = None
                out.pull_request(record.pr_url or "")

    def _pay(
        self, out: Builder, record: Record, message: Message, time: float | None, carrier: Record | None = None
    ) -> None:
        """Unless it is a fork's copy. `carrier` is the record that quotes this one."""
        outer = carrier or record
        if record.request_session_id not in (None, "", self.session_id):
            if not outer.forked_from:
                out.facts.forked_from = record.request_session_id
        elif not outer.forked_from:
            if outer.session_id and outer.session_id != self.session_id:
                self.copied_from.add(outer.session_id)
            self.meter.count(out, record, message, time or 0.0)

    def _response(self, out: Builder, record: Record, message: Message) -> None:
        self.stops_at_leaf, self.named_session = False, record.session_id
        time = seconds(record.timestamp)
        # Each block of a response is a record, and most repeat what the one before said of it.
        uuid, id, usage = self.last_block
        if not id or message.id != id or record.parent_uuid != uuid or message.usage != usage:
            self._pay(out, record, message, time)
            if message.model != "<synthetic>":
                self.tree.response(out, message.id)
                if message.model:
                    out.facts.models[message.model] = None
        self.last_block = record.uuid, message.id, message.usage
        out.touch(time)
        _tell_blocks(out, message, record.cwd)

    def _user_message(self, out: Builder, record: Record, content: str | list[Block]) -> None:
        if content and isinstance(content, list) and (content[0].type == "tool_result" or _has_result(content)):
            if self._enter(out, record, record.parent_uuid or ""):
                self.meter.results += 1
                _tell_results(out, record, content)
                if len(content) > 1 and not record.is_meta:
                    self._cut_in(out, record, [block for block in content if block.type == "text"], record.origin)
            return
        text = "" if record.is_meta else prompts.typed_text(content)
        prompt, command = prompts.classify(text, record.origin)
        if not self._enter(out, record, record.parent_uuid, is_prompt=bool(prompt)):
            return
        self.stops_at_leaf, self.named_session = False, record.session_id
        if record.is_compact_summary:
            out.compaction(text)
        elif prompt:
            is_unanswered = out.draft.current not in self.tree.responses
            if not (is_unanswered and prompt in self.queue.shown):
                for stranded in self.queue.stranded_by(prompt):
                    out.answer(stranded)
                self._prompt(out, prompt, seconds(record.timestamp))
            if isinstance(content, list):
                out.attached(sum(block.type == "image" for block in content))
            entrypoint = "cli" if record.origin else record.entrypoint or "cli"
            self.prompts_by_entrypoint[entrypoint] = self.prompts_by_entrypoint.get(entrypoint, 0) + 1
        elif command:
            self.queue.arrived(command)
            out.command(command)
        elif isinstance(content, str) and content.startswith("<bash-stdout>"):
            out.deep("output", f"{element(content, 'bash-stdout')}\n{element(content, 'bash-stderr')}".strip())

    def _cut_in(self, out: Builder, record: Record, content: str | list[Block], origin: Origin | None) -> None:
        prompt, command = prompts.classify(prompts.typed_text(content), origin)
        if command:
            out.command(command)
        elif prompt and not self.queue.is_repeat(prompt):
            self._prompt(out, prompt, seconds(record.timestamp), cuts_in=True)

    def _prompt(self, out: Builder, text: str, time: float | None, cuts_in: bool = False) -> None:
        self.meter.prompts += 1
        self.tree.prompt(out, text, time, cuts_in)

    def _system(self, out: Builder, record: Record) -> None:
        # A compaction starts a new root, but the conversation goes on.
        if not self._enter(out, record, record.parent_uuid or self._compacted(record) or ""):
            return
        if record.subtype == "compact_boundary":
            out.compaction()
        elif record.subtype == "local_command" and isinstance(record.content, str):
            line = prompts.slash_command(record.content)
            if prompts.sets_goal(line):
                self._prompt(out, line, seconds(record.timestamp))
            elif line:
                out.command(line)

    def _compacted(self, record: Record) -> str | None:
        """The last record that a compaction took in. Its logical parent may hang on an early one that it kept."""
        kept = record.compact_metadata.preserved_segment if record.compact_metadata else None
        candidates = filter(None, (record.logical_parent_uuid, kept.head_uuid if kept else None))
        return max(candidates, key=lambda uuid: self.tree.points.get(uuid, (ROOT, 0))[0], default=None)

    def _aside(self, out: Builder, record: Record, carrier: Record | None = None) -> None:
        """A subagent's record in its parent's file."""
        if not (message := record.message):
            return
        blocks = message.content if isinstance(message.content, list) else []
        # Unless its text is wanted, only what it changes matters.
        if record.type == "assistant":
            self._pay(out, record, message, seconds(record.timestamp), carrier)
            if out.wants_deep or any(block.name in _CHANGING_TOOLS for block in blocks):
                _tell_blocks(out.aside(), message, (carrier or record).cwd)
        else:
            self.meter.results += 1
            if out.wants_deep or any(block.tool_use_id in out.tally.pending for block in blocks):
                aside = out.aside()
                aside.prompt(prompts.typed_text(message.content))
                _tell_results(aside, record, blocks)


def _has_result(blocks: list[Block]) -> bool:
    return any(block.type == "tool_result" for block in blocks)


def _tell_blocks(out: Builder, message: Message, cwd: str | None) -> None:
    for block in [Block("text", message.content)] if isinstance(message.content, str) else message.content:
        if block.type == "tool_use":
            out.call(block.id, block.name, block.input, edits=block.name in _EDITING_TOOLS, cwd=cwd or "")
        elif block.type == "text":
            out.reply(block.text)
        elif out.depth == "whole":
            out.thinking(records.text_of(block.thinking))


def _tell_results(out: Builder, record: Record, blocks: list[Block]) -> None:
    outcome = record.tool_use_result
    for block in blocks:
        if block.type == "tool_result" and (block.is_error or not out.went_well(block.tool_use_id)):
            if isinstance(outcome, records.Outcome) and outcome.original_file:
                out.overwrote(block.tool_use_id, partial(records.text_of, outcome.original_file))
            is_needed = block.is_error or out.needs_output(block.tool_use_id)
            output = without_element(records.text_of(block.content), "system-reminder") if is_needed else ""
            out.result(block.tool_use_id, output, bool(block.is_error))
            for answer, question in prompts.said_in(output) if block.is_error else ():
                out.answer(answer, question)
    if isinstance(outcome, records.Outcome) and outcome.answers:
        for question, answer in outcome.typed():
            out.answer(answer, question)
