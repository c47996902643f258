"""Writing to Claude Code's files while it may be using them."""

import os

from msgspec.json import encode

from ccr import atomic, paths
from ccr.sources import editing
from ccr.sources.claude import layout
from ccr.sources.discovery import Location


def rename(location: Location, title: str) -> None:
    """Write what `/rename` does: two records and the sidecar."""
    records = (
        {"type": "custom-title", "customTitle": title, "sessionId": location.id},
        {"type": "agent-name", "agentName": title, "sessionId": location.id},
    )
    named = encode({"customTitle": title, "by": "user", "at": editing.now()})
    # Claude reads whichever copy of a duplicated session is in the current project's folder.
    copies = {os.path.realpath(path): path for path in (*location.extra.duplicates, location.path)}
    for transcript in reversed(copies.values()):
        with editing.appending(transcript) as append:
            sidecar = os.path.join(paths.make_private_dir(layout.side_folder(transcript)), layout.TITLE_SIDECAR)
            with atomic.replacing(sidecar, named):
                append(*records)


def relocate(transcript: str, id: str, folder: str) -> None:
    """Write what `/cd` does. The file keeps its time, by which `claude --continue` chooses."""
    before = os.stat(transcript)
    with editing.appending(transcript) as append:
        append({"type": "relocated", "sessionId": id, "relocatedCwd": os.fsencode(folder).decode(errors="replace")})
    os.utime(transcript, ns=(before.st_atime_ns, before.st_mtime_ns))
