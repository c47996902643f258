"""What a session left in the world: changed lines, commits and pull requests. `blame` and `recap` are made of it."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from ccr.model import Commit, Edit
from ccr.sources import fingerprints
from ccr.sources.fingerprints import Piece, packed

IN_A_SUBAGENT = -1
"""In place of a node, until the time tells which of the parent's it was."""

PULL_REQUEST = r"https?://[\w.:-]+(?:/[\w.-]+){2,8}?/(?:pull|pulls|-/merge_requests|pull-requests)/(\d{1,9})\b"
_COMMITS = (
    r"(?m)(?:^|[;&|(]|\bthen|\bdo)[ \t]*(?:\w+=\S* )*git(?: -[Cc] \S+| --\S+)* (?:commit|cherry-pick|revert)(?![\w-])"
)
_OPENS = r"\b(?:gh pr|glab mr|tea pr) create\b"
_MESSAGE = r""" (?:-[a-z]*m|--message|-F)[ =]?(?:(?:"\$\(cat|-) <<.*\n\s*(.+)|"([^"\n]+)|'([^'\n]+))"""
_COMMITTED = r"(?m)^\[([^\n\[\]]{1,200}?) (?:\([\w -]+\) )?([0-9a-f]{7,64})\] (.*)"
_SUBJECT_LIMIT = 200


class Change(Struct, array_like=True, gc=False):
    """What one call did to one file. The lines are `fingerprints`."""

    node: int
    time: float
    path: str
    added: bytes = b""
    removed: bytes = b""
    kept: bytes = b""
    is_whole: bool = False
    """It wrote the whole file, and what that held before is not known."""
    pieces: list[tuple[Piece, Piece]] = []
    """Before and after, for each edit that may have changed only part of a line."""

    def replaced(self, original: str) -> None:
        before, after = set(fingerprints.of_text(original)), set(fingerprints.unpacked(self.added))
        self.added, self.removed = packed(after - before), packed(before - after)
        self.kept, self.is_whole = packed(before & after), False


class PullRequest(Struct, array_like=True, gc=False):
    node: int
    time: float
    url: str

    @property
    def number(self) -> int:
        return int(self.url.rpartition("/")[2])


class Node(Struct, array_like=True, gc=False):
    """A turn. `prompt` and `last_reply` are positions among the passages, or -1."""

    parent: int
    prompt: int
    time: float | None = None
    replies: int = 0
    last_reply: int = -1
    replied_at: float = 0
    branch: str | None = None
    """git's, at the last reply."""


class Work(Struct, array_like=True):
    changes: list[Change] = []
    commits: list[Commit] = []
    pull_requests: list[PullRequest] = []
    nodes: list[Node] = []
    """Only in a finished session's."""

    def add(self, other: Work) -> None:
        self.changes += other.changes
        self.commits += other.commits
        self.pull_requests += other.pull_requests

    def marks(self) -> bytes:
        """Every fingerprint that may lead here."""
        names = [*(one.subject for one in self.commits), *(one.url for one in self.pull_requests)]
        names += {one.path.rpartition("/")[2] for one in self.changes}
        named = [*map(fingerprints.of_name, names), *(fingerprints.of_hash(one.hash) for one in self.commits)]
        return b"".join([packed(named), *(one.added for one in self.changes)])


class Pending(Struct, array_like=True):
    """A call that has no result yet."""

    node: int
    time: float
    changes: list[Change]
    is_command: bool = False
    subjects: list[str] | None = None
    """Set if it commits."""
    opens_pull_request: bool = False

    def done(self, output: str, failed: bool) -> Work:
        """What fails or is refused changed nothing, but a command can fail after it has written or committed."""
        has_run = not failed or (self.is_command and re.search(r"(?i)exit(?:ed with)? code", output[:400]))
        work = Work(self.changes if has_run else [])
        if self.subjects is not None:
            work.commits = [
                Commit(self.node, self.time, hash, subject[:_SUBJECT_LIMIT].strip(), None if " " in branch else branch)
                for branch, hash, subject in re.findall(_COMMITTED, output)
            ]
            if not (work.commits or failed or "nothing to commit" in output):  # as with `--quiet`
                work.commits = [Commit(self.node, self.time, "", subject) for subject in self.subjects]
        if self.opens_pull_request and not failed:
            work.pull_requests = [
                PullRequest(self.node, self.time, url[0]) for url in re.finditer(PULL_REQUEST, output)
            ]
            del work.pull_requests[:-1]
        return work


def may_publish(command: str) -> bool:
    """Quickly false for most that neither commit nor open a pull request."""
    return "commit" in command or " create" in command or "cherry-pick" in command or "revert" in command


def pending(node: int, time: float, changed: list[Change], command: str) -> Pending:
    call = Pending(node, time, changed, bool(command))
    if "git " in command and len(parts := re.split(_COMMITS, command)) > 1:
        messages = (re.search(_MESSAGE, part) for part in parts[1:])
        call.subjects = ["".join(filter(None, one.groups())).strip()[:_SUBJECT_LIMIT] for one in messages if one]
    call.opens_pull_request = " create" in command and bool(re.search(_OPENS, command))
    return call


def changes(node: int, time: float, edits: list[Edit]) -> Iterator[Change]:
    by_path: dict[str, tuple[set[int], set[int], set[int]]] = {}
    for edit in edits:
        added, removed, kept = by_path.setdefault(edit.path, (set(), set(), set()))
        if not edit.old:
            added.update(fingerprints.of_text(edit.new))
            continue
        old, new = Counter(fingerprints.of_text(edit.old)), Counter(fingerprints.of_text(edit.new))
        common = old.keys() & new.keys()
        added.update(new.keys() - common, [line for line in common if new[line] > old[line]])
        removed.update(old.keys() - common)
        kept.update(common)
    pieces: dict[str, list[tuple[Piece, Piece]]] = {}
    for edit in edits:
        if edit.old and "\n" not in edit.old + edit.new and not edit.new[:1].isspace():
            pieces.setdefault(edit.path, []).append((Piece.of(edit.old), Piece.of(edit.new)))
    whole = {edit.path for edit in edits if edit.old is None}
    for path, (added, removed, kept) in by_path.items():
        yield Change(
            node, time, path, packed(added), packed(removed), packed(kept), path in whole, pieces.get(path, [])
        )
