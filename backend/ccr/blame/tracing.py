"""For each line of some texts, the one edit that wrote it."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple
from unicodedata import normalize

from ccr.blame.git import DIFF_LIMIT
from ccr.blame.kinship import Kinship
from ccr.blame.matching import Run, Text
from ccr.model import Session
from ccr.search.folding import fold_case
from ccr.sources import fingerprints
from ccr.sources.edits import resolved
from ccr.sources.work import Change, Work

# The least weight of a run, which is about its number of full lines.
_IN_THE_SAME_FILE = 0.07
_FROM_ANOTHER_FILE = 2.5
_PROOF_OF_KINSHIP = 4.0
_PROSE = (".md", ".mdx", ".txt", ".rst", ".diff", ".patch", ".log")


class Suspect(NamedTuple):
    """Lines whose author is wanted."""

    names: list[str]
    """The file's, from the top of the repository. The present one is first."""
    text: Text
    deadline: Callable[[int], float]
    """For a line's number: an edit that came later did not write it."""
    is_removed: bool = False
    earlier: Text | None = None
    """For lines that a commit added: those that it removed."""


class Claim(NamedTuple):
    suspect: Suspect
    session: Session
    work: Work
    change: Change
    run: Run
    folder: str
    """The checkout that the edit was made in."""
    is_same_file: bool


class Line(NamedTuple):
    number: int
    position: int
    weight: float
    claim: Claim


class Tracer:
    def __init__(self, suspects: list[Suspect], kinship: Kinship) -> None:
        self._suspects = suspects
        self._kinship = kinship
        self._by_name: dict[str, list[Suspect]] = {}
        self._by_line: dict[int, list[int]] = {}
        for position, suspect in enumerate(suspects):
            for name in {normalize("NFC", os.path.basename(name)) for name in suspect.names}:
                self._by_name.setdefault(name, []).append(suspect)
            for key in () if suspect.is_removed else suspect.text.telling:
                self._by_line.setdefault(key, []).append(position)
        self._names = set(map(fingerprints.of_name, self._by_name))
        self._telling = set(self._by_line)
        self._marks = self._names | self._telling
        self._lines_in = cache(_lines_in)
        self._enough = min(len(self._telling), 3) or 1

    def may_have_written(self, marks: Collection[int]) -> bool:
        held = self._marks.intersection(marks)
        return len(held) >= self._enough or not held.isdisjoint(self._names)

    def lines(self, candidates: list[tuple[Session, Work]]) -> list[Line]:
        best: dict[tuple[int, int], tuple[tuple[Any, ...], Line]] = {}
        for claim in self._from_kin([claim for one in candidates for claim in self._claims(*one)]):
            suspect, session, _, change, run, _, is_same_file = claim
            # Writing a file whole repeats what was there, so the first to do so is the author. A fork repeats all.
            age = (not change.is_whole, -change.time if change.is_whole else change.time)
            for position, distance in run.distances.items():
                number, place = suspect.text.numbers[position], (id(suspect), position)
                rank = (is_same_file, -distance, age, not session.forked_from, -session.started_at, session.id)
                if change.time <= suspect.deadline(number) and (place not in best or rank > best[place][0]):
                    best[place] = rank, Line(number, position, suspect.text.weights[position], claim)
        return sorted((line for _, line in best.values()), key=lambda line: line.number)

    def _claims(self, session: Session, work: Work) -> Iterator[Claim]:
        for change in work.changes:
            namesakes = self._by_name.get(change.path.rpartition("/")[2], [])
            held = self._telling.intersection(fingerprints.unpacked(change.added))
            if not namesakes and len(held) < self._enough:
                continue
            path = resolved(change.path, session.cwd)
            others = (self._suspects[n] for n in {n for key in held for n in self._by_line[key]})
            for suspect in {id(one): one for one in (*namesakes, *others)}.values():
                folder = self._top_of(path, suspect.names)
                written = set(fingerprints.unpacked(change.removed if suspect.is_removed else change.added))
                runs = list(suspect.text.runs(written, set(fingerprints.unpacked(change.kept))))
                if folder:
                    runs = [run for run in runs if run.weight >= _IN_THE_SAME_FILE] + _within_lines(suspect, change)
                else:
                    runs = [run for run in runs if self._was_moved(run, path, session, suspect)]
                for run in runs:
                    yield Claim(
                        suspect, session, work, change, run, folder or self._folder_of(path, session), bool(folder)
                    )

    def _top_of(self, path: str, names: list[str]) -> str:
        """The checkout in which this is one of those files; empty if there can be none."""
        for name in names:
            if fold_case(path).endswith("/" + fold_case(name)):
                folder = path.rsplit("/", name.count("/") + 1)[0]
                if self._kinship.may_be_top(folder):
                    return folder or "/"
        return ""

    def _was_moved(self, run: Run, path: str, session: Session, suspect: Suspect) -> bool:
        """Whether lines that were written to another file came here from it, and were not only quoted there."""
        text, is_quotation = suspect.text, path.endswith(_PROSE) and not suspect.names[0].endswith(_PROSE)
        if suspect.is_removed or is_quotation or run.weight < min(_FROM_ANOTHER_FILE, max(text.weight / 2, 0.5)):
            return False
        if not self._kinship.is_here(path) and path.startswith(session.cwd + "/"):
            path = self._kinship.top + path.removeprefix(session.cwd)
        remaining = self._lines_in(path)
        return sum(text.weights[p] for p in run.distances if text.keys[p][0] in remaining) < run.weight / 2

    def _folder_of(self, path: str, session: Session) -> str:
        if self._kinship.is_here(path):
            return self._kinship.top
        return session.cwd if path.startswith(session.cwd + "/") else os.path.dirname(path)

    def _from_kin(self, claims: list[Claim]) -> Iterator[Claim]:
        by_folder: dict[str, list[Claim]] = {}
        for claim in claims:
            by_folder.setdefault(claim.folder, []).append(claim)
        for folder, found in by_folder.items():
            is_kin = self._kinship.on_disk(folder)
            if is_kin is None:
                weights: dict[tuple[int, int], float] = {}
                for claim in (one for one in found if one.is_same_file):
                    weights |= {(id(claim.suspect), p): claim.suspect.text.weights[p] for p in claim.run.distances}
                sessions = list({claim.session.key: (claim.session, claim.work) for claim in found}.values())
                is_kin = sum(weights.values()) >= _PROOF_OF_KINSHIP or self._kinship.is_suggested(folder, sessions)
            yield from found if is_kin else ()


def _within_lines(suspect: Suspect, change: Change) -> list[Run]:
    found: set[int] = set()
    for old, new in () if suspect.is_removed else change.pieces:
        if suspect.earlier is None or suspect.earlier.holding(old):
            found |= suspect.text.holding(new)
    return [Run(suspect.text.weights[position], {position: 0}) for position in found]


def _lines_in(path: str) -> set[int]:
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            return set(fingerprints.of_text(file.read(DIFF_LIMIT)))
    return set()
