"""The generated home folders that the benchmark runs in. Each is made once, and kept for later runs."""

import os
import shutil
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from benchmarks.generator import store as generator
from benchmarks.generator.store import INVENTED_AGENTS
from ccr.sources.script import Written

ROOT = Path(__file__).resolve().parents[1]
TOOLS = Path(os.environ.get("CCR_TEST_TOOLS", ROOT / ".tools"))
LAUNCHED = "the agent started"
"""What the stand-in for each agent prints."""

_RECIPES: dict[str, Callable[[str, int], list[Written]]] = {
    "1x": lambda home, seed: generator.generate(home, 283, seed),
    "10x": lambda home, seed: generator.generate(home, 2830, seed),
    "20k": lambda home, seed: generator.generate(home, 20_000, seed, generator.SMALL_SIZES),
    "landmarks": lambda home, seed: generator.generate(home, 10, seed),
    "140mb": lambda home, seed: [generator.generate_huge(home, 140, seed)],
    "500mb": lambda home, seed: [generator.generate_huge(home, 500, seed)],
}
SIZES = ("1x", "10x", "20k")
_SMALL = 1000


class BenchmarkError(Exception):
    """A program failed or gave a wrong answer, so its time means nothing."""


class Landmark(Struct):
    """A session that a row looks for."""

    id: str
    title: str
    path: str


class _Manifest(Struct):
    agents: tuple[str, ...]
    sessions: int
    size: int
    newest: Landmark
    with_rare_word: list[Landmark]


class Store:
    def __init__(self, data: Path, name: str, seed: int, real: Path | None = None) -> None:
        """`real` is a home folder with Claude Code's transcripts. A few generated ones join them, to be looked for."""
        self.name, self._seed, self._real = name, seed, real
        self.home = data / f"seed-{seed}" / name
        self.scratch = self.home / "scratch"
        self._manifest_path = self.home / "manifest.json"
        self.facts = self._reuse() or self._generate()

    @property
    def is_real(self) -> bool:
        return self._real is not None

    @property
    def is_small(self) -> bool:
        return self.facts.sessions < _SMALL

    def _reuse(self) -> _Manifest | None:
        if not self._manifest_path.exists():
            return None
        manifest = msgspec.json.decode(self._manifest_path.read_bytes(), type=_Manifest)
        return manifest if manifest.agents == INVENTED_AGENTS else None

    def _generate(self) -> _Manifest:
        print(f"Generating {self.home}", file=sys.stderr)
        shutil.rmtree(self.home, ignore_errors=True)
        sessions = _RECIPES["landmarks" if self._real else self.name](str(self.home), self._seed)
        real = list(self._real.glob(".claude/projects/*/*.jsonl")) if self._real else []
        aged = os.stat(sessions[0].path).st_mtime - 3600
        for path in real:
            (folder := self.home / ".claude/projects" / path.parent.name).mkdir(exist_ok=True)
            # fast-resume sorts by this time, and the newest session must be the one that is looked for.
            os.utime(shutil.copy(path, folder), (aged, aged))
        planted = [s for s in sessions if any(generator.RARE_WORD in prompt for _, prompt in s.prompts)]
        newest, *rare = (Landmark(session.id, session.title, session.path) for session in (sessions[0], *planted))
        size = sum(path.stat().st_size for path in self.home.rglob("*.jsonl"))
        manifest = _Manifest(INVENTED_AGENTS, len(sessions) + len(real), size, newest, rare)
        self._manifest_path.write_bytes(msgspec.json.encode(manifest))
        return manifest

    @cached_property
    def env(self) -> dict[str, str]:
        """The whole environment of everything that is timed. The agents on its PATH only print a line."""
        stand_ins = self.home / "bin"
        for folder in (stand_ins, self.scratch):
            folder.mkdir(exist_ok=True)
        for agent in INVENTED_AGENTS:
            (stand_ins / agent).write_text(f"#!/bin/sh\necho {LAUNCHED}\n")
            (stand_ins / agent).chmod(0o755)
        folders = (stand_ins, Path(sys.executable).parent, TOOLS / "peers/bin", TOOLS / "new/bin", *os.get_exec_path())
        return {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(map(str, folders)),
            "TMPDIR": str(self.scratch),
            "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "TERM": "xterm-256color",
            "TZ": "UTC",
            # Copying then goes to the benchmark's own terminal, not to the user's clipboard.
            "SSH_TTY": "/dev/tty",
        }

    def which(self, program: str) -> str:
        if path := shutil.which(program, path=self.env["PATH"]):
            return path
        raise BenchmarkError(f"{program} is not installed")

    def forget(self, program: str) -> None:
        """Remove the index of `ccr` or `fast-resume`."""
        shutil.rmtree(self.home / ".cache" / program, ignore_errors=True)

    def __str__(self) -> str:
        return f"{self.name}: {self.facts.sessions:,} sessions, {self.facts.size / 1e6:,.0f} MB"
