"""Which sessions' saved text holds a term, reading as little as possible."""

from ccr.index.index import Index
from ccr.model import Session
from ccr.search import ripgrep
from ccr.search.corpus import Corpus
from ccr.search.terms import Term, TypoTerm, bytes_pattern
from ccr.search.words import WordLists

WORTH_RIPGREP = 3 << 20
_BYTES_PER_FILE = 20_000  # what opening a file costs, as bytes scanned
_REMEMBERED_TERMS = 24


class Narrower:
    """Valid until the next refresh."""

    def __init__(self, index: Index) -> None:
        self.corpus = Corpus(index)
        self.words = WordLists(index, self.corpus)
        self._known: dict[bytes, tuple[set[str], set[str]]] = {}

    def holders(self, term: Term, sessions: list[Session]) -> set[str]:
        """The ids of the holders among `sessions`, and perhaps of others."""
        is_plain = term.roles is None and not isinstance(term, TypoTerm)
        known = self._known.pop(term.needle, None) if is_plain else None
        present, absent = known or self.words.decide(term)
        undecided = [session for session in sessions if session.id not in present and session.id not in absent]
        if not isinstance(term, TypoTerm):
            # As the user types, each term extends the last one, and what lacked that lacks this.
            for earlier, (_, lacking) in self._known.items():
                if undecided and earlier in term.needle:
                    absent.update([session.id for session in undecided if session.id in lacking])
                    undecided = [session for session in undecided if session.id not in lacking]
        for session in self._after_ripgrep(term, undecided, present, absent):
            (present if term.is_in(self.corpus.folded(session)) else absent).add(session.id)
        if is_plain:
            self._known[term.needle] = present, absent
            if len(self._known) > _REMEMBERED_TERMS:
                del self._known[next(iter(self._known))]
        return present

    def _after_ripgrep(self, term: Term, sessions: list[Session], present: set[str], absent: set[str]) -> list[Session]:
        """Let ripgrep decide what it can, and return the rest."""
        corpus = self.corpus
        on_disk = [session for session in sessions if not corpus.is_in_memory(session)]
        if sum(map(corpus.size, on_disk)) + len(on_disk) * _BYTES_PER_FILE < WORTH_RIPGREP:
            return sessions
        files = {path: session.id for session in on_disk if (path := corpus.intact_file(session))}
        found = ripgrep.files_matching(f"(?-u){bytes_pattern(term.spellings).decode()}", list(files))
        if found is None:
            return sessions
        absent.update([key for path, key in files.items() if path not in found])
        if term.roles is None:
            present.update([files[path] for path in found])
        return [session for session in sessions if session.id not in present and session.id not in absent]
