"""Each session's vectors, a byte to a dimension: making those that are lacking, and comparing a query with them."""

from array import array
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from ccr.index.index import Index
from ccr.index.vectors import Stored, VectorTable
from ccr.meaning.model import Model, Vector, unit
from ccr.model import Passage, Progress
from ccr.sources.discovery import digest

_SHORTEST, _LONGEST = 25, 700
_CONSIDERED, _PROPOSED = 40, 10


def _texts(title: str, passages: list[Passage]) -> dict[int, str]:
    """The title, each prompt and each turn's last reply, by digest."""
    last_replies = {one.node: one.text for one in passages if one.role == "assistant"}
    said = [*(one.text for one in passages if one.role == "user"), *last_replies.values()]
    texts = (" ".join(text[: 4 * _LONGEST].split())[:_LONGEST] for text in (title, *said))
    return {digest(text): text for n, text in enumerate(texts) if len(text) > _SHORTEST or not n}


def _packed(vector: Vector) -> bytes:
    return bytes(np.rint(vector * (127 / np.abs(vector).max().clip(1e-9))).astype(np.int8))


def _unpacked(data: bytes, count: int) -> Vector:
    return unit(np.frombuffer(data, np.int8).reshape(count, -1))


def update(index: Index, model: Model) -> Iterator[Progress]:
    """Newest first, and only for text that has no vector yet."""
    table = VectorTable(index.cache, model.id)
    due = table.outdated()
    for done, (key, title, checksum) in enumerate(due):
        yield Progress(done, len(due))
        known: dict[int, bytes] = {}
        if before := table.stored(key):
            digests, size = array("q", before.digests), len(before.mean)
            known = {one: before.vectors[n * size : (n + 1) * size] for n, one in enumerate(digests)}
        texts = _texts(title, index.rows.passages(key))
        vectors = b"".join(known.get(one) or _packed(model.embed(text)) for one, text in texts.items())
        mean = _packed(_unpacked(vectors, len(texts)).mean(axis=0))
        table.save(key, title, checksum, Stored(array("q", texts).tobytes(), mean, vectors))


class Space:
    """The vectors as they were when this was made."""

    def __init__(self, table: VectorTable) -> None:
        self._table = table
        rows = table.means()
        self._keys = [key for key, _ in rows]
        self._positions = {key: position for position, key in enumerate(self._keys)}
        self._means = _unpacked(b"".join(mean for _, mean in rows), len(rows)) if rows else None
        self._vectors_of = lru_cache(500)(self._load)

    def _load(self, key: str) -> Vector | None:
        stored = self._table.stored(key)
        return _unpacked(stored.vectors, len(stored.vectors) // len(stored.mean)) if stored else None

    def likeness(self, query: Vector, scope: Collection[str], proposed: list[str]) -> dict[str, float]:
        """Half the nearest passage's and half the whole session's, for those proposed and the nearest others."""
        if self._means is None:
            return {}
        overall = np.einsum("ij,j->i", self._means, query)
        nearest = (key for key in map(self._keys.__getitem__, np.argsort(-overall)) if key in scope)
        found = {
            key: float(overall[self._positions[key]] + np.einsum("ij,j->i", vectors, query).max()) / 2
            for key in {*proposed, *islice(nearest, _CONSIDERED)}
            if key in self._positions and (vectors := self._vectors_of(key)) is not None
        }
        others = sorted(found.keys() - {*proposed}, key=lambda key: (-found[key], key))[:_PROPOSED]
        return {key: found[key] for key in (*proposed, *others) if key in found}
