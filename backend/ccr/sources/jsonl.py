"""Reading JSON Lines quickly, where a bad line costs only that line."""

import os
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import IO, Annotated

import msgspec

from ccr.model import Problem

Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)]
"""A token count. The bound keeps a corrupt one from overflowing a sum."""

LINE_LIMIT = 256 << 20
BLOCK_SIZE = 256 << 10
_FIRST_LINE_LIMIT = 8 << 20
_DECODE_ERRORS = (ValueError, RecursionError, msgspec.MsgspecError)


class Records[T]:
    """Iterates over a stream's records in batches, from the stream's position to its last complete line."""

    def __init__(
        self,
        stream: IO[bytes],
        path: str,
        decoder: msgspec.json.Decoder[T],
        witness: Callable[[bytes | memoryview], None] | None = None,
    ) -> None:
        """`witness` is shown the bytes of the lines as they are decoded."""
        self._witness = witness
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
        if self._witness:
            self._witness(lines)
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


def read_lines[T](path: str, decoder: msgspec.json.Decoder[T], problems: list[Problem]) -> Iterator[T]:
    """Every record of a file. The lines that could not be read are added to `problems` at the end."""
    with open(path, "rb") as stream:
        records = Records(stream, path, decoder)
        for batch in records:
            yield from batch
    problems += records.problems


def decode_leniently[T](data: bytes | msgspec.Raw, decoder: msgspec.json.Decoder[T]) -> T | None:
    """One JSON value, without any field that has the wrong type; None if it is of another type altogether."""
    try:
        return decoder.decode(data)
    except _DECODE_ERRORS:
        from ccr.sources.salvage import salvage

        record: T | None = salvage(bytes(data), decoder.type)
        return record


def first_record[T](stream: IO[bytes], decoder: msgspec.json.Decoder[T]) -> T | None:
    """The first readable record, without reading far beyond it.

    A very long line is passed over in pieces. This runs during discovery, where a lack of memory would cost every row.
    """
    while line := stream.readline(_FIRST_LINE_LIMIT):
        if (record := decode_leniently(line, decoder)) is not None:
            return record
    return None


def read_json[T](path: str, decoder: msgspec.json.Decoder[T]) -> T | None:
    """A small file that holds one object; None if it is missing or is something else."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as stream:
            return decode_leniently(stream.read(), decoder)
    except OSError:
        return None


def load_json[T](path: str, decoder: msgspec.json.Decoder[T]) -> T:
    """For a file that a session cannot do without. Raises OSError in place of giving None."""
    if (value := read_json(path, decoder)) is None:
        raise OSError(0, f"{os.path.basename(path)} is missing or damaged", path)
    return value
