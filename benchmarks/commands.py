"""Every command that has no peer, warm, with its output going to a pipe."""

import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import COMMON_WORD, LIST, Bench
from benchmarks.generator.store import RARE_WORD

_READING = (
    "--version",
    "--help",
    "list",
    "list --all --expired",
    "list --sort cost",
    "projects",
    f"search {COMMON_WORD}",
    f"search {RARE_WORD}",
    f"search {RARE_WORD[:3]}{RARE_WORD[4:]}",
    "search --regex retry.*policy",
    "search cmd:pytest since:30d",
    "view",
    "view --all --tools",
    "tree",
    "export --format md",
    "export --format html",
    "resume --print",
    "prune --older-than 90d --dry-run",
    "restore --list",
    "ps",
    "stats --by session",
    "init bash",
    "demo list",
    "keep 365",
    "archive status",
)


def times(bench: Bench) -> Iterator[tuple[str, float]]:
    for command in _READING:
        yield f"`{command}`", bench.warm(("ccc", *command.split()))[0]
    # The store has no shell set-up, which is a finding.
    yield "`doctor`", bench.warm(("ccc", "doctor"), allow=(0, 1))[0]
    yield from _changing(bench)


def _changing(bench: Bench) -> Iterator[tuple[str, float]]:
    """Each leaves the store as it found it, but for a name that repeats the title."""
    session = bench.store.facts.with_rare_word[-1]
    modified = os.stat(session.path).st_mtime
    yield "`rename`", bench.warm(("ccc", "rename", session.id, session.title))[0]
    pin, unpin = bench.medians(
        lambda: bench.time("ccc", "pin", session.id), lambda: bench.time("ccc", "unpin", session.id)
    )
    yield from (("`pin`", pin), ("`unpin`", unpin))
    pack = str(bench.store.scratch / "pack")
    yield "`pack`", bench.warm(("ccc", "pack", session.id))[0]
    Path(pack).write_bytes(bench.run("ccc", "pack", session.id)[1])
    yield "`unpack`, of what is there already", bench.warm(("ccc", "unpack", pack))[0]
    (folder,) = (one["cwd"] for one in bench.json(*LIST) if one["id"] == session.id)
    yield "`mv --dry-run`", bench.warm(("ccc", "mv", "--dry-run", folder, str(bench.store.scratch)))[0]
    trash, restore = bench.medians(
        lambda: bench.time("ccc", "rm", "-y", session.id), lambda: bench.time("ccc", "restore", session.id)
    )
    os.utime(session.path, (modified, modified))
    yield from (("`rm`", trash), ("`restore`", restore))
