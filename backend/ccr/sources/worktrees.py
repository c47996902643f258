"""Which repository a git worktree belongs to."""

import os
from functools import cache

_AGENT_WORKTREES = "/.claude/worktrees/"


@cache
def repository_of(cwd: str) -> str | None:
    """The main checkout, if the folder is in a git worktree."""
    if _AGENT_WORKTREES in cwd:
        return cwd.partition(_AGENT_WORKTREES)[0]
    folder = cwd
    while os.path.isabs(folder) and folder != os.path.dirname(folder):
        marker = os.path.join(folder, ".git")
        if os.path.isdir(marker):
            return None
        if os.path.isfile(marker):
            return _repository_named_in(marker)
        folder = os.path.dirname(folder)
    return None


def _repository_named_in(marker: str) -> str | None:
    try:
        with open(marker, encoding="utf-8", errors="replace") as file:
            git_dir = file.readline(4096).removeprefix("gitdir:").strip()
    except OSError:
        return None
    common, found, _ = os.path.normpath(os.path.join(os.path.dirname(marker), git_dir)).rpartition("/worktrees/")
    return common.removesuffix("/.git") if found else None
