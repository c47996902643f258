"""What counts as a word, for the word index and for a query."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import filterfalse, pairwise
from unicodedata import category, normalize

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from ccr.search.folding import fold_case

_LONGEST_WORD = 64
_WORDS_REMEMBERED = 60_000
_ASCII_BREAKS = bytes(byte if byte > 0x7F or chr(byte).isalnum() else 0x20 for byte in range(256))
_FILLER = """
    a an the and or but if of to in on at for from by with about as into is are was were be been being am
    do does did have has had it its this that these those i we you me my our us your there
    where when what which who why how so too very can could would should will just then than some any
    i'm i'd i've we're we've it's that's what's
"""
FILLER = frozenset(_FILLER.split())
# How people lead up to what they remember.
LEAD_IN = re.compile(
    r"\b(?:the|that|a) (?:session|chat|conversation|thread|one|time) (?=where|when|about|in which|with|that|i |we )",
    re.IGNORECASE,
)
# Scripts that put no spaces between words, and Hangul, whose endings join them. The pattern is slow to compile.
_UNSPACED = "([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+)"
_UNSPACED_FILLER = "我們|我们|那[次個个](?:對話|对话)?|這個|这个|為什麼|为什么|怎麼|怎么|的對話|的对话|[的了嗎吗呢]"
_NAME = re.compile("[A-Za-z0-9]+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_HUMPED = re.compile(r"[A-Za-z0-9]*?(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z0-9]*")
_EDGES = re.compile(r"^[\W_]+|(?:['’]s)?(?:[^\w+#]|_)*$")


@cache
def _analyzer() -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(_LONGEST_WORD))
    return builder.filter(Filter.lowercase()).filter(Filter.stemmer("english")).build()


@lru_cache(4096)
def stems(folded: str) -> list[str]:
    return _analyzer().analyze(folded)


def indexable(text: str) -> str:
    """Its stems in order, and then those of the parts of its camelCase words."""
    words = text.encode().translate(_ASCII_BREAKS).split()
    return " ".join([*map(_STEMS.__getitem__, words), *map(_HUMPS.__getitem__, filterfalse(bytes.islower, words))])


class _Remembered(dict[bytes, str]):
    """Looking a word up is several times quicker than stemming it again, even in Rust."""

    def __init__(self, spell: Callable[[str], str]) -> None:
        self._spell = spell

    def __missing__(self, word: bytes) -> str:
        if len(self) >= _WORDS_REMEMBERED:
            self.clear()
        spelled = self._spell(word.decode())
        found = spelled and " ".join(_analyzer().analyze(spelled))
        return self.setdefault(word, found) if len(word) < _LONGEST_WORD else found


def _with_pairs(word: str) -> str:
    if word.isascii():
        return word
    return re.sub(_UNSPACED, lambda run: f" {' '.join([*pairs(run[0]), *run[0]])} ", fold_case(word))


def _parts_of_humped(word: str) -> str:
    if word.istitle() or word.isupper():
        return ""
    names = (name for name in _NAME.findall(word) if len(name) < _LONGEST_WORD)
    return " ".join(part for name in names if _HUMPED.fullmatch(name) for part in _PART.findall(name))


_STEMS, _HUMPS = _Remembered(_with_pairs), _Remembered(_parts_of_humped)


def pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


def parts(word: str) -> list[str]:
    """Of a name in camelCase, snake_case or kebab-case. Anything else is one part."""
    is_name = re.fullmatch(r"[A-Za-z0-9_-]{1,200}", word) and re.search("[_-]|[a-z][A-Z]", word)
    return [part.lower() for part in _PART.findall(word)] if is_name else [word]


def pieces(typed: str) -> Iterator[tuple[str, bool]]:
    """The words in what was typed between two spaces, less their punctuation, and whether each is unspaced."""
    for position, piece in enumerate([typed] if typed.isascii() else re.split(_UNSPACED, normalize("NFC", typed))):
        if position % 2:
            yield from ((run, True) for run in re.split(_UNSPACED_FILLER, piece) if run)
        elif word := _EDGES.sub("", piece) or "".join(one for one in piece if category(one) == "So"):  # an emoji
            yield word, False


def telling_parts(word: str) -> list[str]:
    """What is left to look for when the whole is nowhere. Nothing of an id or a hash."""
    if re.fullmatch("[0-9a-fA-F-]{8,}", word):
        return []
    found = [part for piece in re.split(r"[\W_]+", word) for part in parts(piece)]
    return [
        part for part in found if len(found) > 1 and len(part) > 2 and part.isalpha() and part.lower() not in FILLER
    ]


def is_unspaced(word: str) -> bool:
    return not word.isascii() and re.fullmatch(_UNSPACED, word) is not None


def in_order(folded: str) -> list[str]:
    """The stems that stand in a row in the index wherever this text was written."""
    if not folded.isascii():
        folded = re.sub(_UNSPACED, lambda run: f" {' '.join(pairs(run[0])) or run[0]} ", folded)
    return stems(folded)
