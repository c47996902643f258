"""What a tool call wrote, as the lines of a diff."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from ccr.model import Edit, Step
from ccr.render import style
from ccr.render.text import clean

STYLES = {"+": style.GREEN, "-": style.RED, "@": style.CYAN, " ": style.DIM}
_CONTEXT = 2
# difflib is quadratic. Beyond this many pairs of lines, all the old ones are shown and then all the new ones.
_MOST_PAIRS = 1_000_000


class DiffLine(Struct, frozen=True):
    sign: Literal["+", "-", " ", "@"]
    """`@` is for a file's name, or a gap."""
    text: str

    def __str__(self) -> str:
        return f"@@ {self.text}" if self.sign == "@" else self.sign + self.text


def lines(step: Step, folder: str) -> list[DiffLine]:
    """Clean text. Files are named only if the call's own line does not name the one."""
    found: list[DiffLine] = []
    path = step.text
    for edit in step.edits:
        for hunk in _hunks(edit):
            if edit.path != path:
                found.append(DiffLine("@", clean(edit.path.removeprefix(folder + "/") if folder else edit.path)))
            elif found:
                found.append(DiffLine("@", "⋯"))
            found, path = found + hunk, edit.path
    return found


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines both start with."""
    return next(
        (n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
    )


def _hunks(edit: Edit) -> Iterator[list[DiffLine]]:
    old, new = (clean(side).removesuffix("\n").split("\n") if side else [] for side in (edit.old, edit.new))
    same = _alike(old, new)
    start = max(same - _CONTEXT, 0)
    end = max(_alike(old[same:][::-1], new[same:][::-1]) - _CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) * len(new) > _MOST_PAIRS:
        yield [*(DiffLine("-", line) for line in old), *(DiffLine("+", line) for line in new)]
        return
    from difflib import SequenceMatcher

    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        hunk: list[DiffLine] = []
        for tag, old_start, old_end, new_start, new_end in group:
            hunk += (DiffLine(" " if tag == "equal" else "-", line) for line in old[old_start:old_end])
            hunk += (DiffLine("+", line) for line in new[new_start:new_end] if tag != "equal")
        yield hunk
