"""Which repository a git worktree belongs to."""

import os
from functools import cache

# These say it even once the worktree is gone.
_USUAL_PLACES = ("/.claude/worktrees/", "/.worktrees/")


@cache
def repository_of(cwd: str) -> str | None:
    """The main checkout, if the folder is in a git worktree."""
    if _USUAL_PLACES[0] in cwd or (_USUAL_PLACES[1] in cwd and not os.path.isdir(cwd)):
        return next(cwd.partition(place)[0] for place in _USUAL_PLACES if place in cwd)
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
