"""Where Codex keeps things, and which rollouts make up a thread.

A rewind continues a thread in a new rollout, and a fork starts a new thread. Neither copies anything: the new rollout
names its base, and the ordinal at which it leaves it.
"""

import os
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any, cast

from msgspec import Struct, field
from msgspec.json import Decoder

from ccr.model import Problem
from ccr.sources.discovery import UUID, Discovery, File
from ccr.sources.jsonl import first_record

COMPRESSED = ".zst"
# Compiled when it is first used, since most commands look at no rollout.
_rollout_name = partial(re.fullmatch, rf"rollout-.*?({UUID})(?:_({UUID}))?\.jsonl(?:\.zst)?")
_Listed = tuple[str, str, bool]
"""A rollout's name, its path, and whether it is archived."""


class Rollout(Struct, gc=False):
    file: File
    thread_id: str
    id: str
    is_archived: bool
    base: str | None = None
    """The id of the rollout that this one continues."""
    base_ordinal: int = 0
    base_bytes: int = 0
    parent: str | None = None
    """For a subagent, the thread that started it; empty if it names none."""
    copies: tuple[str, ...] = ()
    """Other files with the same id, such as a compressed one."""


class Thread(Struct, gc=False):
    """A location's `extra`."""

    id: str
    own: list[Rollout]
    """Oldest first, but for the one that a resume continues, which is last."""
    inherited: list[Rollout] = []
    """Other threads' rollouts that hold the start of this one."""
    subagents: list[Thread] = []
    name: str | None = None
    cwd: str | None = None

    @property
    def current(self) -> Rollout:
        return self.own[-1]

    @property
    def is_subagent(self) -> bool:
        return self.own[0].parent is not None

    @property
    def owned(self) -> list[Rollout]:
        """Its own rollouts, the current one first, and those of its subagents."""
        return [*reversed(self.own), *(rollout for subagent in self.subagents for rollout in subagent.own)]


class _Base(Struct):
    thread_id: str | None = None
    end_ordinal_exclusive: int = 0
    end_byte_offset: int = 0


class _Header(Struct):
    id: str | None = None
    session_id: str | None = None
    parent_thread_id: str | None = None
    source: Any = None
    thread_source: Any = None
    history_base: _Base | None = None


class _FirstLine(Struct):
    type: str = ""
    bare_id: str | None = field(default=None, name="id")
    payload: _Header | None = None


_FIRST_LINE = Decoder(_FirstLine)


def open_rollout(path: str) -> IO[bytes]:
    if not path.endswith(COMPRESSED):
        return open(path, "rb")
    from ccr.sources.codex.compressed import Unpacked

    return cast(IO[bytes], Unpacked(path))


def _first_line(path: str) -> _FirstLine:
    with open_rollout(path) as stream:
        return first_record(stream, _FIRST_LINE) or _FirstLine()


def has_no_envelope(path: str) -> bool:
    try:
        line = _first_line(path)
    except OSError:
        return False  # Codex may have just moved or unpacked it, and finds it by id.
    return line.payload is None and line.bare_id is not None


def _links(path: str) -> list[Any]:
    """The fields of a Rollout from `base` on; none for one that stands alone."""
    line = _first_line(path)
    if line.type != "session_meta" or line.payload is None:
        return []
    base, parent = line.payload.history_base or _Base(), _parent_named_in(line.payload)
    if base.thread_id is None and parent is None:
        return []
    return [
        base.thread_id,
        min(max(base.end_ordinal_exclusive, 0), 2**62),
        min(max(base.end_byte_offset, 0), 2**62),
        parent,
    ]


def _parent_named_in(header: _Header) -> str | None:
    match header.source:
        case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
            return parent
        case {"subagent": _} | {"internal": _}:
            pass
        case _ if header.thread_source != "subagent":
            return None
    return header.parent_thread_id or (header.session_id if header.session_id != header.id else None) or ""


