"""The sessions' saved text. Where the cache lacks it or has it damaged, it comes from the transcript."""

import os
from contextlib import suppress

import msgspec

from ccr.index.index import Index
from ccr.index.text import FOLDED, ORIGINAL, ROLE_MARKS, fold_passages
from ccr.model import Passage, Session

_MEMORY_BUDGET = 16 << 20
_PASSAGE = msgspec.json.Decoder(Passage)
_MARKS = b"".join(ROLE_MARKS.values())


class Corpus:
    """Valid until the next refresh."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.versions = index.text_versions()
        self._in_memory: dict[str, bytes] = {}
        self._room = _MEMORY_BUDGET
        self._is_intact: dict[str, bool] = {}

    def stem(self, session: Session) -> str:
        return self._index.cache.text_stem(session.store, session.id)

    def size(self, session: Session) -> int:
        return self.versions.get(self.stem(session), (0, 0, 0))[1]

    def is_in_memory(self, session: Session) -> bool:
        return session.id in self._in_memory

    def intact_file(self, session: Session) -> str | None:
        """The folded file, if ripgrep can be trusted with it."""
        path = self.stem(session) + FOLDED
        if session.id not in self._is_intact:
            try:
                self._is_intact[session.id] = os.stat(path).st_size == self.size(session)
            except OSError:
                self._is_intact[session.id] = False
        return path if self._is_intact[session.id] and not self._index.cache.unusable_because else None

    def folded(self, session: Session) -> bytes:
        text = self._in_memory.get(session.id)
        if text is None:
            text = self.saved_folded(session)
            if text is None:
                text = fold_passages(self._parse(session))
            if len(text) <= self._room:
                self._room -= len(text)
                self._in_memory[session.id] = text
        return text

    def saved_folded(self, session: Session) -> bytes | None:
        text = self._read(session, FOLDED, 1)
        return None if text and text[0] not in _MARKS else text

    def passages(self, session: Session, numbers: list[int] | None = None) -> list[Passage]:
        """The text as it was written: all of it, or the lines with those numbers in the folded text."""
        data = self._read(session, ORIGINAL, 2)
        if data is not None:
            with suppress(ValueError, IndexError, msgspec.DecodeError):
                if numbers is None:
                    return _PASSAGE.decode_lines(data)
                lines = data.split(b"\n", max(numbers, default=0) + 1)
                return [_PASSAGE.decode(lines[number]) for number in numbers]
        passages = self._parse(session)
        return passages if numbers is None else [passages[n] for n in numbers if n < len(passages)]

    def _read(self, session: Session, suffix: str, field: int) -> bytes | None:
        """Another process may have added to the file since the refresh; that part is left out."""
        stem = self.stem(session)
        if stem not in self.versions or self._index.cache.unusable_because:
            return None
        size = self.versions[stem][field]
        try:
            with open(stem + suffix, "rb") as file:
                data = file.read(size)
        except OSError:
            return None
        return data if len(data) == size and data[-1:] in (b"", b"\n") else None

    def _parse(self, session: Session) -> list[Passage]:
        passages: list[Passage] = []
        # A KeyError means that the session went away in the meantime.
        with suppress(OSError, KeyError):
            self._index.source(session).scan(self._index.unit(session), None, passages.extend)
        self._index.mark_stale(session)
        return passages
