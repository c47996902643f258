"""ccr's marked block in an rc file. Files are handled as bytes, so their encoding and line endings do not matter.

The first line notes whatever else had to change for the block to go in. Removal therefore needs no other record,
and still works on a machine that got the file from a dotfiles repository.
"""

import os
import re
from contextlib import suppress

from ccr import atomic
from ccr.errors import CcrError
from ccr.sources.discovery import stat_file

START, END = "# >>> ccr >>>", "# <<< ccr <<<"
_NO_LAST_NEWLINE = b" (added a line break)"
_CREATED = b" (created this file)"
_CREATED_WITH_FOLDERS = b" (created this file, folders: %d)"
_BLOCK = re.compile(
    rb"(?P<gap>^\r?\n)?^%b(?P<note>[^\r\n]*)\r?\n(?P<body>.*?)^%b[^\n]*\n?" % (START.encode(), END.encode()),
    re.M | re.S,
)
_MARKER = re.compile(rb"^(%b|%b)" % (START.encode(), END.encode()), re.M)


def _content(path: str) -> bytes | None:
    try:
        stat_file(path)
    except FileNotFoundError:
        return None
    with open(path, "rb") as file:
        content = file.read()
    # With one marker missing, there is no telling which lines are the user's.
    markers = _MARKER.findall(content)
    if markers != [START.encode(), END.encode()] * (len(markers) // 2):
        raise CcrError("setup.unpaired_marker", start=START, end=END)
    return content


def read(path: str) -> tuple[str | None, str]:
    """The block's lines (None if there is no block), and the rest of the file."""
    content = _content(path) or b""
    found = _BLOCK.search(content)
    return os.fsdecode(found["body"]) if found else None, os.fsdecode(_BLOCK.sub(b"", content))


def write(path: str, body: str) -> bool:
    """Make the file hold exactly one block, where it was before or else at the end. False if it did already."""
    content = _content(path)
    if content is None:
        _create(os.path.realpath(path), body)
        return True
    if found := _BLOCK.search(content):
        block = (found["gap"] or b"") + _block(found["note"], body)
        updated = content[: found.start()] + block + _BLOCK.sub(b"", content[found.end() :])
    elif content and not content.endswith(b"\n"):
        updated = content + b"\n\n" + _block(_NO_LAST_NEWLINE, body)
    else:
        updated = content + (b"\n" if content else b"") + _block(b"", body)
    if updated != content:
        atomic.edit(path, updated)
    return updated != content


def remove(path: str) -> bool:
    """Undo `write`, keeping whatever the user has added since. False if there was no block."""
    content = _content(path) or b""
    if not (found := _BLOCK.search(content)):
        return False
    before, after = content[: found.start()], _BLOCK.sub(b"", content[found.end() :])
    if found["note"] == _NO_LAST_NEWLINE and not after:
        before = before.removesuffix(b"\n")
    if found["note"].startswith(_CREATED[:-1]) and not before + after:
        folders = re.search(rb"\d+", found["note"])
        _delete(os.path.realpath(path), int(folders[0]) if folders else 0)
    else:
        atomic.edit(path, before + after)
    return True


def _block(note: bytes, body: str) -> bytes:
    # Always LF, even in a CRLF file: to a shell, a carriage return is part of the last word.
    return b"%b%b\n%b%b\n" % (START.encode(), note, os.fsencode(body), END.encode())


def _create(path: str, body: str) -> None:
    missing, folder = 0, os.path.dirname(path)
    while not os.path.exists(folder):
        missing, folder = missing + 1, os.path.dirname(folder)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    atomic.edit(path, _block(_CREATED_WITH_FOLDERS % missing if missing else _CREATED, body), mode=0o666)


def _delete(path: str, folders: int) -> None:
    os.unlink(path)
    with suppress(OSError):
        for _ in range(folders):
            path = os.path.dirname(path)
            os.rmdir(path)
