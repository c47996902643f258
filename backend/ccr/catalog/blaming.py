"""The sessions behind a file's lines, a commit or a pull request."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from ccr.blame.git import DIFF_LIMIT, FileDiff, LineOrigin, Repository, Revision
from ccr.blame.kinship import Kinship
from ccr.blame.matching import Text
from ccr.blame.tracing import Line, Suspect, Tracer
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError, MisuseError
from ccr.model import Commit, Session
from ccr.sources import fingerprints
from ccr.sources.work import PULL_REQUEST, PullRequest, Work

Range = tuple[int, int]
"""The first and the last line, from 1."""
_LEAST_SHARE = 0.05
_A_REAL_PART = 5.0
_SHORTEST_SUBJECT = 12
_WITNESSES = 20


class Evidence(Struct):
    kind: Literal["edit", "commit", "pr"]
    node: int
    time: float
    path: str | None = None
    """From the top of the repository."""
    lines: list[Range] = []
    name: str = ""
    """A commit's hash, or a pull request's address."""
    weight: float = 0.0
    code: list[str] = []
    """The lines themselves."""


class Author(Struct):
    session: Session
    work: Work
    evidence: list[Evidence]
    """The strongest first."""

    @property
    def weight(self) -> float:
        return sum(one.weight for one in self.evidence)


class Blame(NamedTuple):
    authors: list[Author]
    """Likeliest first."""
    subject: str
    """What was asked about, as a file's name or a commit's hash and subject."""
    lines: Range | None = None
    """For a file, those that were asked about."""
    blank: frozenset[int] = frozenset()
    """Those with no word in them, which need no author."""


def blame(catalog: Catalog, target: str, sessions: Callable[[], Iterable[Session]], folder: str) -> Blame:
    """`sessions` gives those that may be named. It must refresh, and git works meanwhile."""
    catalog.include_lines()
    return _Inquiry(catalog, sessions, folder).about(target)


class _Inquiry:
    def __init__(self, catalog: Catalog, sessions: Callable[[], Iterable[Session]], folder: str) -> None:
        self._catalog, self._sessions, self._folder = catalog, sessions, folder
        self._authors: dict[str, Author] = {}
        self._kinships: dict[Repository, Kinship] = {}

    def about(self, target: str) -> Blame:
        path = os.path.join(self._folder, os.path.expanduser(target))
        if os.path.lexists(path):
            return self._file(path, None)
        if url := re.match(PULL_REQUEST, target):
            return self._pull_request(url[0], int(url[1]))
        # As editors and compilers write it, too: with a column, or as `#L10-L20`.
        place = re.fullmatch(r"(.+?)(?::|#L)(\d{1,9})(?:[-,]L?(\d{1,9})|:\d+)?:?", path)
        if place and os.path.lexists(place[1]):
            return self._file(place[1], (int(place[2]), int(place[3] or place[2])))
        return self._commit(re.sub(r"^https?://\S+/commits?/([0-9a-f]+).*", r"\1", target))

    def _file(self, typed: str, wanted: Range | None) -> Blame:
        from concurrent.futures import ThreadPoolExecutor

        path = os.path.realpath(typed)
        lines = _lines_in(path)
        first, last = wanted or (1, len(lines))
        if wanted and not 1 <= first <= min(last, len(lines)):
            raise MisuseError("blame.no_such_lines", path=path, count=len(lines))
        repository = Repository.around(os.path.dirname(path))
        name = os.path.relpath(path, repository.top)

        def history() -> tuple[dict[int, LineOrigin], list[str]]:
            origins = repository.origins(name)
            return origins, [origin.name for origin in origins.values()] or repository.former_names(name, lines)

        with ThreadPoolExecutor(1) as pool:
            asked = pool.submit(history)
            text, sessions = Text(dict(enumerate(lines))), list(self._sessions())
            origins, earlier = asked.result()
        names = list(dict.fromkeys((name, *earlier)))
        suspect = Suspect(names, text, lambda number: origins[number].deadline if number in origins else float("inf"))
        traced = [line for line in self._traced(repository, [suspect], sessions) if first <= line.number + 1 <= last]
        self._add_lines(traced, lambda line: lines[line.number])
        blank = frozenset(number for number, line in enumerate(lines, 1) if not re.search(r"\w", line))
        return Blame(self._ranked(), name, (first, min(last, len(lines))), blank)

    def _commit(self, name: str) -> Blame:
        repository = Repository.around(os.path.realpath(self._folder))
        revision = repository.revision(name)
        if not (revision or re.fullmatch(r"[0-9a-fA-F]{7,64}", name)):
            raise MisuseError("blame.unknown_target", target=name)
        sessions = list(self._sessions())
        if not revision:  # It may have been rewritten since, or be another repository's.
            self._add_commits(repository, [Revision(name.lower(), 0, [], "")], sessions)
            return Blame(self._ranked(), name)
        self._add_diff(repository, revision, repository.diff(revision), sessions)
        merged = repository.revisions(f"{revision.parents[0]}..{revision.hash}") if revision.parents[1:] else [revision]
        self._add_commits(repository, merged, sessions)
        return Blame(self._ranked(), f"{revision.hash[:8]} {revision.subject}")

    def _pull_request(self, url: str, number: int) -> Blame:
        sessions, mark, branches = list(self._sessions()), fingerprints.of_name(url), []
        for session, work in self._catalog.works(sessions, lambda marks: mark in marks):
            if opened := next((one for one in work.pull_requests if one.url.lower() == url.lower()), None):
                self._add(session, work, _deed("pr", opened, opened.url))
                branches.append(session.branch)
        folders = dict.fromkeys((self._folder, *(author.session.cwd for author in self._authors.values())))
        repositories = (Repository.around(os.path.realpath(folder)) for folder in folders)
        project = re.sub(r"^\w+://|(?:/-)?/[^/]+/\d+$", "", url.lower())
        if repository := next((one for one in repositories if one.is_clone_of(project)), None):
            revision, base = _revision_of(repository, number, branches)
            if revision and (diff := list(repository.diff(revision, base))):
                self._add_diff(repository, revision, diff, sessions)
            else:  # A rebase or a fast-forward leaves no mark of it, but its commits keep their subjects.
                for one in _made_by(list(self._authors.values()), repository):
                    self._add_diff(repository, one, repository.diff(one), sessions)
        return Blame(self._ranked(), url)

    def _kinship(self, repository: Repository, sessions: list[Session]) -> Kinship:
        def worked_in(folder: str) -> list[tuple[Session, Work]]:
            return self._catalog.works([session for session in sessions if session.cwd == folder][:_WITNESSES])

        self._kinships[repository] = self._kinships.get(repository) or Kinship(repository, worked_in)
        return self._kinships[repository]

    def _traced(self, repository: Repository, suspects: list[Suspect], sessions: list[Session]) -> list[Line]:
        tracer = Tracer(suspects, self._kinship(repository, sessions))
        return tracer.lines(self._catalog.works(sessions, tracer.may_have_written))

    def _add_diff(
        self, repository: Repository, revision: Revision, diff: Iterable[FileDiff], sessions: list[Session]
    ) -> None:
        suspects, code = [], {}
        for file in diff:
            before = Text(file.removed)
            for text, lines in ((Text(file.added), file.added), (before, file.removed)):
                suspects.append(Suspect(file.names, text, lambda _: revision.deadline, text is before, before))
                code[id(suspects[-1])] = lines
        by_session: dict[str, list[Line]] = {}
        for line in self._traced(repository, suspects, sessions):
            by_session.setdefault(line.claim.session.key, []).append(line)
        least = min(_LEAST_SHARE * sum(suspect.text.weight for suspect in suspects), _A_REAL_PART)
        for traced in by_session.values():
            if sum(line.weight for line in traced) >= least:
                self._add_lines(traced, lambda line: code[id(line.claim.suspect)][line.number])

    def _add_lines(self, traced: list[Line], code_of: Callable[[Line], str]) -> None:
        """One piece of evidence for each turn and file."""
        found: dict[tuple[str, int, str], Evidence] = {}
        previous: dict[int, tuple[Evidence, int]] = {}
        for line in traced:
            suspect, session, work, change = line.claim[:4]
            place = session.key, change.node, suspect.names[0]
            if place not in found:
                found[place] = Evidence("edit", change.node, change.time, suspect.names[0])
                self._add(session, work, found[place])
            evidence = found[place]
            evidence.weight += line.weight
            if not suspect.is_removed:
                evidence.code.append(code_of(line))
                before, position = previous.get(id(suspect), (None, 0))
                is_next = before is evidence and position + 1 == line.position
                evidence.lines.append((evidence.lines.pop()[0] if is_next else line.number + 1, line.number + 1))
                previous[id(suspect)] = evidence, line.position

    def _add_commits(self, repository: Repository, revisions: list[Revision], sessions: list[Session]) -> None:
        """By hash; or, since a rebase changes that and a squash lists the subjects, by subject."""
        subjects = {subject: one.deadline for one in revisions for subject in _subjects_in(one)}
        marks = {*(fingerprints.of_hash(one.hash) for one in revisions), *map(fingerprints.of_name, subjects)}
        kinship, seen = self._kinship(repository, sessions), set()
        found = self._catalog.works(sessions, lambda held: not marks.isdisjoint(held))
        for session, work in sorted(found, key=lambda one: (bool(one[0].forked_from), one[0].started_at)):
            for commit in work.commits:
                is_same = commit.hash and any(
                    one.hash[: len(commit.hash)] == commit.hash[: len(one.hash)] for one in revisions
                )
                if not is_same and commit.time <= subjects.get(commit.subject, 0):
                    # A subject alone proves little: the session wrote some of it, or its own commit is gone.
                    is_same = session.key in self._authors or (
                        len(commit.subject) >= _SHORTEST_SUBJECT
                        and kinship.is_here(session.repository or session.cwd)
                        and bool(commit.hash)
                        and not repository.is_on_a_branch(commit.hash)
                    )
                if is_same and (commit.time, commit.hash) not in seen:
                    seen.add((commit.time, commit.hash))
                    self._add(session, work, _deed("commit", commit, commit.hash))

    def _add(self, session: Session, work: Work, evidence: Evidence) -> None:
        self._authors.setdefault(session.key, Author(session, work, [])).evidence.append(evidence)

    def _ranked(self) -> list[Author]:
        for author in self._authors.values():
            author.evidence.sort(key=lambda one: (-one.weight, one.time))
        return sorted(self._authors.values(), key=lambda author: (-author.weight, author.evidence[0].time))


def _deed(kind: Literal["commit", "pr"], deed: Commit | PullRequest, name: str) -> Evidence:
    return Evidence(kind, deed.node, deed.time, name=name)


def _lines_in(path: str) -> list[str]:
    if not os.path.isfile(path):
        raise MisuseError("blame.not_a_file", path=path)
    if os.path.getsize(path) > DIFF_LIMIT:
        raise CcrError("blame.too_large", name=path, limit=DIFF_LIMIT >> 20)
    with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        return file.read().removesuffix("\n").split("\n")


def _subjects_in(revision: Revision) -> Iterator[str]:
    for line in revision.message.split("\n"):
        if subject := re.sub(r"^\s*\*? *| \(#\d+\)$", "", line):
            yield subject


def _made_by(openers: list[Author], repository: Repository) -> list[Revision]:
    made = (one for author in openers for one in author.work.commits if one.branch in (None, author.session.branch))
    subjects = {commit.subject: commit.time for commit in made}
    greps = [f"--grep={subject}" for subject in subjects]
    found = repository.revisions("--all", "-F", *greps) if greps else []
    # The newest come first, so the oldest that is late enough stays.
    return list({one.subject: one for one in found if subjects.get(one.subject, float("inf")) <= one.deadline}.values())


def _revision_of(repository: Repository, number: int, branches: list[str | None]) -> tuple[Revision | None, str | None]:
    """The merge or squash of a pull request; or else its branch's tip, and the branch that it is to join."""
    merged = rf"^Merge pull request #{number} |\(#{number}\)$|^See merge request .*!{number}$"
    for revision in repository.revisions("--all", "--reverse", "-E", f"--grep={merged}"):
        if re.search(merged, revision.subject) or revision.parents[1:]:
            return revision, None
    base = next((name for name in ("origin/HEAD", "main", "master") if repository.revision(name)), None)
    tips = (repository.revision(name) for branch in filter(None, branches) for name in (branch, f"origin/{branch}"))
    return next(filter(None, tips), None) if base else None, base
