"""Whole stores of random sessions, shaped like real ones. The same seed and `now` give the same files."""

import os
import time
from bisect import bisect
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random

from benchmarks.generator.plot import Outline, script_for
from benchmarks.generator.vocabulary import ADJECTIVES, NOUNS, VERBS
from ccr.demo.showcase import add_worktree, finish
from ccr.sources.script import Written, inventor

INVENTED_AGENTS = ("claude", "codex")
"""Those in a generated store. Another would change what the benchmark measures."""
RARE_WORD = "quillwort"
"""In a prompt of the sessions at `PLANTED_AT`, and nowhere else."""
RARE_OUTPUT_WORD = "sporangium"
"""In a command's output in those sessions, and nowhere else."""
PLANTED_AT = (0.3, 0.6, 0.9)
"""How far down the list they are."""

Curve = Sequence[tuple[float, float]]
# Quantiles. The medians and upper tails are those of 283 public transcripts.
REAL_SIZES: Curve = ((0, 6e3), (0.1, 7e4), (0.25, 3e5), (0.5, 8.9e5), (0.9, 3.2e6), (0.97, 4.3e6), (1, 7.5e6))
SMALL_SIZES: Curve = ((0, 4e3), (0.7, 1.6e4), (1, 6e4))
_PROMPTS: Curve = ((0, 1), (0.2, 1.5), (0.5, 4), (0.9, 15), (0.99, 36), (1, 60))
_AGES: Curve = ((0, 300), (0.03, 86400), (0.5, 35 * 86400), (1, 200 * 86400))
_OTHER_AGENTS_SHARE = 0.15
_FORK_EVERY = 40


def generate(
    home: str,
    sessions: int = 283,
    seed: int = 1,
    sizes: Curve = REAL_SIZES,
    agents: Sequence[str] = INVENTED_AGENTS,
    now: float | None = None,
) -> list[Written]:
    """Fill a new home folder with sessions and their project folders. Returns the sessions, newest first."""
    outlines = _outlines(os.path.abspath(home), sessions, seed, sizes, agents, now or time.time())
    return _write_all(home, outlines)


def generate_huge(home: str, megabytes: int, seed: int = 1, now: float | None = None) -> Written:
    """One session of about that size."""
    cwd = os.path.join(os.path.abspath(home), "src", "monorepo")
    os.makedirs(cwd, exist_ok=True)
    size, ended_at = megabytes * 981_000, (now or time.time()) - 300
    outline = Outline(f"{seed} huge", INVENTED_AGENTS[0], cwd, "main", size, 4 * megabytes, ended_at, is_plain=True)
    outline.said, outline.printed = RARE_WORD, RARE_OUTPUT_WORD
    return _write_all(home, [outline])[0]


def _write_all(home: str, outlines: list[Outline]) -> list[Written]:
    home = os.path.abspath(home)
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 1 + len(outlines) // 50)) as pool:
        batches = pool.map(partial(_write, home), outlines, chunksize=16)
        return finish(home, [session for batch in batches for session in batch])


def _write(home: str, outline: Outline) -> list[Written]:
    return inventor(outline.agent).write(home, script_for(outline))


def _at(curve: Curve, quantile: float) -> float:
    after = min(bisect(curve, (quantile, 0)) or 1, len(curve) - 1)
    (start, low), (end, high) = curve[after - 1], curve[after]
    return float(low * (high / low) ** ((quantile - start) / (end - start)))


def _outlines(home: str, count: int, seed: int, sizes: Curve, agents: Sequence[str], now: float) -> list[Outline]:
    random = Random(seed)
    originals = count - count // _FORK_EVERY
    # Evenly spaced quantiles keep a store's size nearly the same for every seed.
    quantiles = random.sample([(n + 0.5) / originals for n in range(originals)], originals)
    projects = [_project(home, random) for _ in range(1 + int(count**0.55))]
    outlines = []
    for n, quantile in enumerate(quantiles):
        cwd, branch = _place(projects[int(len(projects) * random.random() ** 2.5)], random)
        is_other = n > 0 and len(agents) > 1 and random.random() < _OTHER_AGENTS_SHARE
        agent = random.choice(agents[1:]) if is_other else agents[0]
        size = int(_at(sizes, quantile))
        prompts = round(_at(_PROMPTS, quantile if random.random() < 0.6 else random.random()))
        ended_at = now - _at(_AGES, n / originals)
        outlines.append(Outline(f"{seed} {n}", agent, cwd, branch, size, min(prompts, 1 + size // 6000), ended_at))
    outlines[0].is_plain = True
    os.makedirs(outlines[0].cwd, exist_ok=True)
    for place in PLANTED_AT:
        planted = outlines[int(place * originals)]
        planted.said, planted.printed, planted.is_plain, planted.agent = RARE_WORD, RARE_OUTPUT_WORD, True, agents[0]
    forkable = [outline for outline in outlines if not outline.is_plain and outline.ended_at < now - 3600]
    for outline in random.sample(forkable, count - originals):
        outline.has_fork = True
    return outlines


def _project(home: str, random: Random) -> str:
    name = "-".join(random.sample(NOUNS, 2))
    parent = random.choice(("src", "src", "work/github.com/example-platform-team", "Documents/projects/experiments"))
    folder = os.path.join(home, parent, name)
    os.makedirs(os.path.join(folder, ".git"), exist_ok=True)
    return folder


def _place(project: str, random: Random) -> tuple[str, str]:
    """A session's folder and branch. One in five is a worktree, and most of those have been removed since."""
    topic = f"{random.choice(VERBS)}-{random.choice(ADJECTIVES)}-{random.choice(NOUNS)}"
    if random.random() < 0.8:
        return project, random.choice(("main", "main", f"feature/{topic}"))
    folder = os.path.join(f"{project}.worktrees", topic)
    if random.random() < 0.4:
        add_worktree(project, folder)
    return folder, topic
