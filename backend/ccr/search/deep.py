"""Search beyond the saved text: tool output, thinking and subagents, read from the transcripts themselves."""

from collections.abc import Callable
from contextlib import closing, suppress

from ccr.errors import AbandonedError
from ccr.index.index import Index
from ccr.index.text import fold_passages
from ccr.model import Passage, Session
from ccr.search import ripgrep
from ccr.search.raw_pattern import raw_pattern
from ccr.search.terms import Term

WORTH_FORKING = 8 << 20


class _EnoughError(Exception):
    pass


def read_deep(index: Index, session: Session, take: Callable[[list[Passage]], bool]) -> None:
    """Pass a session's deep text to `take`, a batch at a time, until that returns True."""

    def emit(passages: list[Passage]) -> None:
        if passages and take(passages):
            raise _EnoughError

    # A KeyError means that the session went away in the meantime.
    with suppress(_EnoughError, OSError, KeyError):
        index.source(session).emit_deep(index.unit(session), emit)


def verdicts(
    sessions: list[Session], test: Callable[[Session], bool], is_wanted: Callable[[], bool]
) -> list[bool | None]:
    """`test` for each session, on all cores if there is much to read. None where it ran out of memory."""

    def attempt(session: Session) -> bool | None:
        try:
            return test(session)
        except MemoryError:
            return None

    if sum(session.size for session in sessions) < WORTH_FORKING or len(sessions) == 1:
        return list(map(attempt, sessions))

    from ccr.index.workers import in_parallel

    results: dict[int, bool | None] = {}
    with closing(in_parallel(attempt, sessions)) as batches:
        for batch in batches:
            results.update(batch)
            if not is_wanted():
                raise AbandonedError
    return list(map(results.get, range(len(sessions))))


def might_hold(index: Index, term: Term, sessions: list[Session]) -> set[str]:
    """The ids of the sessions whose deep text ripgrep cannot rule out."""
    files = {session.id: index.source(session).deep_files(index.unit(session)) for session in sessions}
    pattern = raw_pattern(term)
    searchable = list(dict.fromkeys(path for paths in files.values() for path in paths or ()))
    found = ripgrep.files_matching(pattern, searchable) if pattern else None
    return {key for key, paths in files.items() if found is None or paths is None or not found.isdisjoint(paths)}


def terms_held(index: Index, session: Session, terms: dict[int, Term]) -> list[int]:
    """The keys of the terms that a session's deep text holds."""
    missing = dict(terms)

    def take(passages: list[Passage]) -> bool:
        text = fold_passages(passages)
        for key in [key for key, term in missing.items() if term.is_in(text)]:
            del missing[key]
        return not missing

    read_deep(index, session, take)
    return [key for key in terms if key not in missing]
