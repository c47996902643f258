"""Pi's sessions: a JSON Lines file each, in a folder for each project or in one that a setting names."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.json import Decoder

from ccr.model import Session
from ccr.sources import pids
from ccr.sources.agent import Account, Launch
from ccr.sources.discovery import Discovery, File, Location, is_uuid
from ccr.sources.jsonl import first_record, read_json
from ccr.sources.store import Renaming, Running, Store, Trashing

if TYPE_CHECKING:
    from psutil import Process

FILE_NAME = re.compile(r"\d{4}-\d\d-\d\dT[\d-]+Z_([\w.-]+)\.jsonl", re.ASCII)


class Header(Struct):
    type: str = ""
    id: str = ""
    cwd: str = ""


class _Settings(Struct, rename="camel"):
    session_dir: str = ""


def stores(account: Account) -> list[Store]:
    roots = [os.path.join(account.folder, "sessions"), _moved_to(account, "")]
    with suppress(OSError):
        roots.append(_moved_to(account, os.getcwd()))
    kept: dict[str, Store] = {}
    for root in filter(os.path.isabs, roots):
        if not kept.keys() & {real := os.path.realpath(root), os.path.dirname(real)}:
            kept[real] = Pi(account, os.path.normpath(root))
    return list(kept.values())


def _moved_to(account: Account, project: str) -> str:
    """Where Pi keeps sessions when it starts in that folder; empty for the usual place."""
    folder = os.environ.get("PI_CODING_AGENT_SESSION_DIR", "") if account.is_current else ""
    for place in filter(None, (project and f"{project}/.pi", account.folder)):
        folder = folder or (read_json(f"{place}/settings.json", Decoder(_Settings)) or _Settings()).session_dir
    return os.path.join(project, os.path.expanduser(folder)) if folder and "\0" not in folder else ""


def project_folder(cwd: str) -> str:
    return "--" + re.sub(r"[/\\:]", "-", cwd.removeprefix("/")) + "--"


def header_of(path: str) -> Header:
    with open(path, "rb") as stream:
        header = first_record(stream, Decoder(Header))
    if not (header and header.type == "session" and header.id):
        raise OSError(0, "no session header", path)
    return header


class Pi(Renaming, Trashing):
    def discover(self, found: Discovery) -> None:
        copies: dict[str, list[File]] = {}
        for entry in self._transcripts(found):
            named = FILE_NAME.fullmatch(entry.name)
            if (named and found.only not in (None, named[1])) or not (file := found.stat(entry.path)):
                continue
            # /import keeps a file's own name.
            if id := named[1] if named else found.recall(file, lambda path: header_of(path).id):
                copies.setdefault(id, []).append(file)
        for id, files in copies.items():
            newest, *others = found.newest_first(files)
            found.locations.append(Location.of_files(id, [newest], [other.path for other in others]))

    def _transcripts(self, found: Discovery) -> Iterator[os.DirEntry[str]]:
        """Extensions keep their subagents in other folders, and deeper."""
        for top in found.entries(self.root):
            entries = found.entries(top.path) if top.name.startswith("--") else [top]
            yield from (entry for entry in entries if entry.name.endswith(".jsonl"))

    def deep_files(self, location: Location) -> list[str]:
        return [location.path]

    def running(self) -> Running:
        """Pi takes no lock and erases its arguments. All that tells is its folder, and what was written since."""
        running: Running = {}
        if not (processes := sorted(pids.search(_as_pi, "comm", b"^pi(-rpc)?$"), reverse=True)):
            return running
        self.discover(found := Discovery())
        found.locations.sort(key=lambda location: -location.modified)
        for started, cwd in processes:
            running[cwd] = cwd
            for location in (one for one in found.locations if one.modified >= started and one.id not in running):
                with suppress(OSError):
                    if header_of(location.path).cwd == cwd:
                        running[location.id] = location.path
                        break
        return running

    def resume_command(self, session: Session, launch: Launch) -> list[str]:
        # Given the id of a session that is not in this project's folder, Pi only offers to fork it.
        folder, name = os.path.split(session.path)
        is_at_hand = folder == os.path.join(self.account.folder, "sessions", project_folder(session.cwd))
        by_id = is_at_hand and FILE_NAME.fullmatch(name) and is_uuid(session.id)
        target = session.id if by_id and not _moved_to(self.account, session.cwd) else session.path
        return self.agent.resume_command(target, launch)

    def rename(self, location: Location, title: str) -> None:
        from ccr.sources.pi.naming import append_name

        header_of(location.path)
        append_name(location.path, title)

    def removable_paths(self, location: Location) -> list[str]:
        """An imported copy has the same header. Another project's session may only have the same id."""
        paths = [location.path]
        for other in location.extra:
            with suppress(OSError), open(other, "rb") as one, open(location.path, "rb") as own:
                paths += [other] * (one.readline() == own.readline())
        return paths

    def may_restore(self, session_id: str, path: str) -> bool:
        return bool(re.fullmatch(r"sessions/(--[^/]*/)?[^/]+\.jsonl", path))

    def folders(self) -> dict[str, str]:
        return {"sessions": self.root}


def _as_pi(process: Process) -> tuple[float, str] | None:
    """When it started, and where."""
    is_pi = process.name() in ("pi", "pi-rpc") or (process.name() == "node" and process.cmdline()[:1] == ["pi"])
    return (process.create_time(), process.cwd()) if is_pi else None
