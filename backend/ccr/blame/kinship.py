"""Whether a folder that a session worked in is a checkout of this repository. It may be gone, or another machine's."""

import os
import re
from collections.abc import Callable
from functools import cache

from ccr import paths
from ccr.blame.git import Repository
from ccr.model import Session
from ccr.search import folders
from ccr.sources.work import Work
from ccr.sources.worktrees import repository_of

# A clone, `NAME-worktrees/topic`, or a host app's `workspaces/NAME/topic`.
_CHECKOUT = r"(?i)/(?:{names})(?:[./_-]*worktrees?/.+)?$|/[.\w]*work(?:trees|spaces)/(?:{names})/[^/]+$"
_ENOUGH_FILES = 5
_COMMON_NAMES = frozenset(
    (
        "api",
        "app",
        "backend",
        "client",
        "code",
        "docs",
        "frontend",
        "main",
        "project",
        "repo",
        "server",
        "site",
        "src",
        "web",
    )
)


class Kinship:
    def __init__(self, repository: Repository, worked_in: Callable[[str], list[tuple[Session, Work]]]) -> None:
        """`worked_in` gives some of the sessions that ran in a folder."""
        self._worked_in = worked_in
        self._repository = repository
        main = repository.git_folder.removesuffix("/.git") or repository.top
        self._tops = {repository.top, main}
        self._is_inside = [folders.inside(top) for top in self._tops]
        self.top = repository.top
        self.on_disk = cache(self._on_disk)
        self.may_be_top = cache(self._may_be_top)

    def is_here(self, path: str | None) -> bool:
        return any(is_inside(path) for is_inside in self._is_inside)

    def _may_be_top(self, folder: str) -> bool:
        if not os.path.isdir(folder):
            return True
        return os.path.samefile(folder, self.top) or os.path.lexists(os.path.join(folder, ".git"))

    def _on_disk(self, folder: str) -> bool | None:
        """None if it is not there to be asked."""
        if not os.path.isdir(folder):
            return True if self.is_here(repository_of(folder + "/")) else None
        ours, real = self._repository, os.path.realpath(folder)
        if real in self._tops or (self.is_here(real) and not ours.git_folder):
            return True
        theirs = Repository.around(real)
        if not (ours.git_folder and theirs.git_folder):
            return False
        if ours.git_folder == theirs.git_folder or ours.remotes & theirs.remotes:
            return True
        heads = ((one.revision("HEAD"), other) for one, other in ((ours, theirs), (theirs, ours)))
        return any(head and other.has_any([head.hash]) for head, other in heads)

    def is_suggested(self, folder: str, sessions: list[tuple[Session, Work]]) -> bool:
        """For a folder that is gone: whether its name, or what was done there, points to this repository."""
        ours = self._repository
        if any(self.is_here(session.cwd) or self.is_here(session.repository) for session, _ in sessions):
            return True
        sessions = sessions + self._worked_in(folder)
        if ours.has_any([commit.hash for _, work in sessions for commit in work.commits if commit.hash]):
            return True
        edited = {
            change.path for _, work in sessions for change in work.changes if paths.is_within(change.path, folder)
        }
        nested = [name for path in edited if "/" in (name := path[len(folder) + 1 :])]
        shared = sum(os.path.lexists(os.path.join(ours.top, name)) for name in nested)
        if shared >= max(len(nested) / 2, _ENOUGH_FILES):
            return True
        if len(nested) >= _ENOUGH_FILES and shared < len(nested) / _ENOUGH_FILES:
            return False
        names = {os.path.basename(path).removesuffix(".git").lower() for path in self._tops | ours.remotes}
        pattern = _CHECKOUT.format(names="|".join(map(re.escape, names - _COMMON_NAMES)) or "/")
        topics = {session.branch for session, _ in sessions if re.search(r"\w[/_-]\w", session.branch or "")}
        return bool(ours.git_folder and (re.search(pattern, folder) or topics & ours.branches))
