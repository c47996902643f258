"""Writing to Claude Code's files while it may be using them."""

import json
import os
import time
from datetime import UTC, datetime

from ccr import atomic, paths
from ccr.sources.claude import layout
from ccr.sources.discovery import Location

# A long record reaches the file in several writes. A last line that has been still for this long is torn for good.
_QUIET_AFTER = 0.25
_LONGEST_WAIT = 3.0


def rename(location: Location, title: str) -> None:
    """Write what `/rename` does: two records and the sidecar."""
    records = (
        {"type": "custom-title", "customTitle": title, "sessionId": location.id},
        {"type": "agent-name", "agentName": title, "sessionId": location.id},
    )
    lines = b"".join(_compact(record) + b"\n" for record in records)
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    # Claude reads whichever copy of a duplicated session is in the current project's folder.
    copies = {os.path.realpath(path): path for path in (*location.extra.duplicates, location.path)}
    for transcript in reversed(copies.values()):
        # Without O_CREAT, a transcript that has just moved is not recreated as a stub.
        descriptor = os.open(transcript, os.O_RDWR | os.O_APPEND)
        try:
            sidecar = os.path.join(paths.make_private_dir(layout.side_folder(transcript)), layout.TITLE_SIDECAR)
            with atomic.replacing(sidecar, _compact({"customTitle": title, "by": "user", "at": now})):
                unwritten = lines if _ends_a_line(descriptor) else b"\n" + lines
                while unwritten:
                    unwritten = unwritten[os.write(descriptor, unwritten) :]
        finally:
            os.close(descriptor)


def _compact(record: dict[str, str]) -> bytes:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode()


def _ends_a_line(descriptor: int) -> bool:
    """Waits for a line that is still being written."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while True:
        status = os.fstat(descriptor)
        if not status.st_size or os.pread(descriptor, 1, status.st_size - 1) == b"\n":
            return True
        if abs(time.time() - status.st_mtime) > _QUIET_AFTER or time.monotonic() > deadline:
            return False
        time.sleep(0.01)
