"""Reading only what was appended to a large JSON Lines file.

The builder's draft and the decoder's own state are saved where the file ends. The next scan takes both up again, but
only if every byte before that point is unchanged, so its result is always that of a fresh one.
"""

import os
from collections.abc import Iterator

from msgspec import Struct, json, msgpack
from xxhash import xxh3_64

from ccr.sources.builder import Builder, Draft
from ccr.sources.discovery import digest
from ccr.sources.jsonl import BLOCK_SIZE, Records


class _Point[S](Struct):
    offset: int
    checksum: int
    context: int
    passages: int
    draft: Draft
    state: S


class Log:
    """Call `resume`, read `records`, and `save` before telling the builder anything that a later line could undo."""

    def __init__(self, path: str, out: Builder, context: int = 0) -> None:
        """`context` changes whenever anything that is read before this file does."""
        self._path, self._out, self._context = path, out, digest((path, context))
        self._offset = 0
        self._hash = xxh3_64()
        self.is_torn = False
        """The file ends in part of a line."""

    def resume[S](self, kind: type[S]) -> S | None:
        """The decoder's saved state, with the builder back at that point; None if the file must be read whole."""
        saved, passages = self._out.earlier or (None, [])
        if not (saved and saved.log):
            return None
        point: _Point[S] = msgpack.decode(saved.log, type=_Point[kind])  # type: ignore[valid-type]
        checksum, buffer = xxh3_64(), memoryview(bytearray(BLOCK_SIZE))
        with open(self._path, "rb", buffering=0) as file:
            while count := file.readinto(buffer[: point.offset - file.tell()]):
                checksum.update(buffer[:count])
        if (checksum.intdigest(), self._context) != (point.checksum, point.context):
            return None
        self._offset, self._hash = point.offset, checksum
        self._out.start(point.draft, passages[: point.passages])
        return point.state

    def records[R](self, decoder: json.Decoder[R]) -> Iterator[list[R]]:
        with open(self._path, "rb") as stream:
            stream.seek(self._offset)
            if 0 < self._out.from_end < (size := os.fstat(stream.fileno()).st_size):
                stream.seek(size - self._out.from_end)  # The part of a line there counts as a bad one.
            records = Records(stream, self._path, decoder, self._hash.update if self._out.earlier else None)
            yield from records
            self.is_torn = records.offset < stream.tell()
            # A last line that was whole but for its newline may yet grow.
            is_whole = records.offset and os.pread(stream.fileno(), 1, records.offset - 1) == b"\n"
        self._offset = records.offset if is_whole else 0
        self._out.tally.problems += records.problems

    def save(self, state: object) -> None:
        out = self._out
        if out.earlier and self._offset:
            point = _Point(self._offset, self._hash.intdigest(), self._context, len(out.passages), out.draft, state)
            out.saved.log = msgpack.encode(point)
