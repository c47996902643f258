"""The sessions of `ccr demo`. Their words are in `stories/`, a file for each project."""

import os
import time
from collections.abc import Iterator
from importlib.resources import files
from random import Random

import msgspec.toml
from msgspec import Struct

from ccr.demo.context import Context
from ccr.sources.script import Call, Exchange, Response, Script, Written, inventor

_SECONDS_PER_TURN = 420
_FILLER = "(The demo's projects are invented, so their files have no real contents.)\n"


class _Turn(Struct, forbid_unknown_fields=True):
    prompt: str
    reply: str = ""
    work: list[str] = []
    """Each is `read PATH`, `edit PATH`, `run COMMAND => OUTPUT` or `delegate JOB => REPORT`."""
    summary: str = ""
    is_rewound: bool = False


class _Story(Struct, forbid_unknown_fields=True):
    turns: list[_Turn] = []
    title: str = ""
    name: str = ""
    minutes_ago: int = 0
    hours_ago: int = 0
    days_ago: int = 0
    branch: str = "main"
    worktree: str = ""
    agent: str = "claude"
    model: int = 0
    pull_request: int = 0
    is_running: bool = False
    is_headless: bool = False
    is_expired: bool = False
    fork: "_Story | None" = None


class _Project(Struct, forbid_unknown_fields=True):
    folder: str
    sessions: list[_Story]
    is_gone: bool = False


def write(home: str) -> list[Written]:
    """Fill a new home folder. Returns the sessions, newest first."""
    written = []
    for file in files(__package__).joinpath("stories").iterdir():
        project = msgspec.toml.decode(file.read_bytes(), type=_Project)
        folder = os.path.join(home, project.folder)
        if not project.is_gone:
            os.makedirs(os.path.join(folder, ".git"))
        for n, story in enumerate(project.sessions):
            cwd = os.path.join(f"{folder}.worktrees", story.worktree) if story.worktree else folder
            if story.worktree:
                add_worktree(folder, cwd)
            written += inventor(story.agent).write(home, _script(story, cwd, f"{project.folder} {n}"))
    return finish(home, written)


def _script(story: _Story, cwd: str, seed: str) -> Script:
    random = Random(f"{seed} story")
    hours = story.days_ago * 24 + story.hours_ago + (random.uniform(0, 6) if story.days_ago else 0)
    started_at = time.time() - hours * 3600 - story.minutes_ago * 60 - len(story.turns) * _SECONDS_PER_TURN
    return Script(
        seed,
        cwd,
        started_at,
        _exchanges(story.turns, started_at, random),
        story.branch,
        story.title,
        story.name,
        story.model,
        pull_request=story.pull_request,
        running_as=os.getpid() if story.is_running else 0,
        is_headless=story.is_headless,
        is_expired=story.is_expired,
        fork=_script(story.fork, cwd, f"{seed} fork") if story.fork else None,
    )


def _exchanges(turns: list[_Turn], started_at: float, random: Random) -> Iterator[Exchange]:
    context = Context(random)
    for n, turn in enumerate(turns):
        start = started_at + n * _SECONDS_PER_TURN
        responses = [response for step in _with_reads(turn.work) for response in _work(step, start, context, random)]
        responses.append(context.response(turn.reply.strip()))
        end = start + _SECONDS_PER_TURN
        yield Exchange(turn.prompt.strip(), responses, start + 30, end, turn.is_rewound, turn.summary)


def _with_reads(work: list[str]) -> Iterator[str]:
    """An agent reads a file before it edits it."""
    for step in work:
        if step.startswith("edit ") and (read := step.replace("edit", "read", 1)) not in work:
            yield read
        yield step


def _work(step: str, moment: float, context: Context, random: Random) -> Iterator[Response]:
    kind, _, rest = step.partition(" ")
    target, _, output = rest.partition(" => ")
    if kind == "run":
        yield context.response(call=Call("run", target, output))
    elif kind == "delegate":
        job = Exchange(target, [Context(random).response(output)], moment + 40, moment + 60)
        yield context.response(call=Call("delegate", target, output, subagent=job))
    elif kind == "edit":
        edit = Call("edit", target, _filler(random, 420), _filler(random, 50), _filler(random, 150))
        yield context.response(call=edit)
    else:
        yield context.response(call=Call("read", target, _filler(random, 420)))


def _filler(random: Random, most_lines: int) -> str:
    return _FILLER * random.randint(most_lines // 10, most_lines)


def finish(home: str, written: list[Written]) -> list[Written]:
    """Add each agent's shared files. Returns the sessions, newest first."""
    for agent in {session.agent for session in written}:
        if hasattr(inventor(agent), "finish"):
            inventor(agent).finish(home, [session for session in written if session.agent == agent])
    return sorted(written, key=lambda session: -session.ended_at)


def add_worktree(repository: str, folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    with open(os.path.join(folder, ".git"), "w", encoding="utf-8") as marker:
        marker.write(f"gitdir: {repository}/.git/worktrees/{os.path.basename(folder)}\n")
