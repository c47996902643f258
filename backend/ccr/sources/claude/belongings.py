"""Everything that Claude Code keeps for one session, and which other sessions point into it."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from ccr.sources.claude import layout
from ccr.sources.discovery import UUID, Discovery, Location, is_uuid
from ccr.sources.jsonl import BLOCK_SIZE

# In each of these, and in a project folder, the name of whatever belongs to a session starts with its id.
_SIDE_FOLDERS = ("file-history", "session-env", "tasks", "todos", "debug")
_ID_LENGTH, _JOB_NAME_LENGTH = 36, 8
_SAVED_OUTPUT = b"/tool-results/"
_is_restorable = re.compile(
    rf"(?:projects/[^/]+|config/(?:{'|'.join(_SIDE_FOLDERS)}))/(?P<id>{UUID})[^/]*"
    r"|projects/[^/]+/agent-[^/]+\.(?:jsonl|meta\.json)"
    rf"|config/jobs/(?P<job>[^/]{{{_JOB_NAME_LENGTH}}})"
).fullmatch


class Belongings:
    def __init__(self, projects: str, config: str) -> None:
        self._config = config
        self._in_projects = _by_id(_project_folders(projects))
        self._in_config = _by_id(os.path.join(config, name) for name in _SIDE_FOLDERS)
        self._id_starts = Counter(session_id[:_JOB_NAME_LENGTH] for session_id in self._in_projects)
        # CCR_PROJECTS_DIR may name a backup, and then the config folder's files belong to the originals.
        own_projects = os.path.join(config, "projects")
        is_elsewhere = os.path.realpath(own_projects) != os.path.realpath(projects)
        self._originals = _by_id(_project_folders(own_projects) if is_elsewhere else ())

    def of(self, location: Location) -> list[str]:
        transcript = location.path
        found = [transcript, *self._in_projects.get(location.id, ())]
        for subagent in location.extra.subagents:
            if not subagent.path.startswith(layout.side_folder(transcript) + "/"):
                found += [subagent.path, subagent.path.removesuffix(".jsonl") + ".meta.json"]
        if location.id not in self._originals:
            found += self._in_config.get(location.id, ())
            job = os.path.join(self._config, "jobs", location.id[:_JOB_NAME_LENGTH])
            if os.path.lexists(job) and self._id_starts[location.id[:_JOB_NAME_LENGTH]] == 1:
                found.append(job)
        return [path for path in dict.fromkeys(found) if path == transcript or os.path.lexists(path)]


def _project_folders(projects: str) -> list[str]:
    return [entry.path for entry in Discovery({}).entries(projects)]


def _by_id(folders: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path, name in sorted((e.path, e.name) for folder in folders for e in Discovery({}).entries(folder)):
        if is_uuid(name[:_ID_LENGTH]):
            found[name[:_ID_LENGTH]].append(path)
    return found


def could_belong(session_id: str, path: str) -> bool:
    match = _is_restorable(path)
    return match is not None and session_id.startswith(match["id"] or match["job"] or "")


def loans(locations: Iterable[Location], others: Iterable[Location]) -> Iterator[tuple[str, str]]:
    """The id of one of `locations`, and of one of `others` that points into its saved tool output, as a fork does."""
    lenders = {
        one.id.encode() for one in locations if any(map(layout.saved_outputs, (one.path, *one.extra.duplicates)))
    }
    for other in others if lenders else ():
        transcript = other.extra.transcript
        for lender in sorted(lenders & _lenders(transcript.path, transcript.size, transcript.mtime_ns)):
            yield lender.decode(), other.id


@cache
def _lenders(path: str, *version: int) -> set[bytes]:
    """The ids in the paths of the saved output that a transcript mentions."""
    ids = set()
    block = b""
    try:
        with open(path, "rb", buffering=0) as stream:
            while more := stream.read(BLOCK_SIZE):
                block = block[-(_ID_LENGTH + len(_SAVED_OUTPUT)) :] + more
                position = _ID_LENGTH - 1
                while (position := block.find(_SAVED_OUTPUT, position + 1)) >= 0:
                    ids.add(block[position - _ID_LENGTH : position])
    except OSError:
        pass
    return ids
