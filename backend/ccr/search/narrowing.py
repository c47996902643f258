"""Which sessions' saved text holds a term, reading as little as possible."""

from collections.abc import Mapping

from ccr.index.index import Index
from ccr.model import Session
from ccr.search import ripgrep
from ccr.search.corpus import Corpus
from ccr.search.terms import Term, TypoTerm, bytes_pattern
from ccr.search.words import WordLists

WORTH_RIPGREP = 12 << 20
_BYTES_PER_FILE = 20_000  # what opening a file costs, as bytes scanned
_REMEMBERED_TERMS = 8


class Narrower:
    """Valid until the next refresh."""

    def __init__(self, index: Index, sessions: Mapping[str, Session]) -> None:
        self.corpus = Corpus(index)
        self.words = WordLists(index, self.corpus)
        self._sessions = sessions
        self._known: dict[bytes, tuple[set[str], set[str]]] = {}

    def holders(self, term: Term, candidates: set[str]) -> set[str]:
        """Those of these ids whose text holds the term."""
        is_plain = term.roles is None and not isinstance(term, TypoTerm)
        known = self._known.pop(term.needle, None) if is_plain else None
        present, absent = known or self.words.decide(term)
        undecided = candidates.difference(present, absent)
        if not isinstance(term, TypoTerm):
            # As the user types, each term extends the last one, and what lacked that lacks this.
            for earlier, (_, lacking) in self._known.items():
                if undecided and earlier in term.needle:
                    absent |= undecided & lacking
                    undecided -= lacking
        self._ask_ripgrep(term, [self._sessions[key] for key in undecided], present, absent)
        for key in undecided.difference(present, absent):
            (present if term.is_in(self.corpus.folded(self._sessions[key])) else absent).add(key)
        if is_plain:
            self._known[term.needle] = present, absent
            if len(self._known) > _REMEMBERED_TERMS:
                del self._known[next(iter(self._known))]
        return candidates & present

    def _ask_ripgrep(self, term: Term, sessions: list[Session], present: set[str], absent: set[str]) -> None:
        """Add what ripgrep can decide, if there is enough to read to be worth starting it."""
        corpus = self.corpus
        on_disk = [session for session in sessions if not corpus.is_in_memory(session)]
        if len(on_disk) * _BYTES_PER_FILE + sum(map(corpus.size, on_disk)) < WORTH_RIPGREP:
            return
        files = {path: session.id for session in on_disk if (path := corpus.intact_file(session))}
        found = ripgrep.files_matching(f"(?-u){bytes_pattern(term.spellings).decode()}", list(files))
        if found is not None:
            absent.update([key for path, key in files.items() if path not in found])
            if term.roles is None:
                present.update([files[path] for path in found])
