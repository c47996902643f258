"""The one pass over a thread's rollouts that serves the index, the reader and deep search."""

from msgspec import Raw
from msgspec.structs import replace

from ccr.model import Passage, Problem, Request, Step, Turn
from ccr.sources.base import Emit, StartOverError, bad_file
from ccr.sources.codex import calls, prompts, usage
from ccr.sources.codex.layout import Rollout, Thread, open_rollout
from ccr.sources.codex.place import Facts, Node, Place
from ccr.sources.codex.records import FULL_RECORD, RECORD, FullItem, Item, Part, Payload, Record, Settings, Tokens
from ccr.sources.common import Depth, seconds, strings_in, usable_folder
from ccr.sources.jsonl import Records

_CALLS = frozenset(("function_call", "custom_tool_call", "local_shell_call", "web_search_call"))
_OUTPUTS = frozenset(("function_call_output", "custom_tool_call_output"))


class Parser:
    def __init__(
        self, thread: Thread, depth: Depth, emit: Emit | None = None, requests: dict[int, Request] | None = None
    ) -> None:
        self.facts = Facts()
        self.place = Place()
        self.root = self.node = Node(Turn(""))
        """`node` is the turn being read, and in the end the last one of the active path."""
        self.turns: list[Turn] = []
        self.requests = {} if requests is None else requests
        self.problems: list[Problem] = []
        self._thread = thread
        self._depth = depth
        self._emit = emit
        self._keeps_steps = emit is None and depth != "index"
        self._is_subagent = thread.own[0].parent is not None
        self._is_own = True
        self._passages: list[Passage] = []
        self._open_steps: dict[str, Step] = {}
        self._cuts: dict[tuple[str, int], tuple[Node, Place]] = {}

    def parse(self) -> int:
        """Read every rollout, each after its base. Returns the offset at which the current one ends."""
        thread = self._thread
        rollouts = _bases_first([*thread.inherited, *thread.own])
        for rollout in rollouts:
            self.node, place = self._cuts.get((rollout.base or "", rollout.base_ordinal)) or (self.root, Place())
            self.place = replace(place, has_header=False, total=place.total if rollout.base else Tokens())
            cuts = {other.base_ordinal for other in rollouts if other.base == rollout.id}
            offset = self._read(rollout, 0, sorted(cuts, reverse=True))
            if rollout is thread.current:
                end = self.node, self.place, offset
        self.node, self.place, offset = end
        return offset

    def carry_on(self, facts: Facts, place: Place, node: Node, offset: int) -> int:
        """Take up where an earlier pass stopped, at an offset in the current rollout."""
        self.facts, self.place, self.node = facts, place, node
        return self._read(self._thread.current, offset, [])

    def _read(self, rollout: Rollout, offset: int, cuts: list[int]) -> int:
        """`cuts` are the ordinals at which other rollouts branch off, the last first."""
        self._is_own = rollout.thread_id == self._thread.id
        path, records = rollout.file.path, None
        try:
            with open_rollout(path) as stream:
                stream.seek(offset)
                records = Records(stream, path, RECORD if self._depth == "index" else FULL_RECORD)
                for batch in records:
                    for record in batch:
                        while cuts and (record.ordinal or 0) >= cuts[-1]:
                            self._cuts[rollout.id, cuts.pop()] = self.node, replace(self.place)
                        if cuts or self._is_own:
                            self._feed(record)
                    if self._emit:
                        self._emit(self._passages)
                    self._passages = []
                    if not cuts and not self._is_own:
                        break
        except OSError as error:
            if rollout is self._thread.current and not (records and records.offset):
                raise
            self.problems.append(bad_file(path, error))
        self._cuts.update({(rollout.id, cut): (self.node, replace(self.place)) for cut in cuts})
        if records and self._is_own:
            self.problems += records.problems
        return records.offset if records else 0

    def _feed(self, record: Record) -> None:
        payload = record.payload
        if payload is None:
            self._bare(record)
            return
        is_copied = self.place.is_in_copy and not self.place.leaves_copy(record, payload, self._thread.id)
        # What a subagent was given is in its parent already, but its own totals build on the copied ones.
        if is_copied and self._is_subagent and not payload.info:
            return
        match record.type:
            case "response_item":
                self._response_item(payload)
            case "event_msg":
                self._event(record, payload)
            case "token_usage_record" if payload.usage:
                self.place.has_usage_records = True
                if payload.thread_id in (None, self._thread.id):
                    self._pay((payload.response_id, payload.turn_id), payload.usage, record, payload)
            case "turn_context":
                self._apply(payload)
                if payload.model:
                    self.facts.models[payload.model] = None
            case "session_meta":
                self._header(record, payload)
            case "compacted":
                self._add(Step("compaction", payload.message if isinstance(payload.message, str) else ""))

    def _header(self, record: Record, header: Payload) -> None:
        place, facts = self.place, self.facts
        if place.has_header:
            # An older fork copies its parent's lines, header and all.
            if header.id != self._thread.id and self._is_own and place.copy_end is None:
                place.copied_at = max(seconds(record.timestamp) or 0.0, facts.started_at or 0.0)
                facts.forked_from = facts.forked_from or header.id
            return
        place.has_header = True
        self._apply(header)
        if not self._is_own:
            return
        place.copy_end = header.subagent_history_start_ordinal
        facts.branch = header.git.branch if header.git else facts.branch
        facts.forked_from = facts.forked_from or header.forked_from_id
        if facts.started_at is None:
            facts.started_at = seconds(record.timestamp)
            facts.is_headless = header.source in ("exec", "mcp")
            facts.task = header.agent_path or header.agent_nickname

    def _bare(self, record: Record) -> None:
        if record.type == "message" and record.role == "assistant":
            self._reply(prompts.joined(record.content), record)
        elif record.type == "message" and record.role == "user":
            self._older_prompt(record.content or [], record)
        elif record.type:
            self._response_item(record)
        elif record.id:
            self._header(record, record)

    def _apply(self, settings: Settings) -> None:
        place = self.place
        place.model = settings.model or place.model
        place.tier = settings.service_tier or place.tier
        place.cwd = usable_folder(settings.cwd) or place.cwd

    def _event(self, record: Record, event: Payload) -> None:
        place = self.place
        match event.type:
            case "item_completed" if event.item:
                self._item(record, event.item)
            case "token_count" if event.info:
                if not place.has_usage_records and (spent := usage.spent_since(place.total, event.info)):
                    self._pay((str(record.timestamp), str(event.info.total_token_usage)), spent, record, event)
                place.total = event.info.total_token_usage or place.total
            case "thread_settings_applied" if event.thread_settings:
                place.tier = None
                self._apply(event.thread_settings)
            case "user_message" if isinstance(event.message, str) and event.kind in (None, "plain"):
                self._older_prompt([Part("text" if event.message else "image", event.message)], record)
            case "agent_message" if isinstance(event.message, str):
                self._reply(event.message, record)
            case "patch_apply_end":
                self._patched(event.call_id or "", calls.changed_files(event.changes, place.cwd), bool(event.success))
            case "thread_rolled_back":
                for _ in range(min(event.num_turns, self.node.prompts)):
                    if self.node.parent is None:
                        raise StartOverError
                    self.node = self.node.parent

    def _item(self, record: Record, item: Item) -> None:
        match item.type:
            case "UserMessage":
                self._prompt(prompts.typed_text(item.content), record)
            case "AgentMessage" | "Plan":
                self._reply(item.text or prompts.joined(item.content), record)
            case "FileChange":
                self._patched(item.id, calls.changed_files(item.changes, self.place.cwd), item.status == "completed")
            case "CommandExecution" if item.id in self.facts.open_commands:
                self.facts.open_commands.remove(item.id)
            case "CommandExecution":
                # No call announced it: the user ran it with `!`, or a script that the model wrote did.
                command = calls.command_text(item.command)
                self._passages.append(("command", command))
                step = Step("command", f"!{command}") if item.source == "user_shell" else Step("tool", command, "shell")
                self._add(step)
                output = item.aggregated_output if isinstance(item, FullItem) else None
                self._result(step, output or "", item.status == "failed")

    def _response_item(self, item: Payload) -> None:
        """Messages are taken from the events instead, which have none of the injected text."""
        if item.type in _CALLS:
            self._call(item)
        elif item.type in _OUTPUTS:
            self._output(item)
        elif self._depth == "full" and isinstance(item.summary, list) and (thought := prompts.joined(item.summary)):
            self._passages.append(("thinking", thought))
            self._add(Step("thinking", thought))

    def _call(self, item: Payload) -> None:
        call, call_id = calls.describe(item, self.place.cwd), item.call_id or ""
        self._passages += [("path", path) for path in call.paths]
        if call.is_patch:
            self.facts.open_patches[call_id] = call.paths
        elif call.command:
            self._passages.append(("command", call.command))
            self.facts.open_commands = [*self.facts.open_commands[-50:], call_id]
        if self._depth != "index":
            name = "apply_patch" if call.is_patch else item.name or item.type.removesuffix("_call")
            step = self._open_steps[call_id] = Step("tool", call.target, name)
            self._add(step)
            if self._depth == "full":
                step.arguments = call.arguments
                self._passages.append(("output", strings_in(call.given)))

    def _output(self, item: Payload) -> None:
        patched = self.facts.open_patches.pop(item.call_id or "", None)
        if isinstance(item.output, Raw):
            if patched and calls.PATCH_APPLIED.encode() in bytes(item.output):
                self.facts.edited.update(patched)
        else:
            self._result(self._open_steps.pop(item.call_id or "", None), *calls.outcome(item.output))

    def _result(self, step: Step | None, output: str, failed: bool) -> None:
        output = output if self._depth == "full" else ""
        if output:
            self._passages.append(("output", output))
        if step:
            step.output, step.failed = output, failed

    def _patched(self, call_id: str, paths: list[str], is_applied: bool) -> None:
        if self.facts.open_patches.pop(call_id, None) is None:
            self._passages += [("path", path) for path in paths]
            self._add(Step("tool", ", ".join(paths), "apply_patch", failed=not is_applied))
        if is_applied:
            self.facts.edited.update(paths)

    def _older_prompt(self, parts: list[Part], record: Record) -> None:
        for part in parts:
            self.place.cwd = usable_folder(prompts.folder_named_in(part.text)) or self.place.cwd
        self._prompt(prompts.typed_text([part for part in parts if not prompts.is_injected(part.text)]), record)

    def _prompt(self, text: str, record: Record) -> None:
        if text:
            self._passages.append(("user", text))
            self.node = self.node.child(text, self._touch(record))
            if self._keeps_steps:
                self.turns.append(self.node.turn)

    def _reply(self, text: str, record: Record) -> None:
        if text and not text.isspace():
            self._touch(record)
            self._passages.append(("assistant", text))
            self.node.reply = text
            self.node.messages += 1
            self._add(Step("reply", text))

    def _add(self, step: Step) -> None:
        if self._keeps_steps:
            self.node.turn.steps.append(step)

    def _touch(self, record: Record) -> float | None:
        time = seconds(record.timestamp)
        if time and time > (self.facts.last_message_at or 0):
            self.facts.last_message_at = time
        return time

    def _pay(self, names: tuple[str | None, ...], tokens: Tokens, record: Record, payload: Payload) -> None:
        place = self.place
        if self._is_own and not place.is_in_copy and (tokens.input_tokens or tokens.output_tokens):
            time, model = seconds(record.timestamp) or 0.0, payload.model or place.model
            request = usage.request((self._thread.id, *names), tokens, time, model, payload.service_tier or place.tier)
            self.requests[request.key] = request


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
