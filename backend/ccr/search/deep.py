"""Search beyond the saved text: tool output, thinking and subagents, read from the transcripts themselves."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from ccr.errors import AbandonedError
from ccr.index.index import Index
from ccr.model import Passage, Session
from ccr.search import ripgrep
from ccr.search.folding import fold_passages
from ccr.search.raw_pattern import raw_pattern
from ccr.search.terms import Term
from ccr.sources.discovery import Location
from ccr.sources.store import Store

WORTH_A_POOL = 16 << 20
_CHARACTERS_PER_BATCH = 100_000


class _EnoughError(Exception):
    pass


class DeepText(NamedTuple):
    """A session's, in a form that a worker process can be given."""

    key: str
    store: Store
    location: Location

    def read(self, take: Callable[[list[Passage]], bool]) -> bool:
        """Pass it to `take`, a batch at a time, until that returns True. Returns whether it did."""
        from ccr.sources.builder import Builder

        batch: list[Passage] = []
        size = 0

        def gather(passage: Passage) -> None:
            nonlocal batch, size
            batch.append(passage)
            if (size := size + len(passage.text)) > _CHARACTERS_PER_BATCH:
                if take(batch):
                    raise _EnoughError
                batch, size = [], 0

        try:
            self.store.decode(self.location, Builder("whole", gather))
        except _EnoughError:
            return True
        except OSError:  # the session has gone in the meantime
            return False
        return take(batch)


def texts_of(index: Index, sessions: Iterable[Session]) -> list[DeepText]:
    return [DeepText(s.key, index.store_of(s), place) for s in sessions if (place := index.location_of(s))]


def each[R](
    test: Callable[[DeepText], R], texts: list[DeepText], is_wanted: Callable[[], bool]
) -> Iterator[tuple[str, R | None]]:
    """`test` by key, on all cores if there is much to read. None where it ran out of memory."""
    if len(texts) < 2 or sum(text.location.size for text in texts) < WORTH_A_POOL:
        for text in texts:
            try:
                yield text.key, test(text)
            except MemoryError:
                yield text.key, None
        return
    from ccr.parallel import in_parallel

    with closing(in_parallel(test, texts, lambda text: text.location.size)) as batches:
        for batch in batches:
            yield from ((text.key, result) for text, result in batch)
            if not is_wanted():
                raise AbandonedError


def might_hold(term: Term, texts: list[DeepText]) -> set[str]:
    """The keys of those that ripgrep cannot rule out."""
    files = {text.key: text.store.deep_files(text.location) for text in texts}
    pattern = raw_pattern(term)
    searchable = list(dict.fromkeys(path for paths in files.values() for path in paths or ()))
    found = ripgrep.files_matching(pattern, searchable) if pattern else None
    return {key for key, paths in files.items() if found is None or paths is None or not found.isdisjoint(paths)}


def has_passage(is_wanted: Callable[[Passage], bool], text: DeepText) -> bool:
    return text.read(lambda passages: any(map(is_wanted, passages)))


def terms_held(terms: list[Term], text: DeepText) -> set[int]:
    """The positions of those that it holds."""
    held: set[int] = set()

    def take(passages: list[Passage]) -> bool:
        folded = fold_passages(passages)
        held.update([n for n, term in enumerate(terms) if n not in held and term.is_in(folded)])
        return len(held) == len(terms)

    text.read(take)
    return held
