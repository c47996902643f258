"""Which sessions hold which words, ranked by BM25. The only module that knows tantivy's index."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import log
from typing import NamedTuple

import tantivy
from msgspec import json
from tantivy import Document, Occur, Query, Schema, SchemaBuilder

from ccr import atomic
from ccr.model import Passage
from ccr.search import language

# `talk` is all that was said, so a prompt counts there and in `user`, and the title in three.
_FIELDS = {"talk": 1.0, "user": 0.3, "title": 0.3, "tools": 0.15}
_ROLES = {
    "talk": ("title", "user", "assistant"),
    "user": ("title", "user"),
    "title": ("title",),
    "tools": ("command", "path"),
}
_WRITER_MEMORY = 40_000_000
_SEGMENT_LIST = "meta.json"
_FIRST_HITS = 48
_MOST_WITH_A_PAIR = 500
ERRORS = (ValueError, OSError)
"""What tantivy raises for files that it cannot read or write."""


class Clause(NamedTuple):
    stems: Sequence[str]
    """Several are a phrase."""
    weight: float = 1.0


@cache
def _schema() -> Schema:
    builder = SchemaBuilder().add_unsigned_field("id", fast=True)
    for field in _FIELDS:
        builder.add_text_field(field, tokenizer_name="whitespace")
    return builder.build()


def build(documents: Iterable[tuple[int, list[Passage]]], folder: str | None) -> WordIndex:
    """Each has an id. Without a folder, the index is in memory."""
    index = tantivy.Index(_schema(), folder)
    index.config_reader("manual")
    writer = index.writer(_WRITER_MEMORY, num_threads=1)
    for id, passages in documents:
        writer.add_document(_document(id, passages))
    writer.commit()
    writer.wait_merging_threads()
    for entry in os.scandir(folder) if folder else ():
        os.chmod(entry.path, 0o600)
    index.reload()
    return WordIndex(index)


def _document(id: int, passages: list[Passage]) -> Document:
    by_role: dict[str, list[str]] = {}
    for passage in passages:
        by_role.setdefault(passage.role, []).append(passage.text)
    texts = {role: language.indexable("\n".join(said)) for role, said in by_role.items()}
    document = Document()
    document.add_unsigned("id", id)
    for field, roles in _ROLES.items():
        for role in texts.keys() & roles:
            document.add_text(field, texts[role])
    return document


def join(folders: list[str], into: str) -> None:
    """An index is a list of segments, which stand alone. In one list, they share BM25's statistics."""
    listing = {}
    segments = []
    for folder in folders:
        with open(f"{folder}/{_SEGMENT_LIST}", "rb") as file:
            listing = json.decode(file.read())
        segments += listing["segments"]
        own = tuple(segment["segment_id"].replace("-", "") for segment in listing["segments"])
        for name in os.listdir(folder):
            if name.startswith(own):
                os.symlink(f"{folder}/{name}", f"{into}/{name}")
    if folders:
        atomic.write(f"{into}/{_SEGMENT_LIST}", json.encode(listing | {"segments": segments}))


def open_joined(folder: str) -> WordIndex:
    index = tantivy.Index.open(folder) if tantivy.Index.exists(folder) else tantivy.Index(_schema())
    index.config_reader("manual")
    return WordIndex(index)


class WordIndex:
    def __init__(self, index: tantivy.Index) -> None:
        self._searcher = index.searcher()

    def count(self, stems: Sequence[str]) -> int:
        """About how many sessions hold a word or a phrase."""
        if len(stems) == 1:
            return max(self._searcher.doc_freq(field, stems[0]) for field in ("talk", "tools"))
        return int(self._searcher.search(self._query([Clause(stems)], ("talk", "tools")), 1).count)  # type: ignore[attr-defined]

    def rarity(self, count: int) -> float:
        """BM25's weight for a word that so many sessions hold."""
        return log(1 + (max(self._searcher.num_docs - count, 0) + 0.5) / (count + 0.5))

    def starting_with(self, prefix: str, limit: int) -> list[tuple[str, int]]:
        """The commonest stems, each with how many sessions hold it."""
        found = self._searcher.terms_with_prefix("talk", prefix, limit=limit)
        return found or self._searcher.terms_with_prefix("tools", prefix, limit=limit)

    def _query(self, clauses: Iterable[Clause], fields: Iterable[str]) -> Query:
        schema, options = _schema(), []
        for stems, weight in clauses:
            for field in fields:
                if len(stems) == 1:
                    query = Query.term_query(schema, field, stems[0], "freq")
                else:
                    query = Query.phrase_query(schema, field, list(stems))
                options.append((Occur.Should, Query.boost_query(query, weight * _FIELDS[field])))
        return Query.boolean_query(options)

    def hits(self, clauses: list[Clause], only_user: bool, share: float = 1) -> Iterator[list[tuple[float, int]]]:
        """The scores and ids of all that match, best first, in batches that grow. `share` of them are wanted."""
        query = self._query(clauses, ("user",) if only_user else _FIELDS)
        offset, limit = 0, max(round(_FIRST_HITS / (2 * share)), _FIRST_HITS)
        limit = min(limit, self._searcher.num_docs + 1)
        while hits := self._searcher.search(query, limit, count=False, offset=offset).hits:
            yield self._with_ids(hits)
            if len(hits) < limit:
                return
            offset, limit = offset + limit, limit * 8

    def pair_scores(self, stems: Sequence[str], only_user: bool) -> dict[int, float]:
        """By id, as if these neighbours were one word. To tantivy a phrase is only as rare as its words."""
        field = "user" if only_user else "talk"
        found = self._searcher.search(Query.phrase_query(_schema(), field, list(stems)), _MOST_WITH_A_PAIR)
        apart = sum(self.rarity(self._searcher.doc_freq(field, stem)) for stem in stems)
        share = _FIELDS[field] * self.rarity(found.count) / apart  # type: ignore[attr-defined]
        return {id: score * share for score, id in self._with_ids(found.hits)}

    def _with_ids(self, hits: list[tuple[float, tantivy.DocAddress]]) -> list[tuple[float, int]]:
        ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        return [(score, int(id or 0)) for (score, _), id in zip(hits, ids, strict=True)]
