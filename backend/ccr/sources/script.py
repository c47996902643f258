"""An invented session, in no agent's format. An agent's `invent` module writes it out as that agent would."""

import os
import time
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from random import Random
from typing import Literal, Protocol, cast

from msgspec import Struct

from ccr.model import Usage
from ccr.sources import AGENTS


class Call(Struct, gc=False):
    """One use of a tool."""

    kind: Literal["read", "edit", "run", "delegate"]
    target: str
    """A path inside the session's folder, a command, or the description of a subagent's job."""
    output: str = ""
    """What the tool returned. For an edit, the whole file as it was."""
    old: str = ""
    new: str = ""
    progress: tuple[str, ...] = ()
    """What the tool reported while it ran."""
    subagent: Exchange | None = None


class Response(Struct, gc=False):
    """One answer from the model."""

    usage: Usage
    text: str = ""
    thinking: str = ""
    call: Call | None = None


class Exchange(Struct, gc=False):
    """A prompt and the responses to it."""

    prompt: str
    responses: list[Response]
    started_at: float
    ended_at: float
    is_rewound: bool = False
    """The user took it back, so the next exchange starts from where this one did."""
    summary: str = ""
    """The conversation was compacted into this just before the prompt."""

    def timed_responses(self) -> Iterable[tuple[float, Response]]:
        step = (self.ended_at - self.started_at) / max(len(self.responses), 1)
        return ((self.started_at + step * n, response) for n, response in enumerate(self.responses, 1))


class Script(Struct):
    seed: str
    """Decides every id, so no two scripts may share one."""
    cwd: str
    started_at: float
    exchanges: Iterable[Exchange]
    """Read once, so that a huge session need not fit in memory."""
    branch: str = "main"
    title: str = ""
    """The title that the agent came up with."""
    name: str = ""
    """The name that the user gave."""
    model: int = 0
    """Which of the agent's models, the most used first."""
    preamble: str = ""
    """Injected text that comes before the first prompt."""
    pull_request: int = 0
    running_as: int = 0
    """A process to pass off as the agent that has this session open."""
    is_headless: bool = False
    is_expired: bool = False
    """The agent has since deleted the transcript, or put it away."""
    fork: Script | None = None
    """A later session that starts as a copy of this one."""


class Written(Struct):
    """A session that is now on disk."""

    id: str
    agent: str
    path: str
    cwd: str
    branch: str
    title: str
    prompts: list[tuple[float, str]]
    ended_at: float
    is_headless: bool = False
    is_expired: bool = False


class Inventor(Protocol):
    """What `ccr.sources.<agent>.invent` offers. Everything goes to the agent's default place under `home`."""

    def write(self, home: str, script: Script) -> list[Written]:
        """Write a session and its fork. Several processes may do so at once."""

    def finish(self, home: str, sessions: list[Written]) -> None:
        """Write the files that all sessions share. This and `answer` may be left out."""

    def answer(self, home: str, arguments: list[str]) -> bool:
        """Stand in for the agent where ccr calls it to get something done. False for any other call."""


def inventor(agent: str) -> Inventor:
    return cast(Inventor, import_module(f"{AGENTS[agent]}.invent"))


DEMO_AGENTS = tuple(name for name, package in AGENTS.items() if find_spec(f"{package}.invent"))


def iso(moment: float) -> str:
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(moment))}.{int(moment % 1 * 1000):03}Z"


def token(random: Random, length: int) -> str:
    return f"{random.getrandbits(length * 4):0{length}x}"


def new_uuid(random: Random, version: int = 4, moment: float = 0) -> str:
    """Version 7 starts with the time."""
    digits = f"{int(moment * 1000):012x}{token(random, 18)}" if version == 7 else token(random, 30)
    return f"{digits[:8]}-{digits[8:12]}-{version}{digits[12:15]}-a{digits[15:18]}-{digits[18:]}"


def with_parent_folder(path: str) -> str:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return path
