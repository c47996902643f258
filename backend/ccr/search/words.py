"""Lists of distinct words, each with the sessions that hold it.

A term without spaces or punctuation is in a session exactly when it is inside one of the session's words, and the
lists are a small fraction of the text. Each list covers a few hundred sessions, so that it takes little memory to
build and stays useful when some of them change. They are only an accelerator: the picker and the dashboard build them
while idle, and a session that none covers is searched directly.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from functools import reduce
from itertools import accumulate, compress
from operator import or_
from typing import NamedTuple

import msgspec
from msgspec import Struct

from ccr import atomic, paths
from ccr.index.cache import FAILURES
from ccr.index.index import Index
from ccr.model import Session
from ccr.search.corpus import Corpus
from ccr.search.terms import WORD_BYTES, Term, TypoTerm

_MASK_BYTES = 32
_SESSIONS_PER_LIST = _MASK_BYTES * 8
_TEXT_PER_LIST = 8 << 20
WORTH_BUILDING = 1 << 20
_WORDS_PER_SESSION = 15  # looking up this many costs as much as searching one session directly
_REMEMBERED_TERMS = 16
_AS_NUMBERS = bytes.maketrans(b"01", b"\0\1")
_WORD = re.compile(rb"[%s]+" % WORD_BYTES)
_WORDS_ONLY = bytes(byte if _WORD.match(bytes([byte])) else 32 for byte in range(256))


class _Head(Struct, array_like=True):
    members: list[tuple[str, int]]
    """For each bit of a mask: a session's text stem, without the folder, and its signature."""
    words: bytes
    starts: bytes


class _Found(NamedTuple):
    holders: int
    is_complete: bool
    words: dict[int, int] | None
    """The number and mask of every word that holds the term, unless the scan stopped early."""


