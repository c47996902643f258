"""Text in the form that searches scan.

Each passage is a line: a byte for its role, then its text in lower case and with single spaces. Folding ahead of time
lets ripgrep and Python both match plain bytes, so they cannot disagree.
"""

import re
from collections.abc import Iterable
from typing import get_args
from unicodedata import normalize

from ccr.model import Passage, Role

# UTF-8 never uses these bytes, so no query can match one.
ROLE_MARKS: dict[Role, bytes] = {role: bytes([0xF5 + n]) for n, role in enumerate(get_args(Role))}
_END = b"\xff"
_SPACES = bytes.maketrans(b"\n\r\t\v\f\0" + _END, b"      \n")
_RUN_OF_SPACES = re.compile(b"  +")


def fold_case(text: str) -> str:
    return text.lower() if text.isascii() else normalize("NFC", text.casefold())


def _single_spaced(data: bytes) -> bytes:
    return _RUN_OF_SPACES.sub(b" ", data.translate(_SPACES))


def fold(text: str) -> bytes:
    """A query's term."""
    return _single_spaced(fold_case(text).encode(errors="replace"))


def fold_passages(passages: Iterable[Passage]) -> bytes:
    return _single_spaced(b"".join([ROLE_MARKS[one.role] + fold_case(one.text).encode() + _END for one in passages]))
