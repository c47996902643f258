"""Which sessions are open now. Gemini leaves no mark, so this goes by its processes."""

import os
from typing import TYPE_CHECKING

from ccr.sources import pids
from ccr.sources.discovery import Discovery, is_uuid
from ccr.sources.gemini import layout
from ccr.sources.store import Running

if TYPE_CHECKING:
    from psutil import Process


def running_sessions(roots: list[str]) -> Running:
    """One that is named on a command line is open. One that has changed since Gemini started in its folder may be."""
    if not (processes := list(pids.search(_as_gemini, "cmdline", b"gemini"))):
        return {}
    layout.find_sessions(roots, found := Discovery())
    running: Running = {}
    for words, cwd, started in processes:
        for location in found.locations:
            files: layout.Files = location.extra
            if files.cwd != cwd and os.path.basename(layout.project_of(location.path)) != layout.hashed(cwd):
                continue
            if is_uuid(location.id) and any(word.endswith(location.id) for word in words):
                running[location.id] = None
            elif any(file.mtime_ns / 1e9 >= started <= layout.last_updated(file) for file in files.transcripts):
                running.setdefault(location.id, location.path)
    return running


def _as_gemini(process: Process) -> tuple[list[str], str, float] | None:
    words = process.cmdline()
    program, *rest = [word for word in words if not word.startswith("-")] or [""]
    script = rest[0] if rest and os.path.basename(program) in ("node", "nodejs", "bun") else program
    is_gemini = os.path.basename(script) in ("gemini", "gemini.js") or "/gemini-cli/" in script
    return (words, process.cwd(), process.create_time()) if is_gemini else None
