"""All the shards as one: each session's folded text, and the word index."""

import os
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, suppress
from functools import cached_property, lru_cache, partial
from io import BytesIO
from itertools import batched
from typing import IO

from ccr.index.cache import CacheWriteError, names_in, remove
from ccr.index.index import Index
from ccr.model import Passage
from ccr.search import ripgrep, shards, word_index
from ccr.search.passages import SessionText
from ccr.search.shards import Order, Stretches
from ccr.search.terms import Term
from ccr.search.word_index import ERRORS, WordIndex

WORTH_RIPGREP = 12 << 20
WORTH_A_POOL = 400_000
_BYTES_PER_SESSION = 8_000  # what reading one costs, as bytes scanned
_TEXTS_KEPT = _PAIRS_KEPT = 100


class Corpus:
    """Valid until the next refresh. It keeps its files open, so other processes may delete them meanwhile."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._root, self._joined = index.cache.text_folder, index.cache.words_folder
        self._texts: dict[int, IO[bytes]] = {}
        """By shard."""
        self._paths: dict[str, int] = {}
        """Where ripgrep finds them. Empty unless they are all in the cache."""
        self.stretches: Stretches = {}
        self.words: WordIndex
        self.text = lru_cache(_TEXTS_KEPT)(lambda key: SessionText(self.folded(key)))
        self.pair_scores = lru_cache(_PAIRS_KEPT)(lambda stems, only_user: self.words.pair_scores(stems, only_user))

    def passages(self, key: str, title: str) -> list[Passage]:
        return shards.passages_of(self._index.rows, key, title)

    def folded(self, key: str) -> bytes:
        if not (stretch := self.stretches.get(key)):
            return b""
        shard, start = shards.place_of(stretch.address)
        if isinstance(text := self._texts[shard], BytesIO):
            return bytes(text.getbuffer()[start : start + stretch.length])
        return os.pread(text.fileno(), stretch.length, start)  # Forks share a file's position.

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
        while self._texts:
            self._texts.popitem()[1].close()
        self._paths = {}

    __del__ = close  # results may outlive a refresh

    @cached_property
    def keys_by_address(self) -> dict[int, str]:
        return {stretch.address: key for key, stretch in self.stretches.items()}

    @cached_property
    def _cost_of_one(self) -> int:
        size = sum(text.seek(0, os.SEEK_END) for text in self._texts.values())
        return _BYTES_PER_SESSION + size // max(len(self.stretches), 1)

    def _ask_ripgrep(self, term: Term, candidates: Collection[str]) -> set[str] | None:
        if not self._paths or len(candidates) * self._cost_of_one < WORTH_RIPGREP:
            return None
        found: list[tuple[str, int]] = []
        for pattern in term.patterns:
            if (more := ripgrep.records_matching(f"(?-u){pattern.decode()}", list(self._paths))) is None:
                return None
            found += more
        keys = (self.keys_by_address.get(shards.address_of(self._paths[path], start)) for path, start in found)
        return {key for key in keys if key and key in candidates}

    def opening(self) -> Generator[None]:
        """Bring the files up to date, in short steps. If they cannot be written, the result is in memory."""
        cache = self._index.cache
        if self._open_if_current():
            return
        if not cache.unusable_because:
            with suppress(*ERRORS, CacheWriteError), cache.locking() as waiting:
                yield from waiting
                cache.reopen_if_replaced()
                if not self._open_if_current():
                    yield from self._updating()
                return
        with suppress(*ERRORS):
            yield from self._borrowing()
            return
        self.close()
        self._texts = {0: BytesIO()}
        everything = Order(0, self._index.rows.text_versions())
        self.stretches, self.words = shards.fill(everything, self._index.rows, self._texts[0], None)

    def _database_state(self) -> bytes:
        return self._index.cache.note("state", bytes) or b"no rows"

    def _open_if_current(self) -> bool:
        joined = self._joined
        if (contents := shards.contents_of(joined)) and contents.state == self._database_state():
            with suppress(*ERRORS):
                self._open(joined, contents.stretches, is_lasting=True)
                return shards.is_as_sealed(joined, contents)  # Another process may have been at work meanwhile.
        return False

    def _open(self, joined: str, stretches: Stretches, is_lasting: bool) -> None:
        self.close()
        for name in filter(str.isdigit, os.listdir(joined)):
            self._texts[int(name)] = open(f"{joined}/{name}", "rb", buffering=0)  # noqa: SIM115
        self._paths = {f"{joined}/{number}": number for number in self._texts if is_lasting}
        self.words, self.stretches = word_index.open_joined(joined), stretches

    def _updating(self) -> Iterator[None]:
        root, joined, state = self._root, self._joined, self._database_state()
        remove(joined)
        stretches, orders = shards.plan(shards.found_in(root), self._index.rows, may_tidy=True)
        kept = list(map(str, shards.numbers_in(stretches)))
        for name in set(names_in(root)).difference(kept):
            remove(f"{root}/{name}")
        with closing(self._writing(orders)) as steps:
            for written in steps:
                stretches |= written
                self._index.cache.show_progress()
                yield
        # Of equal scores, tantivy gives those of the earlier shard first.
        shards.join([f"{root}/{name}" for name in (*(order.number for order in orders), *kept)], joined)
        shards.seal(joined, stretches, state)
        self._open(joined, stretches, is_lasting=True)

    def _writing(self, orders: list[Order]) -> Generator[Stretches]:
        if sum(order.size for order in orders) < WORTH_A_POOL:
            yield from (shards.write(self._root, order, self._index.rows) for order in orders)
            return
        from ccr.parallel import in_parallel, most_workers

        write = partial(shards.write_in_worker, self._root, self._index.cache.note("state", bytes))
        # Each gets a new process, since glibc keeps what tantivy's threads have freed.
        for some in batched(orders, most_workers(), strict=False):
            self._index.cache.let_go_before_fork()
            with closing(in_parallel(write, some)) as batches:
                for batch in batches:
                    if any(written is None for _, written in batch):
                        raise MemoryError
                    yield {key: one for _, written in batch for key, one in (written or {}).items()}

    def _borrowing(self) -> Iterator[None]:
        """For a read-only cache. tantivy writes a lock even to read, so it gets a folder of links for a moment."""
        from tempfile import TemporaryDirectory

        stretches, orders = shards.plan(shards.found_in(self._root), self._index.rows, may_tidy=False)
        folders = [f"{self._root}/{number}" for number in shards.numbers_in(stretches)]
        with TemporaryDirectory() as root:
            for order in orders:
                stretches |= shards.write(root, order, self._index.rows)
                folders.append(f"{root}/{order.number}")
                yield
            shards.join(folders, joined := f"{root}/joined")
            self._open(joined, stretches, is_lasting=False)
