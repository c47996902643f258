"""Appending what `/name` does."""

import json
import mmap
import os
from contextlib import suppress
from datetime import UTC, datetime


def append_name(path: str, name: str) -> None:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    with open(os.open(path, os.O_RDWR | os.O_APPEND), "ab") as file:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            parent, gap = _last_id(text), "" if text[-1:] == b"\n" else "\n"
        entry = {"type": "session_info", "id": os.urandom(4).hex(), "parentId": parent, "timestamp": now, "name": name}
        file.write(f"{gap}{json.dumps(entry, ensure_ascii=False, separators=(',', ':'))}\n".encode())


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
