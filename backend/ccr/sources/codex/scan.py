"""From a thread's rollouts to its row, reading only what was appended when that is possible."""

import msgspec
from msgspec import Struct

from ccr.model import Details, HiddenReason, Problem, Request, Session
from ccr.sources import jsonl
from ccr.sources.base import Emit, File, Progress, Scan, StartOverError, Unit, bad_file
from ccr.sources.codex.layout import COMPRESSED, Thread, inherited_files
from ccr.sources.codex.parser import Parser
from ccr.sources.codex.place import Facts, Node, Place
from ccr.sources.common import choose_title, date_undated, models_used, repository_of, usable_folder


class _Read(Struct, array_like=True):
    """How far one thread was read, the user's or a subagent's."""

    cursor: jsonl.Cursor
    earlier_files: list[File]
    facts: Facts
    place: Place
    end: Node


def scan(unit: Unit, progress: Progress | None, emit: Emit) -> Scan:
    thread: Thread = unit.extra
    before = msgspec.msgpack.decode(progress.state, type=dict[str, _Read]) if progress else {}
    requests = {request.key: request for request in progress.requests} if progress else {}
    problems = list(progress.problems) if progress else []
    if not before.keys() <= {one.id for one in (thread, *thread.subagents)}:
        raise StartOverError

    state = {thread.id: _read(thread, before.get(thread.id), emit, requests, problems)}
    for subagent in thread.subagents:
        try:
            state[subagent.id] = _read(subagent, before.get(subagent.id), None, requests, problems)
        except OSError as error:
            problems.append(bad_file(subagent.current.file.path, error))

    end = state[thread.id].end
    edited = {path for read in state.values() for path in read.facts.edited}
    result = Scan(
        _summarise(thread, state[thread.id], requests, problems),
        Details(end.first_prompt, end.turn.prompt or None, end.reply, tuple(sorted(edited))),
        list(requests.values()),
        problems,
    )
    had_undated = date_undated(result.requests, result.session.last_active)
    is_whole = not had_undated and all(problem.kind != "bad_file" for problem in problems)
    if is_whole and sum(file.size for file in unit.files) >= jsonl.WORTH_CONTINUING:
        result.state = msgspec.msgpack.encode(state)
    return result


def _read(
    thread: Thread, before: _Read | None, emit: Emit | None, requests: dict[int, Request], problems: list[Problem]
) -> _Read:
    file = thread.current.file
    earlier = [rollout.file for rollout in thread.own[:-1]] + inherited_files(thread)
    parser = Parser(thread, "index", emit, requests)
    if before is None:
        offset = parser.parse()
    elif before.earlier_files == earlier and before.cursor.file == file:
        return before
    elif before.earlier_files != earlier or file.path.endswith(COMPRESSED):
        raise StartOverError
    else:
        offset = parser.carry_on(before.facts, before.place, before.end, jsonl.appended_from(file, before.cursor))
    problems += parser.problems
    return _Read(jsonl.cursor_at(file, offset), earlier, parser.facts, parser.place, parser.node.detached())


def _summarise(thread: Thread, read: _Read, requests: dict[int, Request], problems: list[Problem]) -> Session:
    facts, end, file = read.facts, read.end, thread.current.file
    cwd = usable_folder(thread.cwd) or read.place.cwd
    hidden: HiddenReason | None = "empty" if not end.prompts else "headless" if facts.is_headless else None
    last_active = max(facts.last_message_at or 0, facts.started_at or 0) or file.mtime_ns / 1e9
    own_paths = {rollout.file.path for rollout in thread.own}
    return Session(
        id=thread.id,
        agent="codex",
        origin="cli",
        title=choose_title(thread.name, first_prompt=end.first_prompt, command=None, cwd=cwd, id=thread.id),
        cwd=cwd,
        path=file.path,
        started_at=facts.started_at or last_active,
        last_active=last_active,
        branch=facts.branch,
        prompts=end.prompts,
        messages=end.messages,
        size=sum(rollout.file.size for rollout in thread.own),
        models=models_used(facts.models, requests.values()),
        forked_from=facts.forked_from,
        hidden="archived" if thread.current.is_archived else hidden,
        repository=repository_of(cwd),
        skipped_lines=sum(problem.path in own_paths for problem in problems),
        later_cwds=tuple({read.place.cwd} - {cwd, ""}),
        is_understood=read.cursor.offset >= file.size and (read.place.has_header or not file.size),
    )
