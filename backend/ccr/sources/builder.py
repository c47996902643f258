"""The one builder. A decoder calls a method for each event of a session, and this makes the turns, text and usage."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from ccr.model import Conversation, Edit, HiddenReason, Passage, Problem, Request, Role, Step, Subagent, Turn
from ccr.sources import titles, work
from ccr.sources.discovery import bad_file, digest
from ccr.sources.edits import PATCH, in_command, in_fields, in_patch, is_patch, text_in
from ccr.sources.work import Change, Node, Pending, PullRequest, Work
from ccr.sources.wrappers import unwrapped

Depth = Literal["row", "turns", "whole"]
"""What is wanted: a row and its searchable text; also each turn's steps; also thinking, and tools' input and output."""

ROOT = 0
"""The node that holds whatever came before the first prompt."""
CACHED_PART_UNKNOWN = "cached=unknown"
"""A request's mode in which no model has a price. Priced as fresh, such input could come to ten times what it cost."""
_ORDINARY_CONTEXT = 100_000
_PATH_FIELDS = ("file_path", "filePath", "notebook_path", "path")
_TARGET_FIELDS = ("url", "query", "task_name", "description", "skill", "subject")


class Facts(Struct):
    """What a session says about itself as a whole. A decoder sets those that it knows."""

    name: str | None = None
    """Given by the user."""
    title: str | None = None
    """Made up by the agent."""
    cwd: str = ""
    folders: tuple[str, ...] = ()
    """If `cwd` is not the only place to resume in: all of them, the best first."""
    repository: str | None = None
    branch: str | None = None
    started_at: float | None = None
    last_active: float | None = None
    size: int | None = None
    forked_from: str | None = None
    generation: int = 0
    """How many other sessions' records it seems to have copied. The lowest generation paid for a shared request."""
    hidden: HiddenReason | None = None
    expires_from: float | None = None
    is_understood: bool = True
    client: str | None = None
    """The program that last ran it, in the agent's own words."""
    first_command: str | None = None
    models: dict[str, None] = {}
    pull_requests: dict[int, None] = {}


class Tally(Struct):
    """What a subagent adds to its parent's row, as the parent's own records do."""

    requests: dict[str, Request] = {}
    work: Work = field(default_factory=Work)
    pending: dict[str, Pending] = {}
    """By call id."""
    has_results: bool = False
    problems: list[Problem] = []


class Draft(Struct):
    """All that the builder knows besides its passages. It can be saved, to carry on from later."""

    facts: Facts = field(default_factory=Facts)
    tally: Tally = field(default_factory=Tally)
    nodes: list[Node] = field(default_factory=lambda: [Node(-1, -1)])
    current: int = ROOT


class Saved(Struct):
    """What one scan leaves for the next."""

    log: bytes = b""
    """See `appending`."""
    subagents: dict[int, Tally] = {}
    """By version."""


