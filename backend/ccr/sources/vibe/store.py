"""Vibe's sessions: a folder each under `unified`, and beside that the folders and files of earlier versions."""

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.json import Decoder
from msgspec.structs import replace

from ccr.errors import CcrError
from ccr.model import Session
from ccr.sources import locks
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import Discovery, File, Location
from ccr.sources.jsonl import load_json
from ccr.sources.store import Running, Store, Trashing

if TYPE_CHECKING:
    from ccr.sources.builder import Builder

_EARLIER = re.compile(r"[^./][^/]*_\d{8}_\d{6}_[\w-]+(\.json)?")


class _Ids(Struct):
    session_id: str = ""
    parent_session_id: str | None = None


class _Head(_Ids):
    """What ties sessions together, in whichever file."""

    generation: str = ""
    identity: _Ids = field(default_factory=_Ids)
    metadata: _Ids = field(default_factory=_Ids)


_HEAD = Decoder(_Head)


def stores(account: Account) -> list[Store]:
    # Sessions from before a move stay where they were.
    roots = filter(None, (_save_dir(account), os.path.join(account.folder, "logs/session")))
    return [Vibe(account, root) for root in {os.path.realpath(root): root for root in roots}.values()]


def _save_dir(account: Account) -> str:
    folder = os.environ.get("VIBE_SESSION_LOGGING__SAVE_DIR") if account.is_current else None
    if not folder and os.path.isfile(path := f"{account.folder}/config.toml"):
        with suppress(OSError, ValueError, KeyError, TypeError), open(path, encoding="utf-8") as file:
            if "save_dir" in (text := file.read()):
                import tomllib

                folder = tomllib.loads(text)["session_logging"]["save_dir"]
    return os.path.abspath(os.path.expanduser(folder)) if folder and isinstance(folder, str) else ""


def _parent(folder: str) -> str | None:
    generation = load_json(f"{folder}/CURRENT", _HEAD).generation
    return load_json(f"{folder}/generations/{generation}/runtime-state.json", _HEAD).identity.parent_session_id


def _earlier_id(path: str) -> str:
    head = load_json(path if path.endswith(".json") else f"{path}/meta.json", _HEAD)
    if not re.fullmatch(r"[\w-]+", id := head.session_id or head.metadata.session_id):
        raise OSError(0, "no usable session_id", path)
    return id


def _unified_files(folder: str, found: Discovery) -> list[File]:
    """Chunks and generations never change, so these tell the version."""
    journals = sorted(entry.path for entry in found.entries(f"{folder}/journal"))
    current = found.existing(f"{folder}/CURRENT")
    return current and current + found.existing(f"{folder}/meta.json", *journals[-1:])


class Vibe(Trashing):
    def discover(self, found: Discovery) -> None:
        entries = found.entries(f"{self.root}/unified")
        children: dict[str, dict[str, list[File]]] = {}
        for entry in entries:
            if entry.name.startswith("child-") and (files := _unified_files(entry.path, found)):
                # What is recalled goes by the last part of a path, and here only the folders' names differ.
                parent = found.recall(replace(files[0], path=entry.path), _parent)
                children.setdefault(parent, {})[entry.path] = files
        for entry in entries:
            is_wanted = found.only in (None, entry.name) and not entry.name.startswith((".", "child-"))
            if is_wanted and (files := _unified_files(entry.path, found)):
                own = children.get(entry.name, {})
                found.locations.append(Location.of_files(entry.name, files, (entry.path, own), own))
        for entry in found.entries(self.root):
            if _EARLIER.fullmatch(entry.name):
                self._add_earlier(entry.path, found)

    def _add_earlier(self, path: str, found: Discovery) -> None:
        files = found.existing(*([path] if path.endswith(".json") else [f"{path}/messages.jsonl", f"{path}/meta.json"]))
        id = files and found.recall(replace(files[-1], path=path), _earlier_id)
        if id and found.only in (None, id):
            own = {one.path: found.existing(f"{one.path}/meta.json") for one in found.entries(f"{path}/agents")}
            found.locations.append(Location.of_files(id, files, (path, own), own))

    def decode(self, location: Location, out: Builder) -> None:
        from ccr.sources.vibe import decoder, earlier

        path, children = location.extra
        decoder.with_subagents(decoder.decode if _is_unified(location) else earlier.decode, path, children, out)

    def running(self) -> Running:
        return locks.held_in(f"{self.root}/active", ".registry")

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        if session.path.endswith(".json") and os.path.dirname(session.path) == self.root:
            raise CcrError("agents.too_old", agent=self.agent.label, id=session.id)
        return super().resume_command(session, launch)

    def folders(self) -> dict[str, str]:
        return {"sessions": self.root}

    def removable_paths(self, location: Location) -> list[str]:
        path, children = location.extra
        return [path, *children] if _is_unified(location) else [path]

    def may_restore(self, session_id: str, path: str) -> bool:
        name = path.removeprefix("sessions/")
        return bool(_EARLIER.fullmatch(name) or re.fullmatch(rf"unified/(child-\w+|{re.escape(session_id)})", name))


def _is_unified(location: Location) -> bool:
    return location.path.endswith("/CURRENT")
