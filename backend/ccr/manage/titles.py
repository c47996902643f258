"""Titles as they are stored, and as messages quote them."""

import re

_QUOTED_LENGTH = 70
# Escape sequences, the other controls, the bidi controls, and the surrogates that stand for undecodable bytes.
_UNWANTED = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_LINE_BREAK_OR_TAB = re.compile(r"[\t-\r\x85\u2028\u2029]+")


def storable(title: str) -> str:
    """On one line, and without control characters."""
    return _UNWANTED.sub("", _LINE_BREAK_OR_TAB.sub(" ", title)).strip()


def quotable(title: str, length: int = _QUOTED_LENGTH) -> str:
    """Short enough for a sentence. Many titles are whole paragraphs."""
    title = storable(title)
    return title if len(title) <= length else title[: length - 1] + "…"
