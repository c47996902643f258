"""Numbers that stand for lines of code, and stay the same when a formatter changes spaces, quotes or line breaks."""

import re
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

_SPACING = b" \t\r\f\v"
_STYLE = b"\"'`;,"
_SHORTEST_HASH = 7
# Where a formatter may have wrapped a line: inside brackets, after a comma, and around an operator.
_WRAP = rb"\n(?:(?<=[(\[,=+&|?]\n)|(?=[)\].?]|&&|\|\|)|(?<=\{\n)(?=[^\n]{0,200},\n))"


def _squeezed(text: str) -> bytes:
    return text.encode(errors="replace").translate(None, _SPACING)


def lines_of(text: str) -> list[bytes]:
    return _squeezed(text).translate(None, _STYLE).split(b"\n")


def statements_of(text: str) -> list[bytes]:
    """As `lines_of`, with wrapped lines joined. A NUL stands where they were."""
    return re.sub(_WRAP, b"\0", _squeezed(text).replace(b"\0", b"")).translate(None, _STYLE).split(b"\n")


def of_statement(statement: bytes) -> int:
    return crc32(statement.replace(b"\0", b""))


def of_text(text: str) -> list[int]:
    """Of each of its lines, and then each of its statements."""
    squeezed = _squeezed(text)
    both = squeezed + b"\n" + re.sub(_WRAP, b"", squeezed)
    return list(map(crc32, both.translate(None, _STYLE).split()))


class Piece(NamedTuple):
    """Part of a line. Its first two bytes say where to look."""

    opening: bytes
    length: int
    checksum: int

    @classmethod
    def of(cls, text: str) -> Piece:
        piece = lines_of(text)[0]
        return cls(piece[:2], len(piece), crc32(piece))

    def places_in(self, lines: bytes) -> Iterator[int]:
        start = -1
        while self.opening and (start := lines.find(self.opening, start + 1)) >= 0:
            if crc32(lines[start : start + self.length]) == self.checksum:
                yield start


def of_name(name: str) -> int:
    """For a file's name, a commit's subject, or a pull request's address."""
    return crc32(f"\n{name.lower()}".encode(errors="replace"))


def of_hash(commit: str) -> int:
    return of_name(commit[:_SHORTEST_HASH])


def packed(numbers: Iterable[int]) -> bytes:
    return array("I", numbers).tobytes()


def unpacked(data: bytes) -> memoryview:
    return memoryview(data).cast("I")
