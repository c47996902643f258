"""Every session's folded text in one file, for finding substrings. It is derived from the database when first needed.

A session's title and passages are followed by a NUL. One that changes is appended anew, until half the file is stale.
"""

import os
from collections.abc import Collection, Generator, Iterator
from contextlib import suppress
from functools import cached_property
from io import BytesIO
from typing import IO

from msgspec import DecodeError, Struct, msgpack

from ccr import atomic, paths
from ccr.index.cache import CacheWriteError
from ccr.index.index import Index
from ccr.model import Passage
from ccr.search import ripgrep
from ccr.search.folding import fold_passages
from ccr.search.terms import Term, bytes_pattern
from ccr.sources.discovery import File, digest, stat_file

WORTH_RIPGREP = 12 << 20
_BYTES_PER_SESSION = 8_000  # what reading one costs, as bytes scanned
_SESSIONS_PER_STEP = 100


class Stretch(Struct, array_like=True, gc=False):
    version: int
    start: int
    length: int


class _Contents(Struct):
    state: bytes = b""
    """The database's, when this was written."""
    file: File | None = None
    stretches: dict[str, Stretch] = {}


class Corpus:
    """Valid until the next refresh. It keeps its file open, so other processes may replace that meanwhile."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._path = os.path.join(index.cache.text_folder, "folded")
        self._contents_path = os.path.join(index.cache.text_folder, "contents")
        self._file: IO[bytes] = BytesIO()
        self.stretches: dict[str, Stretch] = {}
        """By key."""
        self.state = b""

    def passages(self, key: str, title: str) -> list[Passage]:
        """As they were written, one for each line of the folded text."""
        return [Passage("title", title), *self._index.rows.passages(key)]

    def folded(self, key: str) -> bytes:
        if stretch := self.stretches.get(key):
            self._file.seek(stretch.start)
            return self._file.read(stretch.length)
        return b""

    def holders(self, term: Term, candidates: Collection[str]) -> set[str]:
        """Those of these keys whose text holds the term."""
        if self._is_worth_ripgrep(candidates) and (found := self._ask_ripgrep(term)) is not None:
            candidates = found.intersection(candidates)
            if term.roles is None:
                return candidates
        return {key for key in candidates if term.is_in(self.folded(key))}

    def close(self) -> None:
        self._file.close()

    __del__ = close  # results may outlive a refresh

    def _is_worth_ripgrep(self, candidates: Collection[str]) -> bool:
        each = _BYTES_PER_SESSION + self._file.seek(0, os.SEEK_END) // max(len(self.stretches), 1)
        return len(candidates) * each >= WORTH_RIPGREP and not isinstance(self._file, BytesIO)

    @cached_property
    def _keys_by_start(self) -> dict[int, str]:
        return {stretch.start: key for key, stretch in self.stretches.items()}

    def _ask_ripgrep(self, term: Term) -> set[str] | None:
        starts = ripgrep.records_matching(f"(?-u){bytes_pattern(term.spellings).decode()}", self._path)
        with suppress(OSError):
            if starts is not None and os.path.samestat(os.stat(self._path), os.fstat(self._file.fileno())):
                return set(filter(None, map(self._keys_by_start.get, starts)))
        return None

    def opening(self) -> Generator[None, None, None]:
        """Bring the file up to date, in short steps. If it cannot be written, the text is held in memory."""
        cache = self._index.cache
        self.state = cache.note("state", bytes) or b""
        if self._open().state == self.state:
            return
        if not cache.unusable_because:
            with suppress(OSError, CacheWriteError):
                yield from cache.while_locked(self._updating())
                return
        self.close()
        self._file, self.stretches = BytesIO(), {}
        yield from self._appending()

    def _open(self) -> _Contents:
        """Empty if the file is missing, or is not exactly as ccr left it."""
        self.close()
        with suppress(OSError, DecodeError), open(self._contents_path, "rb") as listing:
            contents = msgpack.decode(listing.read(), type=_Contents)
            self._file = open(self._path, "rb", buffering=0)  # noqa: SIM115
            if contents.file == _signature(self._path):
                self.stretches = contents.stretches
                return contents
        self.close()
        self._file, self.stretches = BytesIO(), {}
        return _Contents()

    def _updating(self) -> Iterator[None]:
        self.state = self._index.cache.note("state", bytes) or b""
        contents = self._open()
        if contents.state == self.state:
            return
        paths.make_private_dir(self._index.cache.text_folder)
        if not contents.file or contents.file.size > 2 * sum(one.length + 1 for one in self.stretches.values()):
            self.stretches = {}
            with suppress(FileNotFoundError):
                os.unlink(self._path)
        self.close()
        with open(self._path, "ab", opener=paths.open_private) as self._file:
            yield from self._appending()
        atomic.write(self._contents_path, msgpack.encode(_Contents(self.state, _signature(self._path), self.stretches)))
        self._file = open(self._path, "rb", buffering=0)  # noqa: SIM115

    def _appending(self) -> Iterator[None]:
        before, self.stretches = self.stretches, {}
        for number, (key, title, checksum) in enumerate(self._index.rows.text_versions()):
            stretch, version = before.get(key), digest((title, checksum))
            if stretch is None or stretch.version != version:
                text = fold_passages(self.passages(key, title))
                stretch = Stretch(version, self._file.tell(), len(text))
                self._file.write(text + b"\0")
                if not number % _SESSIONS_PER_STEP:
                    yield
            self.stretches[key] = stretch


def _signature(path: str) -> File:
    file = stat_file(path)
    file.path = ""
    return file
