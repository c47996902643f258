"""Which repository a git worktree belongs to."""

import os
import re
from collections.abc import Collection
from functools import cache

from ccr import paths

# These say it even once the worktree is gone.
_USUAL_PLACES = ("/.claude/worktrees/", "/.worktrees/")
_BESIDE = re.compile(r"(.*?[^/])[-._]worktrees/")
_WITHIN = re.compile(r"(.*?)/(?:\.[^/]+/)?worktrees/")
# Codex puts an id before the repository's name. Others put the worktree's name after it.
_BY_NAME = re.compile(r"/\.codex/worktrees/[^/]+/([^/]+)|/(?:\.|\.[^/]+-)?worktrees/([^/]+)/")


@cache
def repository_of(cwd: str) -> str | None:
    """The main checkout, if the folder is in a git worktree."""
    for place in _USUAL_PLACES:
        above, found, _ = cwd.partition(place)
        # `~/.worktrees` has those of many repositories.
        if found and (place == _USUAL_PLACES[0] or not (os.path.isdir(cwd) or above == paths.home())):
            return above
    folder = cwd
    while os.path.isabs(folder) and folder != os.path.dirname(folder):
        marker = os.path.join(folder, ".git")
        if os.path.isdir(marker):
            return None
        if os.path.isfile(marker):
            return _repository_named_in(marker)
        folder = os.path.dirname(folder)
    return None


def likely_repository(gone: str, projects: Collection[str]) -> str | None:
    """For a deleted worktree, where only its path is left to tell. None if two projects fit equally well."""
    if (beside := _BESIDE.match(gone)) and (beside[1] in projects or os.path.exists(f"{beside[1]}/.git")):
        return beside[1]
    if named := _BY_NAME.search(gone):
        namesakes = [one for one in projects if os.path.basename(one) == (named[1] or named[2]) and one != paths.home()]
        shared = {
            one: len(os.path.commonpath([f"/{one}", f"/{gone}"])) for one in namesakes if not _BY_NAME.search(one)
        }
        if nearest := [one for one in shared if shared[one] == max(shared.values())]:
            return nearest[0] if len(nearest) == 1 else None
    within = _WITHIN.match(gone)
    return within[1] if within and within[1] != paths.home() and os.path.exists(f"{within[1]}/.git") else None


def _repository_named_in(marker: str) -> str | None:
    try:
        with open(marker, encoding="utf-8", errors="replace") as file:
            git_dir = file.readline(4096).removeprefix("gitdir:").strip()
    except OSError:
        return None
    common, found, _ = os.path.normpath(os.path.join(os.path.dirname(marker), git_dir)).rpartition("/worktrees/")
    return common.removesuffix("/.git") if found else None
