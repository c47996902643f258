"""Where Claude Code keeps things, and which files make up a session."""

import os
from operator import attrgetter

from msgspec import Struct
from msgspec.json import Decoder

from ccr import paths
from ccr.model import Problem
from ccr.sources.agent import Account
from ccr.sources.discovery import Discovery, File, Location, is_uuid
from ccr.sources.jsonl import first_record

TITLE_SIDECAR = "custom-title.json"


class Parts(Struct, gc=False):
    """A session's files. It is a location's `extra`."""

    transcript: File
    subagents: list[File] = []
    title_sidecar: File | None = None
    desktop_record: File | None = None
    duplicates: list[str] = []
    """Transcripts with the same id in other project folders."""

    def location(self, id: str) -> Location:
        return Location.of_files(
            id, [self.transcript, *self.subagents], self, (self.title_sidecar, self.desktop_record)
        )


class _SessionRef(Struct, rename="camel"):
    session_id: str | None = None


def projects_dir(account: Account) -> str:
    own = os.path.join(account.folder, "projects")
    return paths.from_env("CCR_PROJECTS_DIR", own) if account.is_current else own


def side_folder(transcript: str) -> str:
    return transcript.removesuffix(".jsonl")


def find_sessions(projects: str, found: Discovery) -> dict[str, Parts]:
    sessions: dict[str, Parts] = {}
    loose_subagents: list[File] = []
    folders = (
        _folders_with(f"{found.only}.jsonl", projects) if found.only else [e.path for e in found.entries(projects)]
    )
    for project in folders:
        entries = {entry.name: entry.path for entry in found.entries(project)}
        for name, path in entries.items():
            if _is_subagent(name):
                loose_subagents += filter(None, [found.stat(path)])
            elif (
                found.only in (None, id := name[:-6])
                and name.endswith(".jsonl")
                and is_uuid(id)
                and (transcript := found.stat(path))
            ):
                parts = Parts(transcript)
                if id in entries:
                    _add_side_files(parts, found)
                sessions[id] = _fuller(parts, sessions[id]) if id in sessions else parts
    # Before 2.1.2, subagents lay beside the sessions, and only their records name the parent.
    for file in sorted(loose_subagents, key=attrgetter("path")):
        if parent := sessions.get(found.recall(file, _session_named_in)):
            parent.subagents.append(file)
    for parts in sessions.values():
        found.problems += [Problem("duplicate", path, detail=parts.transcript.path) for path in parts.duplicates]
    return sessions


def _folders_with(name: str, projects: str) -> list[str]:
    """There may be thousands, and a short relative path in bytes is the quickest to ask about."""
    if not os.path.isdir(projects):
        return []
    root, end, access = os.open(projects, os.O_RDONLY), os.fsencode(f"/{name}"), os.access
    try:
        found = [one for one in os.listdir(os.fsencode(projects)) if access(one + end, os.F_OK, dir_fd=root)]
        return [f"{projects}/{os.fsdecode(one)}" for one in found]
    finally:
        os.close(root)


def _is_subagent(name: str) -> bool:
    return name.startswith("agent-") and name.endswith(".jsonl")


def _session_named_in(path: str) -> str | None:
    with open(path, "rb") as stream:
        record = first_record(stream, Decoder(_SessionRef))
    return record.session_id if record else None


def _fuller(one: Parts, other: Parts) -> Parts:
    """Of two copies, the longer one: the shorter is an older state, or a stub that a running CLI recreated."""
    dropped, kept = sorted((one, other), key=lambda parts: (parts.transcript.size, parts.transcript.path))
    kept.duplicates += [dropped.transcript.path, *dropped.duplicates]
    return kept


def _add_side_files(parts: Parts, found: Discovery) -> None:
    # Asking for the two names is much cheaper than listing the folder.
    folder = side_folder(parts.transcript.path)
    if os.access(path := f"{folder}/{TITLE_SIDECAR}", os.F_OK):
        parts.title_sidecar = found.stat(path)
    _find_subagents(f"{folder}/subagents", found, parts.subagents)
    parts.subagents.sort(key=attrgetter("path"))


def _find_subagents(folder: str, found: Discovery, files: list[File]) -> None:
    for entry in found.entries(folder):
        if entry.name.endswith(".json"):
            continue
        if _is_subagent(entry.name):
            if file := found.stat(entry.path):
                files.append(file)
        elif entry.is_dir(follow_symlinks=False):
            _find_subagents(entry.path, found, files)


def deep_files(location: Location) -> list[str]:
    return [location.path, *(file.path for file in location.extra.subagents), *saved_outputs(location.path)]


def saved_outputs(transcript: str) -> list[str]:
    """Tool results that were too large for the transcript."""
    folder = os.path.join(side_folder(transcript), "tool-results")
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.path for entry in entries if entry.name.endswith((".txt", ".json")) and entry.is_file())
    except OSError:
        return []
