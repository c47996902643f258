"""From a session's files to its row, reading only what was appended when that is possible."""

import msgspec
from msgspec import Struct
from msgspec.json import Decoder

from ccr import paths
from ccr.model import Details, HiddenReason, Problem, Request, Session
from ccr.sources import jsonl
from ccr.sources.base import Emit, File, Progress, Scan, StartOverError, Unit, bad_file
from ccr.sources.claude.facts import Facts
from ccr.sources.claude.graph import Tail
from ccr.sources.claude.layout import Parts
from ccr.sources.claude.parser import Parser
from ccr.sources.claude.records import TitleSidecar
from ccr.sources.common import choose_title, date_undated, models_used, repository_of, usable_folder

_KNOWN_KINDS = frozenset(
    ("user", "assistant", "system", "attachment", "summary", "custom-title", "ai-title", "agent-name", "last-prompt")
) | {"file-history-snapshot", "mode", "permission-mode", "cost-state"}


class _Subagent(Struct, array_like=True):
    cursor: jsonl.Cursor
    edited: set[str]


class _State(Struct, array_like=True):
    cursor: jsonl.Cursor
    facts: Facts
    tail: Tail
    subagents: dict[str, _Subagent]


def scan(unit: Unit, progress: Progress | None, emit: Emit) -> Scan:
    transcript = unit.files[0]
    state = msgspec.msgpack.decode(progress.state, type=_State) if progress else None
    requests = {request.key: request for request in progress.requests} if progress else {}
    problems = list(progress.problems) if progress else []

    if state:
        parser = Parser(unit.id, "index", emit, facts=state.facts, tail=state.tail, requests=requests)
    else:
        parser = Parser(unit.id, "index", emit, requests=requests)
    offset = parser.parse(transcript.path, jsonl.appended_from(transcript, state.cursor) if state else 0)
    leaf = parser.graph.finish()
    parser.choose_summary()
    facts, tail = parser.facts, parser.graph.tail(leaf)
    problems += parser.problems
    subagents = _scan_subagents(unit, state.subagents if state else {}, requests, problems)

    edited = _edits(facts).union(*(subagent.edited for subagent in subagents.values()))
    result = Scan(
        _summarise(unit, facts, tail, requests, problems),
        Details(tail.first_prompt, tail.prompt or None, tail.reply, tuple(sorted(edited))),
        list(requests.values()),
        problems,
        generation=len(facts.copied_from),
    )
    result.session.is_understood = offset >= transcript.size and (not offset or bool(facts.kinds & _KNOWN_KINDS))
    had_undated = date_undated(result.requests, result.session.last_active)
    if tail.uuids and not had_undated and sum(file.size for file in unit.files) >= jsonl.WORTH_CONTINUING:
        result.state = msgspec.msgpack.encode(_State(jsonl.cursor_at(transcript, offset), facts, tail, subagents))
    return result


def _edits(facts: Facts) -> set[str]:
    return facts.edited.union(facts.unanswered_edits.values())


def _scan_subagents(
    unit: Unit, known: dict[str, _Subagent], requests: dict[int, Request], problems: list[Problem]
) -> dict[str, _Subagent]:
    """Add the subagents' usage to `requests`. One that grew is read again whole, which counts nothing twice."""
    files: list[File] = unit.extra.subagents
    if not known.keys() <= {file.path for file in files}:
        raise StartOverError
    scanned = {}
    for file in files:
        if before := known.get(file.path):
            if before.cursor.file == file:
                scanned[file.path] = before
                continue
            jsonl.appended_from(file, before.cursor)
        problems[:] = [problem for problem in problems if problem.path != file.path]
        parser = Parser(unit.id, "index", is_subagent=True, requests=requests)
        try:
            scanned[file.path] = _Subagent(jsonl.cursor_at(file, parser.parse(file.path)), _edits(parser.facts))
        except OSError as error:
            problems.append(bad_file(file.path, error))
        problems += parser.problems
    return scanned


def _summarise(unit: Unit, facts: Facts, tail: Tail, requests: dict[int, Request], problems: list[Problem]) -> Session:
    transcript = unit.files[0]
    parts: Parts = unit.extra
    modified = transcript.mtime_ns / 1e9
    cwd = facts.relocated_cwd or facts.first_cwd
    name = facts.custom_title
    if name is None and parts.title_sidecar:
        sidecar = jsonl.read_json(parts.title_sidecar, Decoder(TitleSidecar))
        name = sidecar.custom_title if sidecar else None
    hidden: HiddenReason | None = "empty" if not tail.prompts else None if facts.interactive else "headless"
    last_active = facts.last_message_at or facts.started_at or modified
    entered_from = (origin for worktree, origin in facts.worktrees.items() if paths.is_within(cwd, worktree))
    return Session(
        id=unit.id,
        agent="claude",
        origin="cli",
        title=choose_title(
            name,
            facts.ai_title,
            facts.summary,
            first_prompt=tail.first_prompt,
            command=facts.first_command,
            cwd=cwd,
            id=unit.id,
        ),
        cwd=cwd,
        path=transcript.path,
        started_at=min(facts.started_at or last_active, last_active),
        last_active=last_active,
        branch=None if facts.branch == "HEAD" else facts.branch,
        prompts=tail.prompts,
        messages=tail.messages,
        size=transcript.size,
        models=models_used(facts.models, requests.values()),
        forked_from=facts.forked_from,
        hidden=hidden,
        repository=next(entered_from, None) or repository_of(cwd),
        pull_requests=tuple(facts.pull_requests),
        expires_from=modified,
        skipped_lines=sum(problem.path == transcript.path for problem in problems),
        later_cwds=tuple(other for other in reversed(facts.cwds) if other != cwd and usable_folder(other)),
    )
