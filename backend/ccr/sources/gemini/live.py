"""Which sessions are open now. Gemini leaves no mark, so this goes by its processes."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from ccr.sources.discovery import Discovery, is_uuid
from ccr.sources.gemini import layout
from ccr.sources.store import Running


def running_sessions(roots: list[str]) -> Running:
    """One that is named on a command line is open. One that has changed since Gemini started in its folder may be."""
    if not (processes := list(_processes())):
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


def _processes() -> Iterator[tuple[list[str], str, float]]:
    if (pids := list(_likely_pids()) if sys.platform == "linux" else None) == []:
        return

    import psutil

    for pid in pids or psutil.pids():
        with suppress(psutil.Error, OSError, SystemError, RuntimeError):  # psutil lets the last two through on macOS
            words = (process := psutil.Process(pid)).cmdline()
            program, *rest = [word for word in words if not word.startswith("-")] or [""]
            script = rest[0] if rest and os.path.basename(program) in ("node", "nodejs", "bun") else program
            if os.path.basename(script) in ("gemini", "gemini.js") or "/gemini-cli/" in script:
                yield words, process.cwd(), process.create_time()


def _likely_pids() -> Iterator[int]:
    """Every listing asks, and importing psutil takes longer than this does."""
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        with suppress(OSError), open(f"/proc/{pid}/cmdline", "rb", buffering=0) as file:
            if b"gemini" in file.read(4096):
                yield int(pid)
