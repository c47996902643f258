"""The record of deletions: which ids each bundle took. It outlives the Trash, so it holds no text of a session's."""

import os
from collections.abc import Collection

import msgspec

from ccr import atomic, paths
from ccr.errors import CcrError

VERSION = 1
Deletions = dict[str, list[str]]
"""By the bundle's name, oldest first, the ids that have not been restored."""


class _Version(msgspec.Struct):
    version: int


class _Record(_Version):
    deletions: Deletions


def deleted_ids() -> set[str]:
    """The sessions that the user trashed and has not restored. It never raises."""
    try:
        return {session_id for ids in read().values() for session_id in ids}
    except OSError, CcrError:
        return set()


def read() -> Deletions:
    return _read() or {}


def add(name: str, ids: list[str]) -> None:
    """Like every change to the record, this needs the lock."""
    _write({**read(), name: ids})


def remove(name: str) -> None:
    deletions = read()
    if deletions.pop(name, None) is not None:
        _write(deletions)


def mark_restored(name: str, ids: Collection[str]) -> None:
    deletions = read()
    if name in deletions:
        _write({**deletions, name: [session_id for session_id in deletions[name] if session_id not in ids]})


def pending_dir() -> str:
    """Has a file for each trash or restore that has begun and not ended."""
    return os.path.join(paths.data_dir(), "pending")


def _path() -> str:
    return os.path.join(paths.data_dir(), "deletions.json")


def _read() -> Deletions | None:
    """None if the record is damaged."""
    try:
        with open(_path(), "rb") as file:
            content = file.read()
        if msgspec.json.decode(content, type=_Version).version > VERSION:
            raise CcrError("changes.newer_format", path=_path())
        return msgspec.json.decode(content, type=_Record).deletions
    except FileNotFoundError:
        return {}
    except ValueError, msgspec.MsgspecError:
        return None


def _write(deletions: Deletions) -> None:
    if _read() is None:
        os.replace(_path(), _path() + ".damaged")
    atomic.write(_path(), msgspec.json.format(msgspec.json.encode(_Record(VERSION, deletions))) + b"\n", durable=True)
