"""Appending what `/name` does."""

import json
import mmap
import os
from contextlib import suppress

from ccr.sources import editing


def append_name(path: str, name: str) -> None:
    with editing.appending(path) as append, open(path, "rb") as file:
        editing.ends_a_line(file.fileno())  # An entry that is still being written is the parent.
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            link = {"id": os.urandom(4).hex(), "parentId": _last_id(text)}
        append({"type": "session_info", **link, "timestamp": editing.now(), "name": name})


def _last_id(text: mmap.mmap) -> object:
    """Pi resumes from the last entry upwards, so a parent that it cannot parse would hide the whole conversation."""
    end = len(text)
    while end > 0:
        start = text.rfind(b"\n", 0, end) + 1
        with suppress(ValueError, RecursionError):
            if isinstance(entry := json.loads(text[start:end].decode(errors="replace")), dict):
                return None if entry.get("type") == "session" else entry.get("id")
        end = start - 1
    return None
