"""From a Codex thread's rollouts to events."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct, field
from msgspec.structs import replace

from ccr.sources.appending import Log
from ccr.sources.builder import ROOT, Builder
from ccr.sources.codex import calls, prompts, usage
from ccr.sources.codex.context import Context
from ccr.sources.codex.layout import COMPRESSED, Rollout, Thread, files_of, open_rollout
from ccr.sources.codex.records import RECORD, Item, Part, Payload, Record, Tokens, value_of
from ccr.sources.discovery import bad_file, digest
from ccr.sources.jsonl import Records
from ccr.sources.times import seconds

_CALLS = frozenset(("function_call", "custom_tool_call", "local_shell_call", "web_search_call"))
_OUTPUTS = frozenset(("function_call_output", "custom_tool_call_output"))
_REMEMBERED_CALLS = 50


def decode(thread: Thread, out: Builder) -> None:
    _decode_thread(thread, out)
    facts = out.facts
    facts.name = thread.name
    if thread.cwd and thread.cwd != facts.cwd:
        facts.cwd, facts.folders = thread.cwd, tuple(filter(None, (thread.cwd, facts.cwd)))
    facts.size = sum(rollout.file.size for rollout in thread.own)
    facts.hidden = "subagent" if thread.is_subagent else "archived" if thread.current.is_archived else facts.hidden
    for subagent in thread.subagents:
        out.subagent(subagent.current.file.path, digest(files_of(subagent)), partial(_decode_thread, subagent))


def _decode_thread(thread: Thread, out: Builder) -> None:
    rollouts, current = _bases_first([*thread.inherited, *thread.own]), thread.current
    # Only the last file that is read can be taken up where it ended.
    is_log = rollouts[-1] is current and not current.file.path.endswith(COMPRESSED)
    log = Log(current.file.path, out, digest([file for file in files_of(thread) if file is not current.file]))
    if reader := log.resume(_Reader) if is_log else None:
        for batch in log.records(RECORD):
            reader.feed(out, batch)
    else:
        reader = _Reader(thread.id, thread.is_subagent)
        _read_all(thread, rollouts, reader, log if is_log else None, out)
    if is_log and all(problem.kind != "bad_file" for problem in out.tally.problems):
        log.save(reader)
    reader.tell_unannounced(out)
    out.facts.cwd = reader.context.cwd
    out.facts.is_understood = (reader.context.has_header or not current.file.size) and not log.is_torn


def _read_all(thread: Thread, rollouts: list[Rollout], reader: _Reader, log: Log | None, out: Builder) -> None:
    """Each rollout starts from the point at which it leaves its base."""
    points: dict[tuple[str | None, int], tuple[int, Context]] = {}
    for rollout in rollouts:
        out.draft.current, context = points.get((rollout.base, rollout.base_ordinal)) or (ROOT, Context())
        reader.context = replace(context, has_header=False, total=context.total if rollout.base else Tokens())
        reader.is_own = rollout.thread_id == thread.id
        cuts = sorted({other.base_ordinal for other in rollouts if other.base == rollout.id}, reverse=True)
        is_current = rollout is thread.current
        for batch in log.records(RECORD) if log and is_current else _batches(rollout, is_current, reader.is_own, out):
            for record in batch:
                while cuts and (record.ordinal or 0) >= cuts[-1]:
                    points[rollout.id, cuts.pop()] = out.draft.current, replace(reader.context)
                if cuts or reader.is_own:
                    reader.feed(out, [record])
            if not (cuts or reader.is_own):
                break
        points.update({(rollout.id, cut): (out.draft.current, replace(reader.context)) for cut in cuts})
        if is_current:
            end = out.draft.current, reader.context
    out.draft.current, reader.context = end


def _batches(rollout: Rollout, is_needed: bool, is_own: bool, out: Builder) -> Iterator[list[Record]]:
    path, records = rollout.file.path, None
    try:
        with open_rollout(path) as stream:
            records = Records(stream, path, RECORD)
            yield from records
    except OSError as error:
        if is_needed and not (records and records.offset):
            raise
        out.tally.problems.append(bad_file(path, error))
    if records and is_own:
        out.tally.problems += records.problems


def _bases_first(rollouts: list[Rollout]) -> list[Rollout]:
    waiting = {rollout.id: rollout for rollout in rollouts}
    ordered: list[Rollout] = []
    for rollout in rollouts:
        chain = []
        link = waiting.pop(rollout.id, None)
        while link:
            chain.append(link)
            link = waiting.pop(link.base or "", None)
        ordered += reversed(chain)
    return ordered


class _Reader(Struct):
    thread_id: str
    is_subagent: bool
    is_own: bool = True
    context: Context = field(default_factory=Context)
    recent_calls: list[str] = []
    """Calls that an item or an event will repeat."""
    questions: dict[str, dict[str, str]] = {}
    """By call id, then by the question's own."""
    has_events: bool = False
    """Whether messages come as events, which have none of the injected text. Until then, the model's items serve."""
    unannounced: list[tuple[str, float | None]] = []
    """Prompts that have come only as such items so far."""
    last_said: tuple[str, str, bool] = ("", "", False)
    """The kind of record and the text, since some versions write a message in two kinds."""
    goal: str = ""

    def feed(self, out: Builder, batch: list[Record]) -> None:
        for record in batch:
            payload, context = record.payload, self.context
            if payload is None:
                # Codex 0.29 wrote no envelope.
                if record.type:
                    self._response_item(out, record, record)
                elif record.id:
                    self._header(out, record, record)
                continue
            is_copied = context.is_in_copy and not context.leaves_copy(record, payload, self.thread_id)
            # What a subagent was given is in its parent already, but its own totals build on the copied ones.
            if is_copied and self.is_subagent and not payload.info:
                continue
            match record.type:
                case "response_item":
                    self._response_item(out, record, payload)
                case "event_msg":
                    self._event(out, record, payload)
                case "token_usage_record" if payload.usage:
                    context.has_usage_records = True
                    if payload.thread_id in (None, self.thread_id):
                        self._pay(out, f"{payload.response_id} {payload.turn_id}", payload.usage, record, payload)
                case "turn_context":
                    context.apply(payload)
                    if payload.model:
                        out.facts.models[payload.model] = None
                case "session_meta":
                    self._header(out, record, payload)
                case "compacted":
                    out.compaction(payload.message if isinstance(payload.message, str) else "")

    def tell_unannounced(self, out: Builder) -> None:
        for text, time in self.unannounced:
            out.prompt(text, time)
        self.unannounced = []

    def _header(self, out: Builder, record: Record, header: Payload) -> None:
        context, facts = self.context, out.facts
        if context.has_header:
            # An older fork copies its parent's lines, header and all.
            if header.id != self.thread_id and self.is_own and context.copy_end is None:
                context.copied_at = max(seconds(record.timestamp) or 0.0, facts.started_at or 0.0)
                facts.forked_from = facts.forked_from or header.id
            return
        context.has_header = True
        context.apply(header)
        if not self.is_own:
            return
        context.copy_end = header.subagent_history_start_ordinal
        facts.branch = header.git.branch if header.git else facts.branch
        facts.forked_from = facts.forked_from or header.forked_from_id
        if facts.client is None:
            facts.client, facts.started_at = str(header.source), seconds(record.timestamp)
            facts.hidden = "headless" if header.source in ("exec", "mcp") else None
            facts.name = header.agent_path or header.agent_nickname

    def _event(self, out: Builder, record: Record, event: Payload) -> None:
        context = self.context
        match event.type:
            case "item_completed" if event.item:
                self._item(out, record, event.item)
            case "token_count" if event.info:
                if not context.has_usage_records and (spent := usage.spent_since(context.total, event.info)):
                    self._pay(out, f"{record.timestamp} {event.info.total_token_usage}", spent, record, event)
                context.total = event.info.total_token_usage or context.total
            case "thread_settings_applied" if event.thread_settings:
                context.tier = None
                context.apply(event.thread_settings)
            case "user_message" if isinstance(event.message, str) and event.kind in (None, "plain"):
                typed = self._typed([Part("text" if event.message else "image", event.message)])
                self._say(out, "user_message", typed, record, is_prompt=True)
                out.attached(len(event.images or ()) + len(event.local_images or ()))
            case "agent_message" if isinstance(event.message, str):
                self._say(out, "agent_message", event.message, record)
            case "thread_goal_updated" if event.goal and event.goal.objective != self.goal:
                self.goal = event.goal.objective
                self._say(out, "goal", self.goal, record, is_prompt=True)
            case "patch_apply_end":
                self._patched(out, event.call_id or "", event, bool(event.success))
            case "thread_rolled_back":
                out.undo(event.num_turns)

    def _item(self, out: Builder, record: Record, item: Item) -> None:
        match item.type:
            case "UserMessage":
                self._say(out, "UserMessage", prompts.typed_text(item.content), record, is_prompt=True)
                out.attached(sum("image" in part.type for part in item.content or ()))
            case "AgentMessage" | "Plan":
                self._say(out, "AgentMessage", item.text or prompts.joined(item.content), record)
            case "FileChange":
                self._patched(out, item.id, item, item.status == "completed")
            case "CommandExecution" if item.id not in self.recent_calls:
                # No call announced it: the user ran it with `!`, or a script that the model wrote did.
                command = calls.command_text(item.command)
                if item.source == "user_shell":
                    out.command(f"!{command}")
                else:
                    out.call(item.id, "shell", None, command=command)
                output = value_of(item.aggregated_output) if out.needs_output(item.id) else None
                out.result(item.id, output if isinstance(output, str) else "", item.status == "failed")

    def _say(self, out: Builder, kind: str, text: str, record: Record, is_prompt: bool = False) -> None:
        if kind != "message":
            self.has_events, self.unannounced = True, []
        said = text.removeprefix("/goal ")
        if (said, is_prompt) == self.last_said[1:] and kind != self.last_said[0]:
            self.last_said = ("", "", False)
            return
        self.last_said = kind, said, is_prompt
        (out.prompt if is_prompt else out.reply)(text, seconds(record.timestamp))

    def _typed(self, parts: list[Part]) -> str:
        """For the shapes in which Codex's own messages look like prompts."""
        for part in parts:
            self.context.cwd = self.context.cwd or prompts.folder_named_in(part.text)
        return prompts.typed_text([part for part in parts if not prompts.is_injected(part.text)])

    def _response_item(self, out: Builder, record: Record, item: Payload) -> None:
        if item.type in _CALLS:
            self.tell_unannounced(out)
            self._call(out, item)
        elif item.type in _OUTPUTS:
            self._output(out, item.call_id or "", item)
        elif item.type != "message":
            out.thinking(prompts.joined(item.summary) if isinstance(item.summary, list) else "")
        elif not self.has_events:
            parts = prompts.parts_of(item.content)
            if item.role == "user" and (typed := self._typed(parts)):
                self.unannounced.append((typed, seconds(record.timestamp)))
            elif item.role == "assistant":
                self.tell_unannounced(out)
                self._say(out, "message", prompts.joined(parts), record)

    def _call(self, out: Builder, item: Payload) -> None:
        call, id = calls.describe(item, self.context.cwd), item.call_id or ""
        self.recent_calls = [*self.recent_calls[-_REMEMBERED_CALLS:], id]
        name = "apply_patch" if call.patch else item.name or item.type.removesuffix("_call")
        out.call(id, name, call.given, command=call.command, edits=call.patch, cwd=call.cwd)
        if name == "request_user_input":
            self.questions[id] = calls.questions_in(call.given)

    def _output(self, out: Builder, id: str, item: Payload) -> None:
        is_patch = id in out.tally.pending and not out.tally.pending[id].is_command
        if id in out.tally.pending or out.depth != "row" or id in self.questions:
            text, failed = calls.outcome(value_of(item.output))
            out.result(id, text, calls.PATCH_APPLIED not in text if is_patch else failed)
            for question, answer in calls.answers_in(text, self.questions.pop(id)) if id in self.questions else ():
                out.answer(answer, question)

    def _patched(self, out: Builder, id: str, report: Payload | Item, is_applied: bool) -> None:
        edits = list(calls.reported(report.changes or {}, self.context.cwd))
        if id not in self.recent_calls:
            out.call(id, "apply_patch", None, edits=edits)
            out.result(id, failed=not is_applied)
        elif not is_applied or any(edit.old or edit.new for edit in edits):
            out.edited(id, edits if is_applied else [])

    def _pay(self, out: Builder, name: str, tokens: Tokens, record: Record, payload: Payload) -> None:
        context = self.context
        if self.is_own and not context.is_in_copy and (tokens.input_tokens or tokens.output_tokens):
            time, model = seconds(record.timestamp) or 0.0, payload.model or context.model
            # Some servers give every response the same id, so the name includes the counts.
            name = f"{self.thread_id} {name} {tokens.input_tokens} {tokens.cached_input_tokens} {tokens.output_tokens}"
            out.usage(name, usage.request(tokens, time, model, payload.service_tier or context.tier))
