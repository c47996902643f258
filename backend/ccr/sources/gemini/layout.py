"""The files under `tmp/PROJECT/chats`. Early releases of Qwen Code wrote the same."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache

from msgspec import Struct
from msgspec.json import Decoder

from ccr.model import Problem
from ccr.sources.discovery import Discovery, File, Location, stat_file
from ccr.sources.jsonl import read_json

is_hashed = re.compile(r"[0-9a-f]{64}").fullmatch
_PEEK = 64 << 10


class Files(Struct):
    copies: list[File]
    """Every file with the session's id: each format, in the old folder and in the new."""
    transcripts: list[File]
    """The best copy of each, the oldest first. Older releases began another file at a compaction."""
    subagents: list[File]
    cwd: str


class _Registry(Struct):
    projects: dict[str, str] = {}


def find_sessions(roots: Iterable[str], found: Discovery) -> None:
    copies: dict[str, list[File]] = defaultdict(list)
    folders: dict[str, list[str]] = defaultdict(list)
    wanted = file_safe(found.only or "")[:8] + ".json"
    for project in sorted(entry.path for root in roots for entry in found.entries(root)):
        for entry in found.entries(f"{project}/chats"):
            if not (entry.name.startswith("session-") and entry.name.endswith((".json", ".jsonl"))):
                folders[entry.name].append(entry.path)
            elif wanted in entry.name and (file := found.stat(entry.path)):
                if id := found.recall(file, _id_in):
                    copies[id].append(file)
                elif id is not None and file.size:
                    found.problems.append(Problem("bad_file", file.path, detail="no sessionId"))
    cwd_of = cache(folder_of)
    for id, namesakes in copies.items():
        # `--session-id` lets two projects use one id. The newer is listed, and the other is none of its business.
        newest = max(namesakes, key=lambda file: (not is_in_old_folder(file.path), file.mtime_ns, file.path)).path
        cwd, projects = cwd_of(project_of(newest)), {project_of(file.path) for file in namesakes}
        own = {one for one in projects if one == project_of(newest) or (cwd and _is_of(cwd, one, cwd_of(one)))}
        files = [file for file in namesakes if project_of(file.path) in own]
        found.problems += [Problem("duplicate", file.path, detail=newest) for file in namesakes if file not in files]
        files.sort(key=lambda file: (file.path.endswith("l"), file.size, not is_in_old_folder(file.path)))
        best = {os.path.basename(file.path).partition(".")[0]: file for file in files}
        transcripts = [best[name] for name in sorted(best)]
        subagents, owners = list[File](), [file_safe(id)]
        for owner in owners:  # a subagent's own subagents are filed under its id
            places = [folder for folder in folders.pop(owner, ()) if project_of(folder) in own]
            for entry in (entry for folder in places for entry in found.entries(folder)):
                if entry.name.endswith((".json", ".jsonl")) and (file := found.stat(entry.path)):
                    subagents.append(file)
                    owners.append(entry.name.partition(".")[0])
        extra = Files(files, transcripts, sorted(subagents, key=lambda f: f.path), cwd_of(project_of(files[-1].path)))
        location = Location.of_files(id, [*files[::-1], *extra.subagents], extra, extra.cwd)
        location.size = sum(file.size for file in (*transcripts, *subagents))
        found.locations.append(location)


def _is_of(cwd: str, project: str, its_cwd: str) -> bool:
    return its_cwd == cwd or os.path.basename(project) == hashed(cwd)


def file_safe(id: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", id)


def project_of(transcript: str) -> str:
    return transcript.rsplit("/", 2)[0]


def is_in_old_folder(transcript: str) -> bool:
    return bool(is_hashed(transcript.rsplit("/", 3)[1]))


def hashed(folder: str) -> str:
    from hashlib import sha256

    return sha256(folder.encode(errors="replace")).hexdigest()


def registered(root: str) -> dict[str, str]:
    """The name under `root` of each folder that a newer release has run in."""
    return (read_json(f"{os.path.dirname(root)}/projects.json", Decoder(_Registry)) or _Registry()).projects


def folder_of(project: str) -> str:
    """The folder that a project's sessions ran in, or nothing. A hash can only be tried against known folders."""
    with suppress(OSError), open(stat_file(f"{project}/.project_root").path, "rb") as file:
        if folder := file.read(_PEEK).decode(errors="replace").strip():
            return folder
    root, name = os.path.split(project)
    names = registered(root)
    if not is_hashed(name):
        return next((folder for folder in names if names[folder] == name), "")
    trusted = read_json(f"{os.path.dirname(root)}/trustedFolders.json", Decoder(dict[str, object])) or {}
    return next((folder for folder in (*names, *trusted, os.path.expanduser("~")) if hashed(folder) == name), "")


def is_left_behind(transcript: str, cwd: str) -> bool:
    """Gemini copies an old folder only into an empty new one, and never looks at it again."""
    root = os.path.dirname(project_of(transcript))
    name = is_in_old_folder(transcript) and registered(root).get(cwd)
    return bool(name) and any(entry.name != ".project_root" for entry in Discovery().entries(f"{root}/{name}"))


def last_updated(file: File) -> float:
    """By Gemini's own clock, since it also writes to a session when it sums it up later."""
    with suppress(OSError, ValueError, IndexError), open(file.path, "rb") as stream:
        stream.seek(max(file.size - _PEEK, 0) if file.path.endswith("l") else 0)
        times = re.findall(rb'"lastUpdated":\s*"([^"]+)"', stream.read(_PEEK))
        return datetime.fromisoformat(times[-1 if file.path.endswith("l") else 0].decode()).timestamp()
    return file.mtime_ns / 1e9


def _id_in(path: str) -> str:
    with open(path, "rb") as file:
        found = re.search(rb'"sessionId":\s*"([\w.-]+)"', file.read(_PEEK))
    return found[1].decode() if found else ""