class _WordList:
    """A file of the head's length, the head, and a mask for each word. The masks are read as they are needed."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._file = open(path, "rb")  # noqa: SIM115
        size = os.fstat(self._file.fileno()).st_size
        head_size = min(int.from_bytes(self._file.read(8)), size)
        head = msgspec.msgpack.decode(self._file.read(head_size), type=_Head)
        self.members, self._words, self._starts = head.members, head.words, memoryview(head.starts).cast("I")
        self._masks_at = 8 + head_size
        if size != self._masks_at + (len(self._starts) - 1) * _MASK_BYTES:
            raise ValueError(path)
        self._earlier: dict[bytes, _Found] = {}
        self.ids = [name.partition("-")[2] for name, _ in self.members]
        self.current = 0
        """The mask of the members that have not changed since."""

    def ids_in(self, mask: int) -> Iterable[str]:
        return compress(self.ids, f"{mask & self.current:b}".encode()[::-1].translate(_AS_NUMBERS))

    def lookup(self, term: Term) -> tuple[int, bool]:
        """The mask of the members that hold a one-word term, and whether there can be no others."""
        if isinstance(term, TypoTerm):
            return self._scan(term)[:2]
        needle, words, starts = term.needle, self._words, self._starts
        if needle not in self._earlier:
            # As the user types, only the words that held the last term can hold this one.
            shorter = self._earlier.get(needle[:-1])
            if shorter and shorter.words is not None:
                held = {
                    n: mask for n, mask in shorter.words.items() if words.find(needle, starts[n], starts[n + 1]) >= 0
                }
                self._earlier[needle] = _Found(reduce(or_, held.values(), 0), True, held)
            else:
                self._earlier[needle] = self._scan(term)
            if len(self._earlier) > _REMEMBERED_TERMS:
                del self._earlier[next(iter(self._earlier))]
        return self._earlier[needle][:2]

    def _scan(self, term: Term) -> _Found:
        holders, held, descriptor = 0, {}, self._file.fileno()
        for seen, (start, _) in enumerate(term.anywhere(self._words)):
            number = bisect_right(self._starts, start) - 1
            held[number] = int.from_bytes(os.pread(descriptor, _MASK_BYTES, self._masks_at + number * _MASK_BYTES))
            holders |= held[number]
            # A short term is inside thousands of words, but the commonest come first and settle nearly everyone.
            undecided = len(self.members) - holders.bit_count()
            if seen >= _WORDS_PER_SESSION * undecided:
                return _Found(holders, not undecided, None)
        return _Found(holders, True, held)

    def close(self) -> None:
        self._file.close()


class WordLists:
    """Valid until the next refresh."""

    def __init__(self, index: Index, corpus: Corpus) -> None:
        self._index = index
        self._corpus = corpus
        self._folder = index.cache.derived_folder
        self._lists: list[_WordList] = []
        self._outdated: list[str] = []
        self._covered: set[str] = set()
        if not index.cache.unusable_because and os.path.isdir(self._folder):
            for name in sorted(os.listdir(self._folder)):
                self._load(os.path.join(self._folder, name))

    def _load(self, path: str) -> None:
        try:
            words = _WordList(path)
        except (OSError, ValueError, TypeError, msgspec.DecodeError):
            self._outdated.append(path)
            return
        current = 0
        for bit, (name, signature) in enumerate(words.members):
            version = self._corpus.versions.get(f"{self._index.cache.text_folder}/{name}")
            if version and version[0] == signature and name not in self._covered:
                current += 1
                if name.partition("-")[0] in self._index.sources:
                    words.current |= 1 << bit
        if current * 2 < len(words.members):
            self._outdated.append(path)
        if words.current and current * 2 >= len(words.members):
            self._lists.append(words)
            self._covered.update(name for bit, (name, _) in enumerate(words.members) if words.current >> bit & 1)
        else:
            words.close()

    def decide(self, term: Term) -> tuple[set[str], set[str]]:
        """The ids of the sessions whose text surely holds a term, and of those whose text surely lacks it."""
        present: set[str] = set()
        absent: set[str] = set()
        pieces = [term] if term.is_one_word else [Term(piece.decode()) for piece in _WORD.findall(term.needle)]
        if isinstance(term, TypoTerm) and not term.is_one_word:
            return present, absent
        for words in self._lists:
            possible = -1
            for piece in sorted(pieces, key=lambda piece: -len(piece.needle))[:3]:
                mask, is_complete = words.lookup(piece)
                if is_complete:
                    possible &= mask
                if piece is term and term.roles is None and mask:
                    present.update(words.ids_in(mask))
            if possible != -1:
                absent.update(words.ids_in(~possible))
        return present, absent

    def build(self, sessions: Iterable[Session]) -> Generator[None, None, None]:
        """Cover the sessions that no list does, in worker processes, yielding often."""
        corpus = self._corpus
        uncovered = [session for session in sessions if f"{session.store}-{session.id}" not in self._covered]
        if self._index.cache.unusable_because or sum(map(corpus.size, uncovered)) < WORTH_BUILDING:
            return

        from ccr.index.workers import in_parallel

        with suppress(OSError, *FAILURES), closing(in_parallel(self._make, self._groups(uncovered))) as batches:
            for batch in batches:
                for _, (members, content) in batch:
                    yield from self._index.cache.wait_for_lock()
                    try:
                        self._save(members, content)
                    finally:
                        self._index.cache.unlock()
                yield

    def _groups(self, sessions: list[Session]) -> list[list[Session]]:
        groups: list[list[Session]] = []
        room = 0
        for session in sessions:
            if room <= 0 or len(groups[-1]) == _SESSIONS_PER_LIST:
                groups.append([])
                room = _TEXT_PER_LIST
            groups[-1].append(session)
            room -= self._corpus.size(session)
        return groups

    def _make(self, sessions: list[Session]) -> tuple[list[tuple[str, int]], bytes]:
        from array import array

        os.nice(10)
        members: list[tuple[str, int]] = []
        masks: dict[bytes, int] = {}
        known = masks.get
        for session in sessions:
            if (text := self._corpus.saved_folded(session)) is not None:
                bit = 1 << len(members)
                stem = self._corpus.stem(session)
                members.append((os.path.basename(stem), self._corpus.versions[stem][0]))
                for word in _distinct_words(text):
                    masks[word] = known(word, 0) | bit
        words = sorted(masks, key=lambda word: -masks[word].bit_count())
        starts = array("I", accumulate((len(word) + 1 for word in words), initial=0))
        head = msgspec.msgpack.encode(_Head(members, b" ".join(words), starts.tobytes()))
        return members, b"".join([len(head).to_bytes(8), head, *(masks[word].to_bytes(_MASK_BYTES) for word in words)])

    def _save(self, members: list[tuple[str, int]], content: bytes) -> None:
        # A member may have been trashed while the list was being made, and its words must not come back.
        if not members or not all(os.path.exists(f"{self._index.cache.text_folder}/{n}.folded") for n, _ in members):
            return
        for path in self._outdated:
            with suppress(FileNotFoundError):
                os.unlink(path)
        self._outdated = []
        path = os.path.join(paths.make_private_dir(self._folder), os.urandom(8).hex())
        atomic.write(path, content)
        self._load(path)

    def close(self) -> None:
        for words in self._lists:
            words.close()


def _distinct_words(text: bytes) -> set[bytes]:
    words: set[bytes] = set()
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + (1 << 20)) + 1 or len(text)
        words.update(text[start:end].translate(_WORDS_ONLY).split())
        start = end
    return words
