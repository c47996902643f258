"""A ripgrep pattern that finds every raw transcript which could hold a term.

JSON may escape any character, and case folding maps some characters to several, so the pattern errs towards matching.
"""

from collections import defaultdict
from functools import cache
from itertools import chain, groupby
from unicodedata import normalize

from ccr.search.folding import fold_case
from ccr.search.terms import Spelling, Term

_SHORTEST_USEFUL = 2
_LONGEST_USEFUL = 24
_ESCAPED_ASCII = r"\\u00(?:3[0-9]|[46][1-9a-f]|[57][0-9a]|5f)"


def raw_pattern(term: Term) -> str | None:
    """None if no part of the term is sure to appear."""
    runs = [_longest_run(spelling) for spelling in term.spellings]
    if min(map(len, runs)) < (_SHORTEST_USEFUL if term.text.isascii() else 1):
        return None
    alternatives = ["".join(map(_character, run)) for run in runs]
    letters = {character for run in runs for character in run if character}
    # Ligatures and ß fold to several letters, which the run may overlap.
    for folded, originals in _unfoldings(term.text.isascii()).items():
        if len(folded) > 1 and any(_overlaps(run, folded) for run in runs):
            alternatives += [form for original in originals for form in _forms(original)]
        elif folded in letters and folded.isascii():
            alternatives += [_escaped(original) for original in originals]
    if any(letter.isascii() for letter in letters):
        alternatives.append(_ESCAPED_ASCII)
    return "(?i)" + "|".join(dict.fromkeys(alternatives))


def _longest_run(spelling: Spelling) -> Spelling:
    runs = groupby(spelling, lambda character: character is None or character.isalnum() or character == "_")
    return max((tuple(run) for is_letters, run in runs if is_letters), key=len, default=())[:_LONGEST_USEFUL]


def _overlaps(run: Spelling, folded: str) -> bool:
    def fits(shift: int) -> bool:
        return all(run[shift + n] in (None, letter) for n, letter in enumerate(folded) if 0 <= shift + n < len(run))

    return any(map(fits, range(1 - len(folded), len(run))))


def _character(character: str | None) -> str:
    if character is None:
        return r"(?:.|\\u....){1,3}"
    if character.isascii():
        return character
    originals = (character, *_unfoldings(False).get(character, ()))
    return f"(?:{'|'.join(dict.fromkeys(form for original in originals for form in _forms(original)))})"


def _forms(character: str) -> list[str]:
    """As it is and decomposed, each raw and escaped."""
    spellings = dict.fromkeys((character, normalize("NFD", character)))
    return [form for text in spellings for form in ("".join(f"\\x{{{ord(c):x}}}" for c in text), _escaped(text))]


def _escaped(text: str) -> str:
    def units(character: str) -> str:
        digits = character.encode("utf-16-be").hex()
        return "".join(rf"\\u{digits[n : n + 4]}" for n in range(0, len(digits), 4))

    return "".join(character if character.isascii() else units(character) for character in text)


@cache
def _unfoldings(only_to_ascii: bool) -> dict[str, list[str]]:
    """What each folded form can come from, beyond ASCII."""
    near_latin = chain(range(0x80, 0x250), range(0x1E00, 0x2200), range(0xFB00, 0xFB07))
    everything = chain(range(0x80, 0x2D00), range(0xA640, 0xAC00), range(0xF900, 0xFF60), range(0x10400, 0x11900))
    unfoldings = defaultdict(list)
    for character in map(chr, near_latin if only_to_ascii else everything):
        if (folded := fold_case(character)) != character:
            unfoldings[folded].append(character)
    return unfoldings
