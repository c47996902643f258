"""Whether a path lies in a folder, however the agent, the shell and the disk each spell it."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from unicodedata import normalize

from ccr.search.folding import fold_case


def inside(folder: str) -> Callable[[str | None], bool]:
    """A test for this folder and everything below it."""
    spellings = {os.path.abspath(folder)}
    with suppress(ValueError):
        # Agents record a folder with its symlinks resolved, and read its name as UTF-8 whatever the locale.
        real = os.path.realpath(folder)
        spellings |= {real, os.fsencode(real).decode(errors="replace")}
    tops = [spelling.rstrip("/") for spelling in spellings]
    is_same = cache(_is_same)

    @cache
    def test(path: str | None) -> bool:
        names = path.split("/") if path else []
        return bool(names) and any(is_same("/".join(names[: top.count("/") + 1]), top) for top in tops)

    return test


def _is_same(one: str, other: str) -> bool:
    if one == other or fold_case(one) != fold_case(other):
        return one == other
    with suppress(OSError, ValueError):
        return os.path.samefile(one, other)
    # One of them is not there: it was deleted, or the agent composed accents that the disk keeps apart.
    (parent, name), (other_parent, other_name) = os.path.split(one), os.path.split(other)
    is_same_name = normalize("NFC", name) == normalize("NFC", other_name)
    return _is_same(parent, other_parent) and (is_same_name or _ignores_case(other_parent))


def _ignores_case(folder: str) -> bool:
    """Told by whether one of its entries answers to a name that is not listed. False if there is none to ask."""
    try:
        names = set(os.listdir(folder))
    except FileNotFoundError:
        return os.path.isabs(folder) and _ignores_case(os.path.dirname(folder))
    except OSError, ValueError:
        return False
    unlisted = next((name.swapcase() for name in names if name.isascii() and name.swapcase() not in names), None)
    return unlisted is not None and os.path.lexists(os.path.join(folder, unlisted))
