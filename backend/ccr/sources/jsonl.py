"""Reading JSON Lines quickly, where a bad line costs only that line."""

import os
from collections.abc import Iterator
from io import BytesIO
from typing import IO, Generic, TypeVar
from zlib import crc32

import msgspec
from msgspec import Struct

from ccr.model import Problem
from ccr.sources.base import File, StartOverError

T = TypeVar("T")

LINE_LIMIT = 256 << 20
BLOCK_SIZE = 256 << 10
# A session smaller than this parses in about a millisecond, so no state is kept to continue from.
WORTH_CONTINUING = 256 << 10
_CHECKED_BYTES = 8 << 10
_FIRST_LINE_LIMIT = 8 << 20
_DECODE_ERRORS = (ValueError, RecursionError, msgspec.MsgspecError)


class Cursor(Struct, array_like=True):
    """How far a file was read, and enough about it to tell an append from any other change."""

    file: File
    offset: int
    checksum: int


def _checksum(descriptor: int, offset: int) -> int:
    length = min(offset, _CHECKED_BYTES)
    return crc32(os.pread(descriptor, length, offset - length), crc32(os.pread(descriptor, length, 0)))


def cursor_at(file: File, offset: int) -> Cursor:
    with open(file.path, "rb", buffering=0) as stream:
        return Cursor(file, offset, _checksum(stream.fileno(), offset))


def appended_from(file: File, cursor: Cursor) -> int:
    """The offset at which a file's unread lines start. Raises StartOverError unless it only grew."""
    before = cursor.file
    if file == before:
        return cursor.offset
    if (file.path, file.inode) != (before.path, before.inode):
        raise StartOverError
    if file.size <= before.size or file.mtime_ns < before.mtime_ns:
        raise StartOverError
    with open(file.path, "rb", buffering=0) as stream:
        if _checksum(stream.fileno(), cursor.offset) != cursor.checksum:
            raise StartOverError
        # A last line that was whole but for its newline has been read; it must not have grown.
        if cursor.offset and b"\n" not in os.pread(stream.fileno(), 2, cursor.offset - 1):
            raise StartOverError
    return cursor.offset


class Records(Generic[T]):
    """Iterates over a stream's records in batches, from the stream's position to its last complete line."""

    def __init__(self, stream: IO[bytes], path: str, decoder: msgspec.json.Decoder[T]) -> None:
        self.offset = stream.tell()
        """Where the first unread line starts."""
        self.problems: list[Problem] = []
        self._stream = stream
        self._path = path
        self._decoder = decoder

    def __iter__(self) -> Iterator[list[T]]:
        while block := self._stream.read(BLOCK_SIZE):
            end = block.rfind(b"\n") + 1
            if end:
                yield self._decode(memoryview(block)[:end])
            if end == len(block):
                continue
            line = self._finish_line(block[end:])
            if line is None:
                continue
            if line.endswith(b"\n"):
                records = self._decode(line)
                del line  # a long one should not stay in memory while its record is worked on
                yield records
                continue
            # The agent may still be writing this line, so it is not consumed unless it is whole.
            if (record := decode_leniently(line, self._decoder)) is not None:
                self.offset += len(line)
                yield [record]
            return

    def _finish_line(self, start: bytes) -> bytes | None:
        """The line that `start` opens, or None if it is over the limit and was skipped."""
        piece = self._stream.readline(BLOCK_SIZE)
        if len(piece) < BLOCK_SIZE or piece.endswith(b"\n"):
            return start + piece
        # Measure a long line first, so that it is held once, or not at all.
        while piece and not piece.endswith(b"\n"):
            piece = self._stream.readline(BLOCK_SIZE)
        length = self._stream.tell() - self.offset
        if length > LINE_LIMIT:
            self.problems.append(Problem("long_line", self._path, self.offset))
            self.offset += length
            return None
        self._stream.seek(self.offset)
        return self._stream.read(length)

    def _decode(self, lines: bytes | memoryview) -> list[T]:
        try:
            records = self._decoder.decode_lines(lines)
        except _DECODE_ERRORS:
            records = []
            offset = self.offset
            for line in BytesIO(lines):
                if (record := decode_leniently(line, self._decoder)) is not None:
                    records.append(record)
                elif not line.isspace():
                    self.problems.append(Problem("bad_line", self._path, offset))
                offset += len(line)
        self.offset += len(lines)
        return records


def decode_leniently(data: bytes, decoder: msgspec.json.Decoder[T]) -> T | None:
    """One JSON object, without any field that has the wrong type; None if it is not an object at all."""
    try:
        return decoder.decode(data)
    except _DECODE_ERRORS:
        from ccr.sources.salvage import salvage

        record: T | None = salvage(data, decoder.type)
        return record


def first_record(stream: IO[bytes], decoder: msgspec.json.Decoder[T]) -> T | None:
    """The first readable record, without reading far beyond it.

    A very long line is passed over in pieces. This runs during discovery, where a lack of memory would cost every row.
    """
    while line := stream.readline(_FIRST_LINE_LIMIT):
        if (record := decode_leniently(line, decoder)) is not None:
            return record
    return None


def read_json(path: str, decoder: msgspec.json.Decoder[T]) -> T | None:
    """A small file that holds one object; None if it is missing or is something else."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as stream:
            return decode_leniently(stream.read(), decoder)
    except OSError:
        return None
