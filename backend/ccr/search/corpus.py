"""What searches derive from the database when first needed: all the folded text in one file, and its word index.

A session's title and passages are followed by a NUL. One that changes is appended anew, until half the file is stale.
The word index knows a session by where its text starts.
"""

import os
from collections.abc import Collection, Generator, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from io import BytesIO
from typing import IO

from msgspec import DecodeError, Struct, msgpack

from ccr import atomic, paths
from ccr.index.cache import CacheWriteError, empty_folder
from ccr.index.index import Index
from ccr.model import Passage
from ccr.search import ripgrep
from ccr.search.folding import fold_passages
from ccr.search.passages import SessionText
from ccr.search.terms import Term, bytes_pattern
from ccr.search.word_index import ERRORS, WordIndex
from ccr.sources.discovery import digest, stamp_of

WORTH_RIPGREP = 12 << 20
_BYTES_PER_SESSION = 8_000  # what reading one costs, as bytes scanned
_BYTES_PER_STEP = 100_000
_TEXTS_KEPT = _PAIRS_KEPT = 100


class Stretch(Struct, array_like=True, gc=False):
    version: int
    start: int
    length: int


class _Contents(Struct):
    state: bytes = b""
    """The database's, when this was written."""
    stamp: int = 0
    """Of the files, as ccr left them."""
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
        self.words: WordIndex
        self.text = lru_cache(_TEXTS_KEPT)(lambda key: SessionText(self.folded(key)))
        self.pair_scores = lru_cache(_PAIRS_KEPT)(lambda stems, only_user: self.words.pair_scores(stems, only_user))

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
        found = self._ask_ripgrep(term, candidates)
        if found is not None and term.is_its_spellings:
            return found
        return {key for key in (candidates if found is None else found) if term.is_in(self.folded(key))}

    def might_hold(self, term: Term, candidates: Collection[str]) -> set[str]:
        """Less those that can be ruled out quickly."""
        found = self._ask_ripgrep(term, candidates)
        return set(candidates) if found is None else found

    def close(self) -> None:
        self._file.close()

    __del__ = close  # results may outlive a refresh

    def _is_worth_ripgrep(self, candidates: Collection[str]) -> bool:
        each = _BYTES_PER_SESSION + self._file.seek(0, os.SEEK_END) // max(len(self.stretches), 1)
        return len(candidates) * each >= WORTH_RIPGREP and not isinstance(self._file, BytesIO)

    @cached_property
    def keys_by_start(self) -> dict[int, str]:
        return {stretch.start: key for key, stretch in self.stretches.items()}

    def _ask_ripgrep(self, term: Term, candidates: Collection[str]) -> set[str] | None:
        if not self._is_worth_ripgrep(candidates):
            return None
        starts = ripgrep.records_matching(f"(?-u){bytes_pattern(term.spellings).decode()}", self._path)
        with suppress(OSError):
            if starts is not None and os.path.samestat(os.stat(self._path), os.fstat(self._file.fileno())):
                return {key for key in map(self.keys_by_start.get, starts) if key and key in candidates}
        return None

    def opening(self) -> Generator[None, None, None]:
        """Bring the files up to date, in short steps. If they cannot be written, the result is in memory."""
        cache = self._index.cache
        if self._open() == self._database_state():
            return
        if not cache.unusable_because:
            with suppress(*ERRORS, CacheWriteError), cache.locking() as waiting:
                yield from waiting
                for _ in self._updating():
                    cache.show_progress()
                    yield
                return
        with suppress(*ERRORS, DecodeError):
            yield from self._borrowing()
            return
        self.close()
        self._file, self.stretches, self.words = BytesIO(), {}, WordIndex(None)
        yield from self._appending()

    def _borrowing(self) -> Iterator[None]:
        """For a read-only cache. tantivy writes a lock even to read, so it gets a folder of links for a moment."""
        from tempfile import TemporaryDirectory

        self.close()
        with TemporaryDirectory() as folder, open(self._path, "rb") as text:
            self._file, self.stretches = BytesIO(text.read()), self._contents().stretches
            self._file.seek(0, os.SEEK_END)
            for path in self._word_files():
                os.symlink(path, os.path.join(folder, os.path.basename(path)))
            self.words = WordIndex(folder)
            yield from self._appending()

    def _database_state(self) -> bytes:
        return self._index.cache.note("state", bytes) or b"no rows"

    def _word_files(self) -> list[str]:
        folder = self._index.cache.words_folder
        return sorted(f"{folder}/{name}" for name in os.listdir(folder) if not name.endswith(".lock"))

    def _stamp(self) -> int:
        return digest(list(map(stamp_of, (self._path, *self._word_files()))))

    def _contents(self) -> _Contents:
        with open(self._contents_path, "rb") as listing:
            contents = msgpack.decode(listing.read(), type=_Contents)
        if contents.stamp != self._stamp():
            raise DecodeError("the files are not as ccr left them")
        return contents

    def _open(self) -> bytes:
        """The state that the files are in. Empty if they are missing, or not exactly as ccr left them."""
        self.close()
        with suppress(*ERRORS, DecodeError):
            contents = self._contents()
            self._file = open(self._path, "rb", buffering=0)  # noqa: SIM115
            self.words, self.stretches = WordIndex(self._index.cache.words_folder), contents.stretches
            if contents.stamp == self._stamp():
                return contents.state
        self.close()
        self._file, self.stretches = BytesIO(), {}
        return b""

    def _updating(self) -> Iterator[None]:
        cache, wanted = self._index.cache, self._database_state()
        if (state := self._open()) == wanted:
            return
        if not state or os.path.getsize(self._path) > 2 * sum(one.length + 1 for one in self.stretches.values()):
            for folder in (cache.text_folder, cache.words_folder):
                empty_folder(paths.make_private_dir(folder))
            self.stretches, self.words = {}, WordIndex(cache.words_folder)
        self.close()
        with open(self._path, "ab", opener=paths.open_private) as self._file:
            yield from self._appending()
        contents = _Contents(wanted, self._stamp(), self.stretches)
        atomic.write(self._contents_path, msgpack.encode(contents))
        self._file = open(self._path, "rb", buffering=0)  # noqa: SIM115

    def _appending(self) -> Iterator[None]:
        before, self.stretches, paused_at = self.stretches, {}, self._file.tell()
        try:
            for key, title, checksum in self._index.rows.text_versions():
                version = digest((title, checksum))
                if key in before and before[key].version == version:
                    self.stretches[key] = before.pop(key)
                    continue
                passages, start = self.passages(key, title), self._file.tell()
                text = fold_passages(passages)
                self._file.write(text + b"\0")
                self.words.add(start, passages)
                self.stretches[key] = Stretch(version, start, len(text))
                if start - paused_at > _BYTES_PER_STEP:
                    paused_at = start
                    yield
            for stale in before.values():
                self.words.remove(stale.start)
            self.words.commit()
        finally:
            self.words.abandon()
