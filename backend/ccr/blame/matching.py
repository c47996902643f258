"""Which lines of a text an edit wrote.

A rare line that the edit holds is an anchor. From there, a run takes in the neighbours that the edit holds too, which
is how a line such as `}` gets an author. A run counts if its lines are long and rare enough.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from ccr.sources import fingerprints

_FULL_LINE = 40
"""The characters of a line that weighs 1, unless the text repeats it."""
_RARE = 3
_SHORTEST_PIECE = 4
_has_word = re.compile(rb"[\w\x80-\xff]").search


class Run(NamedTuple):
    weight: float
    distances: dict[int, int]
    """For each line that the edit wrote, how far it is from an anchor."""


class Text:
    """A file, or the lines of it that a commit touched. Positions count only the lines that are not blank."""

    def __init__(self, lines: dict[int, str]) -> None:
        self.numbers: list[int] = []
        self.keys: list[tuple[int, int]] = []
        """The fingerprints of each line, and of the statement that it is part of."""
        self._breaks: set[int] = set()
        """The positions that follow lines which were left out."""
        self._positions: dict[int, list[int]] = {}
        lengths: list[int] = []
        squeezed: list[bytes] = []
        for first, stretch in _stretches(lines):
            self._breaks.add(len(self.keys))
            statements = (one for one in fingerprints.statements_of(stretch) for one in [one] * (one.count(0) + 1))
            for number, (line, statement) in enumerate(zip(fingerprints.lines_of(stretch), statements, strict=True)):
                if line:
                    keys = crc32(line), fingerprints.of_statement(statement)
                    for key in set(keys):
                        self._positions.setdefault(key, []).append(len(self.keys))
                    self.keys.append(keys)
                    squeezed.append(line)
                    self.numbers.append(first + number)
                    lengths.append(min(len(line), _FULL_LINE) if _has_word(line) else 0)
        self._joined = b"\n".join(squeezed)
        self._copies = [len(self._positions[line]) for line, _ in self.keys]
        self.weights = [length / _FULL_LINE / copies for length, copies in zip(lengths, self._copies, strict=True)]
        self.weight = sum(self.weights)
        self.anchors = {
            key
            for keys, weight, copies in zip(self.keys, self.weights, self._copies, strict=True)
            for key in keys
            if weight and copies <= _RARE
        }
        self.telling = {
            key for keys, weight in zip(self.keys, self.weights, strict=True) if weight >= 0.5 for key in keys
        }

    def runs(self, written: set[int], kept: set[int]) -> Iterator[Run]:
        """`kept` is what the edit left as it was. It leads to the written lines around it, but has other authors."""

        def is_held(position: int) -> bool:
            line, statement = self.keys[position]
            return line in written or line in kept or statement in written or statement in kept

        end = 0
        for start in sorted({p for key in self.anchors & (written | kept) for p in self._positions[key]}):
            if start < end:
                continue
            end = start + 1
            while start not in self._breaks and is_held(start - 1):
                start -= 1
            while end < len(self.keys) and end not in self._breaks and is_held(end):
                end += 1
            own = [
                position
                for position, (line, statement) in enumerate(self.keys[start:end], start)
                if line in written or (statement in written and line not in kept)
            ]
            if own:
                distances = self._distances(start, end)
                yield Run(sum(self.weights[start:end]), {position: distances[position - start] for position in own})

    def holding(self, piece: fingerprints.Piece) -> set[int]:
        """The lines that have it as a part, if they are few and no line is just that."""
        if piece.length < _SHORTEST_PIECE or piece.checksum in self._positions:
            return set()
        places = list(islice(piece.places_in(self._joined), _RARE + 1))
        return {self._joined.count(b"\n", 0, place) for place in places} if len(places) <= _RARE else set()

    def _distances(self, start: int, end: int) -> list[int]:
        far = len(self.keys)  # the same for every run, or the shorter would win
        found = [0 if self.weights[p] and self._copies[p] == 1 else far for p in range(start, end)]
        for n in range(1, len(found)):
            found[n] = min(found[n], found[n - 1] + 1)
        # What closes a block belongs with the lines above it, so those below count as further off.
        for n in reversed(range(len(found) - 1)):
            found[n] = min(found[n], found[n + 1] + _RARE)
        return found


def _stretches(lines: dict[int, str]) -> Iterator[tuple[int, str]]:
    for first in (number for number in lines if number - 1 not in lines):
        end = first
        while end in lines:
            end += 1
        yield first, "\n".join(lines[number] for number in range(first, end))
