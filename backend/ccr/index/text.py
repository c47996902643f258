"""Each session's searchable text, in two files that have a line for each passage.

`NAME.folded` is what searches scan: a byte for the role, then the text in lower case with single spaces. Folding it
ahead of time lets ripgrep and Python both match plain bytes, so they cannot disagree. `NAME.jsonl` has the same
passages as they were written, for showing.
"""

import os
import re
from contextlib import suppress
from typing import get_args
from unicodedata import normalize

import msgspec

from ccr.model import Passage, Role
from ccr.sources.base import StartOverError

FOLDED, ORIGINAL = ".folded", ".jsonl"
# UTF-8 never uses these bytes, so no query can match one.
ROLE_MARKS: dict[Role, bytes] = {role: bytes([0xF5 + n]) for n, role in enumerate(get_args(Role))}
_END = b"\xff"
_SPACES = bytes.maketrans(b"\n\r\t\v\f\0" + _END, b"      \n")
_RUN_OF_SPACES = re.compile(b"  +")
_FLUSH_AT = 2000
_encode_lines = msgspec.json.Encoder().encode_lines


def fold_case(text: str) -> str:
    return text.lower() if text.isascii() else normalize("NFC", text.casefold())


def _single_spaced(data: bytes) -> bytes:
    return _RUN_OF_SPACES.sub(b" ", data.translate(_SPACES))


def fold(text: str) -> bytes:
    """A query term in the form of the folded files."""
    return _single_spaced(fold_case(text).encode(errors="replace"))


def fold_passages(passages: list[Passage]) -> bytes:
    return _single_spaced(b"".join([ROLE_MARKS[role] + fold_case(text).encode() + _END for role, text in passages]))


class CacheWriteError(Exception):
    """The cache cannot be written, as opposed to a transcript that cannot be read."""


class TextWriter:
    """Continues a session's two files from the sizes that the database has for them.

    It overwrites rather than appends, so whatever a killed process left behind does no harm.
    """

    def __init__(self, stem: str | None, sizes: tuple[int, int] = (0, 0)) -> None:
        self._paths = [stem + FOLDED, stem + ORIGINAL] if stem else []
        self._sizes = list(sizes)
        self._pending: list[Passage] = []
        if any(size and _size_of(path) < size for path, size in zip(self._paths, sizes, strict=False)):
            raise StartOverError

    def add(self, passages: list[Passage]) -> None:
        self._pending += passages
        if len(self._pending) > _FLUSH_AT:
            self._write(is_last=False)

    def finish(self) -> tuple[int, int]:
        self._write(is_last=True)
        return self._sizes[0], self._sizes[1]

    def _write(self, is_last: bool) -> None:
        passages, self._pending = self._pending, []
        contents = (fold_passages(passages), _encode_lines(passages))
        for n, content in enumerate(contents):
            if self._paths:
                try:
                    _write_at(self._paths[n], self._sizes[n], content, is_last)
                except OSError as error:
                    raise CacheWriteError(str(error)) from error
            self._sizes[n] += len(content)


def _write_at(path: str, offset: int, content: bytes, is_last: bool) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        remaining = memoryview(content)
        while remaining:
            written = os.pwrite(descriptor, remaining, offset)
            remaining, offset = remaining[written:], offset + written
        if is_last and os.fstat(descriptor).st_size > offset:
            os.ftruncate(descriptor, offset)
    finally:
        os.close(descriptor)


def _size_of(path: str) -> int:
    try:
        return os.stat(path).st_size
    except OSError:
        return -1


def remove(stem: str) -> None:
    for suffix in (FOLDED, ORIGINAL):
        with suppress(FileNotFoundError):
            os.unlink(stem + suffix)
