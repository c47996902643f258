"""Where Claude Code keeps things, and which files make up a session."""

import os
import re
from operator import attrgetter

from msgspec import Struct
from msgspec.json import Decoder

from ccr import paths
from ccr.model import Problem
from ccr.sources.base import UUID, Discovery, File, Unit
from ccr.sources.jsonl import first_record

TITLE_SIDECAR = "custom-title.json"
_is_transcript = re.compile(UUID + r"\.jsonl").fullmatch


class Parts(Struct, gc=False):
    """A unit's `extra`: what its files are, besides the transcript."""

    subagents: list[File] = []
    title_sidecar: str | None = None
    duplicates: list[str] = []
    """Transcripts with the same id in other project folders."""


class _SessionRef(Struct, rename="camel"):
    session_id: str | None = None


def config_dir() -> str:
    return paths.from_env("CLAUDE_CONFIG_DIR", "~/.claude")


def projects_dir() -> str:
    return paths.from_env("CCR_PROJECTS_DIR", os.path.join(config_dir(), "projects"))


def side_folder(transcript: str) -> str:
    return transcript.removesuffix(".jsonl")


def find_sessions(projects: str, found: Discovery) -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    loose_subagents: list[File] = []
    for project in found.entries(projects):
        entries = {entry.name: entry.path for entry in found.entries(project.path)}
        for name, path in entries.items():
            if _is_transcript(name):
                if transcript := found.stat(path):
                    unit = Unit(name[:36], [transcript], extra=Parts())
                    if unit.id in entries:
                        _add_side_files(unit, found)
                    units[unit.id] = _fuller(unit, units[unit.id]) if unit.id in units else unit
            elif _is_subagent(name) and (file := found.stat(path)):
                loose_subagents.append(file)
    # Before 2.1.2, subagents lay beside the sessions, and only their records name the parent.
    for file in sorted(loose_subagents, key=attrgetter("path")):
        if parent := units.get(found.recall(file, _session_named_in)):
            parent.files.append(file)
            parent.extra.subagents.append(file)
    for unit in units.values():
        for duplicate in unit.extra.duplicates:
            found.problems.append(Problem("duplicate", duplicate, detail=unit.files[0].path))
    return units


def _is_subagent(name: str) -> bool:
    return name.startswith("agent-") and name.endswith(".jsonl")


def _session_named_in(path: str) -> str | None:
    with open(path, "rb") as stream:
        record = first_record(stream, Decoder(_SessionRef))
    return record.session_id if record else None


def _fuller(one: Unit, other: Unit) -> Unit:
    """Of two copies, the longer one: the shorter is an older state, or a stub that a running CLI recreated."""
    dropped, kept = sorted((one, other), key=lambda unit: (unit.files[0].size, unit.files[0].path))
    kept.extra.duplicates += [dropped.files[0].path, *dropped.extra.duplicates]
    return kept


def _add_side_files(unit: Unit, found: Discovery) -> None:
    parts: Parts = unit.extra
    # Asking for the two names is much cheaper than listing the folder.
    folder = side_folder(unit.files[0].path)
    if os.access(path := f"{folder}/{TITLE_SIDECAR}", os.F_OK) and (sidecar := found.stat(path)):
        parts.title_sidecar = sidecar.path
        unit.files.append(sidecar)
    _find_subagents(f"{folder}/subagents", found, parts.subagents)
    parts.subagents.sort(key=attrgetter("path"))
    unit.files += parts.subagents


def _find_subagents(folder: str, found: Discovery, files: list[File]) -> None:
    for entry in found.entries(folder):
        if entry.name.endswith(".json"):
            continue
        if _is_subagent(entry.name):
            if file := found.stat(entry.path):
                files.append(file)
        elif entry.is_dir(follow_symlinks=False):
            _find_subagents(entry.path, found, files)


def saved_outputs(transcript: str) -> list[str]:
    """Tool results that were too large for the transcript."""
    folder = os.path.join(side_folder(transcript), "tool-results")
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.path for entry in entries if entry.name.endswith((".txt", ".json")) and entry.is_file())
    except OSError:
        return []
