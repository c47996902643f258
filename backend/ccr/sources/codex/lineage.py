"""Whether a thread from elsewhere can join those that are here, without any of them silently losing turns."""

import os
import re
from collections.abc import Iterable

from ccr.sources.codex import layout
from ccr.sources.codex.layout import Rollout, Thread
from ccr.sources.discovery import UUID


def fits(incoming: Thread, here: Iterable[Thread]) -> bool:
    """It takes the place of the thread with its id, if there is one."""
    others = [thread for thread in here if thread.id != incoming.id]
    files = (path for rollout in incoming.owned for path in (rollout.file.path, *rollout.copies))
    ids = {id for path in files for id in re.findall(UUID, os.path.basename(path))}
    # A file would become part of any other thread that has an id in its name, or take the place of that one's rollout.
    if any(rollout.thread_id in ids or rollout.id in ids for thread in others for rollout in thread.owned):
        return False
    rollouts = {rollout.id: rollout for thread in (*others, incoming) for rollout in thread.owned}
    return all(
        base.id in rollouts and _start_alike(base, rollouts[base.id], layout.bytes_inherited(fork, base))
        for fork in (*others, incoming)
        for base in fork.inherited
        if fork is incoming or base.thread_id in ids
    )


def has_offspring(id: str, here: Iterable[Thread]) -> bool:
    """Codex will not delete a thread that has a fork, and would delete its stray subagents with it."""
    return any(thread.own[0].parent == id or any(base.thread_id == id for base in thread.inherited) for thread in here)


def _start_alike(one: Rollout, other: Rollout, size: int) -> bool:
    """A fork cuts its base at a byte offset."""
    with layout.open_rollout(one.file.path) as first, layout.open_rollout(other.file.path) as second:
        blocks = (min(1 << 20, size - start) for start in range(0, size, 1 << 20))
        return all(first.read(block) == second.read(block) for block in blocks)