class Builder:
    def __init__(
        self, depth: Depth = "row", take_deep: Callable[[Passage], None] | None = None, tally: Tally | None = None
    ) -> None:
        """`take_deep` gets the text that only a deep search covers, which is then not kept."""
        self.depth = depth
        self.earlier: tuple[Saved, list[Passage]] | None = None
        """The last scan's leavings and passages. Set it to have this scan leave some too."""
        self.saved = Saved()
        self.from_end = 0
        """If set, about how many bytes at the end of the transcript are wanted. A decoder may read it all."""
        self.wants_lines = False
        """Whether to take the fingerprints of edited lines, which only `blame` needs."""
        self._take_deep = take_deep
        self._keeps_steps = depth != "row" and take_deep is None
        self._is_subagent = False
        self._parents_node = work.IN_A_SUBAGENT
        self.start(Draft(tally=tally) if tally else Draft(), [])

    def start(self, draft: Draft, passages: list[Passage]) -> None:
        """Begin again, from nothing or from a saved point."""
        self.draft, self.facts, self.tally, self.passages = draft, draft.facts, draft.tally, passages
        self.subagent_tallies: list[Tally] = []
        self._subagents: list[Subagent] = []
        self._steps: dict[int, list[Step]] = {}
        self._images: dict[int, int] = {}
        self._calls: dict[str, tuple[int, Step]] = {}

    # What the user did

    def prompt(self, text: str, time: float | None = None) -> bool:
        """False if it was only a wrapper."""
        if not (text := unwrapped(text)):
            return False
        draft = self.draft
        draft.nodes.append(Node(draft.current, len(self.passages), time))
        draft.current = len(draft.nodes) - 1
        self._say("user", text)
        self.touch(time)
        return True

    def attached(self, images: int) -> None:
        """They came with the latest prompt."""
        if images:
            self._images[self.draft.current] = images

    def answer(self, text: str, question: str = "") -> None:
        """The user's own words within a turn: an answer to a question, or why they refused something."""
        if text := unwrapped(text):
            if question:
                self._say("assistant", question)
            self._say("user", text)
            self._add(Step("answer", text, question))

    def command(self, line: str) -> None:
        """A `/command` or `!command` that the agent ran itself, without the model."""
        name, _, arguments = line.partition(" ")
        self.facts.first_command = self.facts.first_command or name
        if line.startswith("!"):
            self._say("command", line[1:])
        elif arguments:
            self._say("user", line)
        self._add(Step("command", line))

    def undo(self, turns: int) -> None:
        """Take back the last few. They stay as a branch, like those that are left by setting `draft.current`."""
        while turns > 0 and self.draft.current != ROOT:
            self.draft.current, turns = self.draft.nodes[self.draft.current].parent, turns - 1

    def mark(self) -> tuple[int, int, int]:
        """How far the current turn has got, for `regenerate`."""
        node = self.draft.nodes[self.draft.current]
        return node.replies, node.last_reply, len(self._steps.get(self.draft.current, ()))

    def regenerate(self, mark: tuple[int, int, int]) -> None:
        """The current turn is answered anew from a mark, which makes a branch with the same prompt."""
        draft, old = self.draft, self.draft.current
        node = draft.nodes[old]
        draft.nodes.append(Node(node.parent, node.prompt, node.time, *mark[:2]))
        draft.current = len(draft.nodes) - 1
        self._steps[draft.current] = self._steps.get(old, [])[: mark[2]]

    # What the agent did

    def reply(self, text: str, time: float | None = None) -> None:
        if text and not text.isspace():
            node = self.draft.nodes[self.draft.current]
            node.replies, node.last_reply = node.replies + 1, len(self.passages)
            self._say("assistant", text)
            self._add(Step("reply", text))
            self.touch(time)
            node.replied_at, node.branch = self.facts.last_active or 0, self.facts.branch

    def thinking(self, text: str) -> None:
        if text and self.depth == "whole":
            self.deep("thinking", text)
            self._add(Step("thinking", text))

    def call(
        self,
        id: str,
        name: str,
        given: Any,
        *,
        command: str = "",
        paths: Sequence[str] = (),
        edits: bool | list[Edit] = False,
        cwd: str = "",
    ) -> None:
        """`given` is the tool's input. The command, paths or edits need naming only if it lacks the usual fields."""
        fields = given if isinstance(given, dict) else {}
        if not (command or paths):
            command = line if isinstance(line := fields.get("command"), str) else ""
            paths = [path] if (path := text_in(fields, _PATH_FIELDS)) else ()
        written: list[Edit] = []
        if edits or (command and ("<<" in command or PATCH in command)):
            written = self._edits_in(given, command, paths, edits, cwd or self.facts.cwd)
            if written and (edits or is_patch(command)):
                command, paths = "", list({edit.path: None for edit in written})
        if command:
            self._say("command", command)
        for path in paths:
            self._say("path", path)
        if written or (command and work.may_publish(command)):
            call = work.pending(*self._now(), self._changes(written), command)
            self.tally.pending[id or f" {len(self.tally.pending)}"] = call
        if self.depth == "row":
            return
        script = given.strip().partition("\n")[0] if isinstance(given, str) else ""
        target = command or text_in(fields, ("pattern",)) or ", ".join(paths) or text_in(fields, _TARGET_FIELDS)
        step = Step("tool", target or script, name, edits=tuple(edit for edit in written if edit.old or edit.new))
        if self.depth == "whole" and given:
            self.deep("output", strings_in(given))
            step.arguments = given if script else msgspec.json.format(msgspec.json.encode(given)).decode()
        self._calls[id] = self.draft.current, step
        self._add(step)

    def _edits_in(
        self, given: Any, command: str, paths: Sequence[str], edits: bool | list[Edit], cwd: str
    ) -> list[Edit]:
        if edits is True and paths:
            is_name_enough = self.depth == "row" and not self.wants_lines
            return [Edit(paths[0], "", "")] if is_name_enough else in_fields(given, paths[0])
        if edits is True or (not edits and is_patch(command)):
            return in_patch(command or strings_in(given), cwd)
        return edits or in_command(command, cwd)

    def _changes(self, edits: list[Edit]) -> list[Change]:
        node, time = self._now()
        if self.wants_lines:
            return list(work.changes(node, time, edits))
        return [Change(node, time, path) for path in {edit.path: None for edit in edits}]

    def went_well(self, id: str) -> bool:
        """In place of `result`, which is dearer. False if that has to be called all the same."""
        self.tally.has_results = True
        return self.depth == "row" and id not in self.tally.pending

    def needs_output(self, id: str) -> bool:
        """Whether `result` has any use for that call's output."""
        call = self.tally.pending.get(id)
        return self.depth == "whole" or bool(call and (call.subjects is not None or call.opens_pull_request))

    def overwrote(self, id: str, original: Callable[[], str]) -> None:
        """Before `result`: what the file held, should that call have written it whole."""
        for change in self.tally.pending[id].changes if self.wants_lines and id in self.tally.pending else ():
            if change.is_whole and (before := original()):
                change.replaced(before)
        for edit in self._calls[id][1].edits if id in self._calls else ():
            if edit.old is None:
                edit.old = original() or None

    def result(self, id: str, output: str = "", failed: bool = False) -> None:
        self.tally.has_results = True
        done = self.tally.pending.pop(id).done(output, failed) if id in self.tally.pending else None
        if done:
            self.tally.work.add(done)
        if self.depth != "row":
            node, step = self._calls.pop(id, (self.draft.current, Step("tool", "")))
            step.failed, step.commits = failed, tuple(done.commits) if done else ()
            if self.depth == "whole":
                step.output = output
                self.deep("output", output, node)

    def edited(self, id: str, edits: list[Edit]) -> None:
        """The agent's own report of what a call changed, in place of what its input suggests."""
        self.tally.pending.pop(id, None)
        self.tally.work.changes += self._changes(edits)

    def pull_request(self, url: str) -> None:
        if re.fullmatch(work.PULL_REQUEST, url) and all(one.url != url for one in self.tally.work.pull_requests):
            self.tally.work.pull_requests.append(PullRequest(*self._now(), url))

    def compaction(self, summary: str = "") -> None:
        """A second call in a row gives the first one's summary."""
        steps = self._steps.get(self.draft.current)
        if steps and steps[-1] == Step("compaction", ""):
            steps.pop()
        self._add(Step("compaction", summary))

    def usage(self, name: str, request: Request) -> None:
        """A response that this session paid for. Its `name` is the same in every copy of it."""
        keep_largest(self.tally.requests, name, request)

    def usage_in_all(self, name: str, total: Request, times: Sequence[float] = ()) -> None:
        """For an agent that records only sums. As one request, they would be priced as a huge context."""
        sums = [min(max(n, 0), 10**12) for n in (total.input, total.output, total.cache_read, total.cache_write)]
        times = times or [total.time] * min(1 + sum(sums) // _ORDINARY_CONTEXT, 10_000)
        for number, time in enumerate(times if any(sums) else ()):
            fresh, output, read, written = ((count + number) // len(times) for count in sums)
            self.usage(f"{name} {number}", Request(time, total.model, fresh, output, read, written, mode=total.mode))

    def subagent(self, path: str, version: int, decode: Callable[[Builder], None]) -> None:
        """A subagent with a transcript of its own. Its `facts.title` describes its job."""
        if self.from_end:
            return
        tally = self.earlier[0].subagents.get(version) if self.earlier else None
        if tally is None:
            child = self.aside(Tally())
            try:
                decode(child)
            except OSError as error:
                self.tally.problems.append(bad_file(path, error))
                return
            tally, turns = child.tally, [child.draft.nodes[number] for number in child.active()]
            job = child.facts.title or next(map(titles.from_prompt, child.prompts()), child.facts.name or "")
            self._subagents.append(Subagent(job, child.facts.started_at, sum(turn.replies for turn in turns)))
        self.saved.subagents[version] = tally
        self.subagent_tallies.append(tally)

    def aside(self, tally: Tally | None = None) -> Builder:
        """A builder for a subagent's events that lie among its parent's. They make no turns here."""
        child = Builder(
            "whole" if self._take_deep else "row", self._take_deep and self._take_from_subagent, tally or self.tally
        )
        child._is_subagent, child.wants_lines = True, self.wants_lines
        if tally is None:
            child._parents_node, child.facts.last_active = self._now()
        child.facts.cwd = self.facts.cwd
        return child

    def deep(self, role: Role, text: str, node: int | None = None) -> None:
        """Text that only a deep search covers."""
        if self._take_deep and text:
            self._take_deep(Passage(role, text, self.draft.current if node is None else node))

    def touch(self, time: float | None) -> None:
        """Something was said then."""
        facts = self.facts
        if time:
            facts.started_at = facts.started_at or time
            if time > (facts.last_active or 0):
                facts.last_active = time

    # What came of it

    @property
    def wants_deep(self) -> bool:
        return self._take_deep is not None

    def active(self) -> list[int]:
        """The nodes that a resume continues, from the root."""
        path = [self.draft.current]
        while path[-1] != ROOT:
            path.append(self.draft.nodes[path[-1]].parent)
        return path[::-1]

    def prompts(self) -> Iterator[str]:
        return (self.passages[self.draft.nodes[number].prompt].text for number in self.active()[1:])

    def digests(self, count: int) -> list[int]:
        """Of all that was said in each of the last few active turns."""
        said: dict[int, list[object]] = {
            number: [self.draft.nodes[number].time] for number in self.active()[1:][-count:]
        }
        for passage in self.passages:
            if passage.node in said:
                said[passage.node].append((passage.role, passage.text))
        return list(map(digest, said.values()))

    def conversation(self) -> Conversation:
        turns: list[Turn] = []
        for number, node in enumerate(self.draft.nodes[1:], 1):
            parent = None if node.parent == ROOT else turns[node.parent - 1]
            steps, images = self._steps.get(number, []), self._images.get(number, 0)
            turns.append(Turn(self.passages[node.prompt].text, node.time, steps, parent, images))
        subagents = sorted(self._subagents, key=lambda subagent: subagent.started_at or 0)
        return Conversation(turns, [turns[n - 1] for n in self.active()[1:]], self._steps.get(ROOT, []), subagents)

    def _now(self) -> tuple[int, float]:
        return self._parents_node if self._is_subagent else self.draft.current, self.facts.last_active or 0

    def _say(self, role: Role, text: str) -> None:
        self.passages.append(Passage(role, text, self.draft.current))
        if self._is_subagent:
            self.deep(role, text)

    def _add(self, step: Step) -> None:
        if self._keeps_steps:
            self._steps.setdefault(self.draft.current, []).append(step)

    def _take_from_subagent(self, passage: Passage) -> None:
        self.deep("subagent", passage.text)


def keep_largest(requests: dict[str, Request], name: str, request: Request) -> None:
    """A response's usage may be recorded several times as it grows."""
    known = requests.get(name)
    if known is None or known.output < request.output:
        requests[name] = request


def strings_in(value: Any) -> str:
    """All the text in a tool's input, a line for each string."""
    found: list[str] = []
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, dict | list):
            pending.extend(reversed(item.values() if isinstance(item, dict) else item))
    return "\n".join(found)
