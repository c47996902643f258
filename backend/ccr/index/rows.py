"""The questions that the index answers about sessions, and how a scan's result is stored."""

from collections.abc import Callable, Collection, Iterator
from itertools import count, starmap
from typing import TYPE_CHECKING, Any

from msgspec import Raw, Struct, json, msgpack

from ccr.index import database
from ccr.index.cache import Cache
from ccr.model import Details, Passage, Problem, Session

if TYPE_CHECKING:
    from ccr.index.scanning import Scanned
    from ccr.sources.work import Work

SESSION = msgpack.Decoder(Session)
_DETAILS = msgpack.Decoder(Details)
_PASSAGES = msgpack.Decoder(list[Passage])
_ENCODED_PASSAGES, _PASSAGE = msgpack.Decoder(list[Raw]), msgpack.Decoder(Passage)
_NO_DETAILS = Details()
_MANY_SESSIONS = 3
EACH = "(SELECT value FROM json_each(?))"


class TextVersion(Struct, gc=False):
    row: int
    key: str
    title: str
    checksum: int
    """Of its passages."""


def as_json(values: Collection[str]) -> str:
    return json.encode(list(values)).decode()


class Rows:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def _all(self, query: str, *values: object) -> list[Any]:
        return self._cache.db.execute(query, values).fetchall()

    def sessions(self, stores: Collection[str]) -> list[Session]:
        # The + keeps SQLite from going through an index, which is slower for so many of the rows.
        found = self._cache.db.execute(f"SELECT summary FROM sessions WHERE +store IN {EACH}", (as_json(stores),))
        return [SESSION.decode(summary) for (summary,) in found]

    def newest(self, stores: Collection[str], limit: int, id_prefix: str = "", hidden: bool = False) -> list[Session]:
        where = f"+store IN {EACH} AND hidden " + ("IS NOT 'subagent'" if hidden else "IS NULL")
        if id_prefix:
            where += " AND id >= ?2 COLLATE NOCASE AND id < (?2 || char(1114111)) COLLATE NOCASE"
        # Left to itself, SQLite 3.54 reads every row.
        source = f"sessions INDEXED BY {'ids' if id_prefix else 'ages'}"
        order = "last_active DESC, id DESC, store DESC"
        query = f"SELECT summary FROM {source} WHERE {where} ORDER BY {order} LIMIT {limit:d}"
        found = self._all(query, as_json(stores), *filter(None, [id_prefix]))
        return [SESSION.decode(summary) for (summary,) in found]

    def agents_with(self, id: str) -> set[str]:
        found = self._all("SELECT summary FROM sessions WHERE id = ? COLLATE NOCASE", id)
        return {SESSION.decode(summary).agent for (summary,) in found}

    def subagents(self, stores: Collection[str]) -> list[Session]:
        found = self._all(
            f"SELECT summary FROM sessions WHERE hidden = 'subagent' AND +store IN {EACH}", as_json(stores)
        )
        return [SESSION.decode(summary) for (summary,) in found]

    def folders(self) -> set[str]:
        return {cwd for (cwd,) in self._all("SELECT DISTINCT cwd FROM sessions")}

    def projects(self) -> set[str]:
        return {project for (project,) in self._all("SELECT DISTINCT project FROM sessions")}

    def details(self, sessions: Collection[Session]) -> dict[str, Details]:
        """By key."""
        details = {session.key: _NO_DETAILS for session in sessions}
        query = f"SELECT key, details FROM sessions JOIN details USING (row) WHERE key IN {EACH}"
        details.update((key, _DETAILS.decode(data)) for key, data in self._all(query, as_json(details)))
        return details

    def passages(self, key: str, only: list[int] | None = None) -> list[Passage]:
        """All of a session's, or those at these positions."""
        found = self._all("SELECT passages FROM sessions JOIN texts USING (row) WHERE key = ?", key)
        if only is None:
            return _PASSAGES.decode(found[0][0]) if found else []
        encoded = _ENCODED_PASSAGES.decode(found[0][0]) if found else []
        return [_PASSAGE.decode(encoded[position]) for position in only if position < len(encoded)]

    def outline(self, key: str) -> tuple[list[int], int]:
        """Each node's parent, and the node that the active branch ends in."""
        found = self._all("SELECT outline FROM sessions JOIN texts USING (row) WHERE key = ?", key)
        return msgpack.decode(found[0][0], type=tuple[list[int], int]) if found else ([-1], 0)

    def with_marks(self, test: Callable[[memoryview], bool]) -> set[str]:
        """The keys of those whose `Work.marks` pass."""
        found = self._cache.db.execute("SELECT key, marks FROM marks JOIN sessions USING (row) WHERE length(marks)")
        return {key for key, marks in found if test(memoryview(marks).cast("I"))}

    def works(self, keys: Collection[str]) -> dict[str, Work]:
        from ccr.sources.work import Work

        found = self._all(f"SELECT key, work FROM sessions JOIN works USING (row) WHERE key IN {EACH}", as_json(keys))
        return {key: msgpack.decode(data, type=Work) for key, data in found}

    def text_versions(self) -> list[TextVersion]:
        """Every store's sessions, newest first."""
        query = "SELECT row, key, title, checksum FROM sessions ORDER BY last_active DESC, key"
        return list(starmap(TextVersion, self._cache.db.execute(query)))

    def text_sizes(self, keys: Collection[str]) -> dict[str, int]:
        query = f"SELECT key, length(title) + length(passages) FROM sessions JOIN texts USING (row) WHERE key IN {EACH}"
        return dict(self._all(query, as_json(keys)))

    def problems(self, stores: Collection[str]) -> Iterator[Problem]:
        query = f"SELECT problems FROM sessions WHERE problems NOT NULL AND +store IN {EACH}"
        for (data,) in self._all(query, as_json(stores)):
            yield from msgpack.decode(data, type=list[Problem])

    # For the refresh

    def is_empty(self) -> bool:
        return not self._all("SELECT 1 FROM sessions LIMIT 1")

    def versions(self, store: str, only: str | None) -> dict[str, int]:
        query = "SELECT id, version FROM sessions WHERE store = ?"
        return dict(self._all(f"{query} AND id = ?", store, only) if only else self._all(query, store))

    def with_ids(self, ids: Collection[str], store: str | None = None) -> list[int]:
        stores = as_json([store] if store else self._stores())
        query = f"SELECT row FROM sessions WHERE store IN {EACH} AND id IN {EACH}"
        return [row for (row,) in self._all(query, stores, as_json(ids))]

    def _stores(self) -> list[str]:
        return [store for (store,) in self._all("SELECT DISTINCT store FROM sessions")]

    def sources_outside(self, stores: Collection[str]) -> list[tuple[int, str, bytes, int]]:
        others = as_json(set(self._stores()).difference(stores))
        return self._all(f"SELECT row, store, path, stamp FROM sessions WHERE store IN {EACH}", others)

    def earlier_scan(self, store: str, id: str) -> tuple[int, int, bytes, bytes] | None:
        query = (
            "SELECT passage_count, checksum, saved, iif(length(saved), passages, x'')"
            " FROM sessions JOIN texts USING (row) WHERE store = ? AND id = ?"
        )
        return next(iter(self._all(query, store, id)), None)

    def outdate_those_with_work(self) -> None:
        """Have them decoded again, from the start."""
        those = "row IN (SELECT row FROM marks WHERE length(marks))"
        self._cache.db.execute(f"UPDATE sessions SET version = -1 WHERE {those}")
        self._cache.db.execute(f"UPDATE texts SET saved = x'' WHERE {those} AND length(saved)")

    def name_of(self, row: int) -> str | None:
        """Its title, unless that is only made from its prompts."""
        name: str | None = self._all(
            "SELECT iif(opening OR hidden IS 'empty', NULL, title) FROM sessions WHERE row = ?", row
        )[0][0]
        return name

    def save(self, results: list[Scanned]) -> None:
        new_rows = count(self._all("SELECT coalesce(max(row), 0) + 1 FROM sessions")[0][0])
        for scanned in results:
            scanned.row = scanned.row or next(new_rows)
        for statement, values in database.INSERTS.items():
            self._cache.db.executemany(statement, map(values, results))

    def delete(self, row: int, tables: Collection[str] = database.TABLES) -> None:
        for table in tables:
            self._cache.db.execute(f"DELETE FROM {table} WHERE row = ?", (row,))

    def tell_titles_apart(self) -> None:
        """Swap in the spare title wherever many sessions open alike. Forks count once, since they began together."""
        found = self._all(
            "SELECT row, summary, spare_title FROM sessions WHERE spare_title NOT NULL"
            " AND is_retitled != ((store, opening) IN (SELECT store, opening FROM sessions WHERE opening NOT NULL"
            " GROUP BY store, opening HAVING count(DISTINCT started_at) >= ?))",
            _MANY_SESSIONS,
        )
        for row, summary, spare_title in found:
            session = SESSION.decode(summary)
            session.title = spare_title
            self._cache.db.execute(
                "UPDATE sessions SET title = spare_title, spare_title = title, is_retitled = NOT is_retitled,"
                " summary = ? WHERE row = ?",
                (msgpack.encode(session), row),
            )
