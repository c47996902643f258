"""Making any text safe for a terminal, and fitting it into columns."""

import re
from functools import cache
from unicodedata import category, east_asian_width

# C0 and C1 controls but tab and newline, the bidi controls, and the surrogates that stand for undecodable bytes.
_UNSAFE = "[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_COLOUR_CODE = r"\x1b\[[0-9;]{0,40}m"
# Terminals disagree on how wide joined or restyled emoji are; their plain parts line up everywhere.
_UNSURE_WIDTH = "[\u200d\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]"


def _visible(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def clean(text: str) -> str:
    """Text with its line breaks and tabs, but nothing that a terminal would act on."""
    if text.isprintable():
        return text
    for line_break in ("\r\n", "\r", "\x85", "\u2028", "\u2029"):
        text = text.replace(line_break, "\n")
    return re.sub(_UNSAFE, _visible, re.sub(_COLOUR_CODE, "", text))


def path_line(path: str) -> str:
    """A clean path on one line. Unlike `one_line`, it keeps every space, and shows where a break or a tab was."""
    return clean(path).replace("\n", "␊").replace("\t", "␉")


def one_line(text: str) -> str:
    """Clean text with single spaces for all white space."""
    return " ".join(clean(text).split())


@cache
def _cell_width(character: str) -> int:
    """The wcwidth package takes 40 ms to import, and cwcwidth has no wheel for Intel Macs."""
    if category(character) in ("Mn", "Me", "Cf") and character != "\xad":  # A soft hyphen is shown.
        return 0
    # The vowels and finals of decomposed Hangul, as in macOS's file names.
    if "\u1160" <= character <= "\u11ff" or "\ud7b0" <= character <= "\ud7ff":
        return 0
    # An emoji is wide even if it is newer than this Python's tables.
    return 2 if east_asian_width(character) in "WF" or "\U0001fa70" <= character <= "\U0001faff" else 1


def _is_narrow(text: str) -> bool:
    """Whether it is ASCII, but for the signs that ccr itself adds."""
    return text.isascii() or text.replace("…", "").replace("·", "").isascii()


def width(text: str) -> int:
    return len(text) if _is_narrow(text) else sum(map(_cell_width, text))


def _head(text: str, cells: int) -> str:
    if _is_narrow(text[: cells + 1]):
        return text[: max(cells, 0)]
    if len(text) * 2 <= cells:
        return text
    for position, character in enumerate(text):
        cells -= _cell_width(character)
        if cells < 0:
            return text[:position]
    return text


def cut(text: str, cells: int, keep_end: bool = False) -> str:
    """One line of clean text, no wider than `cells`, with an ellipsis where it was cut."""
    if not text.isascii():
        text = re.sub(_UNSURE_WIDTH, "", text)
    ordered = text[::-1] if keep_end else text
    if len(_head(ordered, cells)) == len(text):
        return text
    kept = _head(ordered, cells - 1)
    return "…" + kept[::-1] if keep_end else kept + "…"


def fit(text: str, cells: int, keep_end: bool = False) -> str:
    """`cut`, then padded to exactly `cells`."""
    if len(text) <= cells and text.isascii():
        return text.ljust(cells)
    text = cut(text, cells, keep_end)
    return text + " " * (cells - width(text))


def right(text: str, cells: int) -> str:
    return " " * (cells - width(text)) + text


def wrap(line: str, cells: int, max_lines: int) -> list[str]:
    """One line of clean text broken at spaces where there are any. The last line is cut if there is more."""
    lines: list[str] = []
    while line and len(lines) < max_lines - 1:
        head = _head(line, cells) or line[0]
        if len(head) < len(line) and line[len(head)] != " " and head.rfind(" ") > len(head) // 2:
            head = head[: head.rfind(" ")]
        lines.append(head)
        line = line[len(head) :].lstrip()
    return [*lines, cut(line, cells)] if line else lines