def find_threads(home: str, found: Discovery) -> dict[str, Thread]:
    """The threads that the user started, each with its subagents at any depth; and subagents with no parent."""
    listed = [
        (entry.name, entry.path, is_archived)
        for folder, is_archived in (("sessions", False), ("archived_sessions", True))
        for entry in _rollout_files(os.path.join(home, folder), 3, found)
    ]
    rollouts: dict[str, Rollout] = {}
    for name, path, is_archived in _related(listed, found) if found.only else listed:
        named = _rollout_name(name)
        if named and (file := found.stat(path)) and (links := found.recall(file, _links)) is not None:
            rollout = Rollout(file, named[1], named[2] or named[1], is_archived, *links)
            twin = rollouts.get(rollout.id)
            rollouts[rollout.id] = _better(rollout, twin, found) if twin else rollout
    threads: dict[str, Thread] = {}
    # Rollout ids are UUIDv7, so they sort by time. The time in a file's name is local, and may not.
    for rollout in sorted(rollouts.values(), key=lambda rollout: (rollout.id != rollout.thread_id, rollout.id)):
        if rollout.thread_id in threads:
            threads[rollout.thread_id].own.append(rollout)
        else:
            threads[rollout.thread_id] = Thread(rollout.thread_id, [rollout])
    started = {}
    for thread in threads.values():
        if (root := _root_of(thread, threads)) is thread:
            started[thread.id] = thread
            if not thread.is_subagent:
                _inherit(thread, rollouts)
        else:
            root.subagents.append(thread)
    return started


def _rollout_files(folder: str, depth: int, found: Discovery) -> Iterator[os.DirEntry[str]]:
    for entry in found.entries(folder):
        if entry.name.startswith("rollout-"):
            yield entry
        elif depth:
            yield from _rollout_files(entry.path, depth - 1, found)


def _related(listed: list[_Listed], found: Discovery) -> list[_Listed]:
    """The rollouts that may be tied to the one thread that is wanted, going by what was remembered of their links."""
    if any(map(_rollout_name, {one[0] for one in listed} - found.remembered.keys())):
        return listed
    ties: dict[str, set[str]] = {}
    for name, (_, links) in found.remembered.items():
        if links and (named := _rollout_name(name)):
            for other in filter(None, (named[2], *links[::3])):  # its base and its parent
                ties.setdefault(named[1], set()).add(other)
                ties.setdefault(other, set()).add(named[1])
    wanted = {found.only or ""}
    while more := set().union(*(ties.pop(id, ()) for id in wanted)) - wanted:
        wanted |= more
    return list(dict.fromkeys(one for id in wanted for one in listed if id in one[0]))


def _better(one: Rollout, other: Rollout, found: Discovery) -> Rollout:
    """Of two files with one id, the plain one, else the longer."""

    def rank(rollout: Rollout) -> tuple[bool, int, bool, str]:
        return not rollout.file.path.endswith(COMPRESSED), rollout.file.size, not rollout.is_archived, rollout.file.path

    dropped, kept = sorted((one, other), key=rank)
    kept.copies += (dropped.file.path, *dropped.copies)
    if dropped.file.path != kept.file.path + COMPRESSED:
        found.problems.append(Problem("duplicate", dropped.file.path, detail=kept.file.path))
    return kept


def _root_of(start: Thread, threads: dict[str, Thread]) -> Thread:
    """The eldest ancestor that is there. A thread in a cycle is its own."""
    thread, seen = start, {start.id}
    while parent := threads.get(thread.own[0].parent or ""):
        if parent.id in seen:
            return start
        seen.add(parent.id)
        thread = parent
    return thread


def _inherit(thread: Thread, rollouts: dict[str, Rollout]) -> None:
    for rollout in thread.own:
        while (base := rollouts.get(rollout.base or "")) and base not in thread.own and base not in thread.inherited:
            thread.inherited.append(base)
            rollout = base


def files_of(thread: Thread) -> list[File]:
    """The current one first. Only the start of an inherited one counts, so appending to that changes nothing here."""
    files = [rollout.file for rollout in reversed(thread.own)]
    for base in thread.inherited:
        file = base.file
        if not file.path.endswith(COMPRESSED):
            file = File(file.path, min(file.size, bytes_inherited(thread, base)), 0, 0, file.inode)
        files.append(file)
    return files


def bytes_inherited(thread: Thread, base: Rollout) -> int:
    return max(rollout.base_bytes for rollout in (*thread.own, *thread.inherited) if rollout.base == base.id)
