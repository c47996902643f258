"""The table of vectors for ranking by meaning. A session's leave with its row, or as soon as it loses text."""

from typing import NamedTuple

from ccr.index import database
from ccr.index.cache import Cache


class Stored(NamedTuple):
    digests: bytes
    """Of the text behind each vector."""
    mean: bytes
    vectors: bytes


class VectorTable:
    def __init__(self, cache: Cache, model: str) -> None:
        self._cache, self._model = cache, model

    def outdated(self) -> list[tuple[str, str, int]]:
        """Newest first: the key, title and checksum of each session that has changed since its vectors were made."""
        return self._cache.db.execute(
            "SELECT key, title, checksum FROM sessions LEFT JOIN means USING (row)"
            " WHERE (model, of_title, of_checksum) IS NOT (?, title, checksum) ORDER BY last_active DESC",
            (self._model,),
        ).fetchall()

    def means(self) -> list[tuple[str, bytes]]:
        query = "SELECT key, mean FROM sessions JOIN means USING (row) WHERE model = ?"
        return self._cache.db.execute(query, (self._model,)).fetchall()

    def stored(self, key: str) -> Stored | None:
        query = (
            "SELECT digests, mean, vectors FROM sessions JOIN means USING (row) JOIN vectors USING (row)"
            " WHERE key = ? AND model = ?"
        )
        return next(map(Stored._make, self._cache.db.execute(query, (key, self._model)).fetchall()), None)

    def save(self, key: str, title: str, checksum: int, stored: Stored) -> None:
        """Unless the session has changed or gone meanwhile."""
        with self._cache.locked():
            self._cache.reopen_if_replaced()
            with database.transaction(db := self._cache.db):
                query = "SELECT row FROM sessions WHERE (key, title, checksum) = (?, ?, ?)"
                for (row,) in db.execute(query, (key, title, checksum)).fetchall():
                    means = row, self._model, title, checksum, stored.mean
                    db.execute("INSERT OR REPLACE INTO means VALUES (?, ?, ?, ?, ?)", means)
                    db.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", (row, stored.digests, stored.vectors))


def clear(cache: Cache) -> None:
    with cache.locked():
        for table in database.VECTOR_TABLES:
            cache.db.execute(f"DELETE FROM {table}")
        cache.purge()
