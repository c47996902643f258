"""The sessions of `ccr demo`. Their words are in `stories/`, a file for each project."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from importlib.resources import files
from random import Random

import msgspec.toml
from msgspec import Struct

from ccr.demo.checkout import Checkout
from ccr.demo.context import Context
from ccr.sources.script import Call, Exchange, Script, Written, inventor

_SECONDS_PER_TURN = 420
_FILLER = "(The demo's projects are invented, and hold only the lines that were edited.)\n"


class _Turn(Struct, forbid_unknown_fields=True):
    prompt: str
    reply: str = ""
    work: list[str] = []
    """Each is `read PATH`, `edit PATH`, `run COMMAND => OUTPUT` or `delegate JOB => REPORT`."""
    diffs: dict[str, str] = {}
    """For each edited path. Each line starts with `+`, `-` or a space."""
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
    fork: _Story | None = None

    @property
    def hours_old(self) -> float:
        return self.days_ago * 24 + self.hours_ago + self.minutes_ago / 60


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
        checkouts: dict[str, Checkout] = defaultdict(Checkout)
        for n, story in sorted(enumerate(project.sessions), key=lambda numbered: -numbered[1].hours_old):
            cwd = os.path.join(f"{folder}.worktrees", story.worktree) if story.worktree else folder
            if story.worktree:
                add_worktree(folder, cwd)
            written += inventor(story.agent).write(home, _script(story, cwd, f"{project.folder} {n}", checkouts[cwd]))
        for cwd, checkout in checkouts.items():
            if not project.is_gone:
                checkout.write(cwd)
    return finish(home, written)


def _script(story: _Story, cwd: str, seed: str, checkout: Checkout) -> Script:
    random = Random(f"{seed} story")
    hours = story.hours_old + (random.uniform(0, 6) if story.days_ago else 0)
    started_at = time.time() - hours * 3600 - len(story.turns) * _SECONDS_PER_TURN
    return Script(
        seed,
        cwd,
        started_at,
        _exchanges(story.turns, started_at, random, checkout),
        story.branch,
        story.title,
        story.name,
        story.model,
        pull_request=story.pull_request,
        running_as=os.getpid() if story.is_running else 0,
        is_headless=story.is_headless,
        is_expired=story.is_expired,
        fork=_script(story.fork, cwd, f"{seed} fork", checkout) if story.fork else None,
    )


def _exchanges(turns: list[_Turn], started_at: float, random: Random, checkout: Checkout) -> Iterator[Exchange]:
    context = Context(random)
    for n, turn in enumerate(turns):
        start = started_at + n * _SECONDS_PER_TURN
        tree = deepcopy(checkout) if turn.is_rewound else checkout
        responses = [context.response(call=_call(step, turn, start, random, tree)) for step in turn.work]
        responses.append(context.response(turn.reply.strip()))
        end = start + _SECONDS_PER_TURN
        yield Exchange(turn.prompt.strip(), responses, start + 30, end, turn.is_rewound, turn.summary)


def _call(step: str, turn: _Turn, moment: float, random: Random, checkout: Checkout) -> Call:
    kind, _, rest = step.partition(" ")
    target, _, output = rest.partition(" => ")
    if kind == "run":
        return Call("run", target, output)
    if kind == "delegate":
        job = Exchange(target, [Context(random).response(output)], moment + 40, moment + 60)
        return Call("delegate", target, output, subagent=job)
    if kind == "edit":
        return checkout.edit(target, turn.diffs[target])
    return Call("read", target, _FILLER * random.randint(42, 420))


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
