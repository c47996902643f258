"""What `blame` asks of git. Nothing here writes, fetches, or runs a repository's filters."""

import os
import re
import subprocess
from codecs import escape_decode
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ccr.errors import CcrError

# A transcript's clock and a commit's need not be the same one.
_CLOCK_SLACK = 300
_MOST_GONE, _SHARED_BY_CHANCE = 20, 2
DIFF_LIMIT = 20 << 20
_DIFF = ("-p", "-U0", "-M", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix")


class LineOrigin(NamedTuple):
    name: str
    """The file's, when the line was committed."""
    deadline: float
    """Whatever wrote the line did so before this."""


class Revision(NamedTuple):
    hash: str
    deadline: float
    parents: list[str]
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class FileDiff(NamedTuple):
    names: list[str]
    """The new one first."""
    added: dict[int, str]
    removed: dict[int, str]


class Repository:
    def __init__(self, top: str, git_folder: str = "") -> None:
        self.top = top
        self.git_folder = git_folder
        """The one that its worktrees share. Empty for a plain folder, of which git knows nothing."""

    @classmethod
    def around(cls, folder: str) -> Repository:
        """`folder` is a real path."""
        common, _, up = _run(folder, "rev-parse", "--git-common-dir", "--show-cdup").partition("\n")
        if not common:
            return cls(folder)
        return cls(*(os.path.realpath(os.path.join(folder, part)) for part in (up.strip(), common)))

    def _git(self, *arguments: str, given: str = "") -> str:
        return _run(self.top, *arguments, given=given) if self.git_folder else ""

    @cached_property
    def remotes(self) -> set[str]:
        """As `host/owner/name`, in lower case."""
        urls = (
            line.partition(" ")[2] for line in self._git("config", "--get-regexp", r"^remote\..*\.url$").split("\n")
        )
        plain = (re.sub(r"^\w+://|[^/]*@|(?:\.git)?/*$", "", url.lower()) for url in urls if url)
        return {re.sub(r":(?:\d+/)?", "/", url) for url in plain}

    @cached_property
    def branches(self) -> set[str]:
        listed = self._git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
        return {re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", name) for name in listed}

    def is_clone_of(self, project: str) -> bool:
        """`project` is like one of `remotes`. Without any on a server, the name decides."""
        if hosted := {remote for remote in self.remotes if remote[0] not in "/."}:
            return project in hosted
        return os.path.basename(project) in {os.path.basename(path).lower() for path in (self.top, *self.remotes)}

    def has_any(self, hashes: list[str]) -> bool:
        return bool(hashes) and " commit " in self._git("cat-file", "--batch-check", given="\n".join(hashes))

    def is_on_a_branch(self, hash: str) -> bool:
        return bool(self._git("for-each-ref", "--count=1", "--contains", hash, "refs/heads"))

    def revisions(self, *arguments: str) -> list[Revision]:
        listed = self._git("log", "-z", "--no-show-signature", "--format=%H%n%ct%n%P%n%B", *arguments, "--")
        found = (entry.split("\n", 3) for entry in listed.split("\0") if entry)
        return [Revision(hash, int(time) + _CLOCK_SLACK, parents.split(), text) for hash, time, parents, text in found]

    def revision(self, name: str) -> Revision | None:
        return next(iter(self.revisions("-1", "--end-of-options", f"{name}^{{commit}}")), None)

    def origins(self, name: str) -> dict[int, LineOrigin]:
        """By line number, from 0, for the lines that are committed."""
        listed = self._git("blame", "-w", "--incremental", "--no-textconv", "--no-ignore-revs-file", "--", name)
        found, times = {}, {}
        for hash, first, count, facts, earlier in re.findall(
            r"(?ms)^(\w+) \d+ (\d+) (\d+)\n(.*?)^filename (.*?)$", listed
        ):
            if time := re.search(r"(?m)^committer-time (\d+)", facts):
                times[hash] = int(time[1]) + _CLOCK_SLACK
            if hash.strip("0"):
                origin = LineOrigin(_unquoted(earlier), times[hash])
                found.update(dict.fromkeys(range(int(first) - 1, int(first) - 1 + int(count)), origin))
        return found

    def former_names(self, name: str, lines: list[str]) -> list[str]:
        """For a file that no commit has: those that have gone since the last one, and whose lines it mostly holds."""
        gone = self._git("ls-files", "-z", "--deleted")
        gone += self._git("diff-index", "-z", "--cached", "--name-only", "--diff-filter=D", "HEAD", "--")
        namesakes_first = sorted(gone.split("\0")[:-1], key=lambda one: os.path.basename(one) != os.path.basename(name))
        held, found = {line.strip() for line in lines} - {""}, []
        for former in namesakes_first[:_MOST_GONE]:
            had = {line.strip() for line in self._git("cat-file", "blob", f"HEAD:{former}").split("\n")} - {""}
            if had == held or len(had & held) > max(len(had) // 2, _SHARED_BY_CHANCE):
                found.append(former)
        return found

    def diff(self, revision: Revision, base: str | None = None) -> Iterator[FileDiff]:
        """From where it left `base`, or else from its first parent."""
        start = [self._git("merge-base", base, revision.hash).strip()] if base else revision.parents[:1] or ["--root"]
        patch = self._git("diff-tree", "-r", *_DIFF, *start, revision.hash)
        if len(patch) > DIFF_LIMIT:
            raise CcrError("blame.too_large", name=revision.hash[:12], limit=DIFF_LIMIT >> 20)
        for section in re.split(r"(?m)^diff --git .*", patch)[1:]:
            head, *hunks = re.split(r"(?m)^@@ -(\d+)\S* \+(\d+).*\n", section)
            names = [_unquoted(name) for name in re.findall(r"(?m)^(?:---|\+\+\+) (?!/dev/null)(.*?)\t?$", head)]
            file = FileDiff(names[::-1], {}, {})
            for old, new, body in zip(hunks[::3], hunks[1::3], hunks[2::3], strict=True):
                for lines, sign, first in ((file.added, "+", new), (file.removed, "-", old)):
                    lines.update(enumerate((line[1:] for line in body.split("\n") if line[:1] == sign), int(first) - 1))
            if hunks:
                yield file


def _run(folder: str, *arguments: str, given: str = "") -> str:
    """Empty if git fails, or is not installed."""
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    environment.update(GIT_NO_LAZY_FETCH="1", GIT_OPTIONAL_LOCKS="0", GIT_LITERAL_PATHSPECS="1")
    command = ["git", "-C", folder, "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, input=given.encode(), capture_output=True, env=environment, check=False)
    except FileNotFoundError, ValueError:
        return ""
    return "" if done.returncode else done.stdout.decode(errors="replace")


def _unquoted(name: str) -> str:
    return os.fsdecode(escape_decode(name[1:-1].encode())[0]) if name.startswith('"') else name
