"""Writing and reading the archive's bundles. Each change needs the journal's lock, and can stop at any step."""

import filecmp
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress

from ccr import atomic, paths
from ccr.manage import bundle, moving, packs, system_trash, versioned
from ccr.manage.archive import LABEL, PACK, Archive
from ccr.manage.bundle import EARLIER, MANIFEST, Contents, Entry
from ccr.manage.stage import Stage

_DRAFT = "incoming" + atomic.DRAFT_SUFFIX


def keep(archive: Archive, contents: Contents) -> None:
    """Bring the bundle of the first of these sessions up to date. Nothing that the agent has dropped leaves it."""
    first = contents.sessions[0]
    if not os.path.exists(first.original(first.paths[0])):
        return
    folder = paths.make_private_dir(archive.bundle(first.id))
    if not os.path.exists(label := os.path.join(archive.root, LABEL)):
        atomic.write(label, os.fsencode(archive.place) + b"\n")
    _expand(folder)
    files = bundle.files_of(contents.sessions, archive.source)
    before = {entry.id: entry for entry in _contents(folder).sessions} if os.path.exists(f"{folder}/{MANIFEST}") else {}
    for entry in contents.sessions:
        if entry.id in before:
            _follow(os.path.join(folder, entry.id), before.pop(entry.id), entry)
    contents.sessions += before.values()
    atomic.write(f"{folder}/{MANIFEST}", versioned.encode(contents), durable=True)
    for name, path in files.items():
        id, _, rest = name.partition("/")
        _keep_file(folder, id, rest, path, is_transcript=rest.endswith(".jsonl") or rest == first.paths[0])
    # A file that the agent has since compressed may have grown first, and the plain one would be read in its place.
    compressed = {os.path.basename(name).removesuffix(".zst") for name in files if name.endswith(".zst")}
    for name, path in _loose_files(folder).items() if compressed else ():
        id, _, rest = name.partition("/")
        if os.path.basename(name) in compressed and name not in files and not rest.startswith(f"{EARLIER}/"):
            _set_aside(folder, id, path)
            os.unlink(path)


def _contents(folder: str) -> Contents:
    with open(path := f"{folder}/{MANIFEST}", "rb") as file:
        return versioned.decode(file.read(), Contents, path, "changes.bad_manifest")


def _follow(top: str, before: Entry, entry: Entry) -> None:
    """Where the agent has moved a transcript, move the copies too. `entry` gains the paths that only they have."""
    (old, name), (new, new_name) = os.path.split(before.paths[0]), os.path.split(entry.paths[0])
    has_moved = name == new_name and before.paths[0] not in entry.paths
    for path in [path for path in before.paths if path not in entry.paths]:
        if has_moved and os.path.dirname(path) == old:
            source, path = path, f"{new}/{os.path.basename(path)}"
            moving.move_apart(f"{top}/{source}", f"{top}/{path}")
        if path not in entry.paths and os.path.lexists(f"{top}/{path}"):
            entry.paths.append(path)


def _keep_file(folder: str, id: str, name: str, source: str, is_transcript: bool) -> None:
    target, draft, status = f"{folder}/{id}/{name}", f"{folder}/{_DRAFT}", os.stat(source)
    if kept := moving.status_of(target):
        if os.path.samestat(kept, status) or (kept.st_size, kept.st_mtime_ns) == (status.st_size, status.st_mtime_ns):
            return
        # A file of lines only grows. Another kind is written anew each time.
        has_lost = status.st_size < kept.st_size or (name.endswith(".jsonl") and not _starts_with(source, target))
        if is_transcript and has_lost:
            _set_aside(folder, id, target)
    _link(source, target, draft)


def _set_aside(folder: str, id: str, path: str) -> None:
    kept = os.stat(path)
    earlier = f"{folder}/{id}/{EARLIER}/{kept.st_mtime_ns:020}-{kept.st_size}/{os.path.basename(path)}"
    _link(path, earlier, f"{folder}/{_DRAFT}")


def _link(source: str, target: str, draft: str) -> None:
    paths.make_private_dir(os.path.dirname(target))
    moving.remove_file(draft)
    try:
        os.link(source, draft)
    except OSError:  # another volume, or one without hard links
        moving.copy(source, os.stat(source), target, draft)
    else:
        os.replace(draft, target)


def _starts_with(path: str, start: str) -> bool:
    with open(path, "rb") as whole, open(start, "rb") as part:
        return all(whole.read(len(block)) == block for block in iter(lambda: part.read(1 << 20), b""))


def _loose_files(folder: str) -> dict[str, str]:
    """By their names in the bundle."""
    found = (path for path, status in moving.walk(folder) if stat.S_ISREG(status.st_mode))
    names = {os.path.relpath(path, folder): path for path in sorted(found)}
    return {name: path for name, path in names.items() if "/" in name and not name.endswith("/.DS_Store")}


def compress(folder: str) -> None:
    """From the moment that the pack is there, it is what counts."""
    if not os.path.exists(pack := f"{folder}/{PACK}"):
        files, contents = _loose_files(folder), _contents(folder)
        if os.path.exists(contents.sessions[0].original(contents.sessions[0].paths[0])):
            return  # It is newer than this process's last refresh.
        modified = max(os.stat(path).st_mtime_ns for path in files.values())
        with atomic.writing(pack, draft=f"{folder}/{_DRAFT}") as file:
            packs.write(file, contents, files, is_limited=False)
            file.flush()
            os.utime(file.fileno(), ns=(modified, modified))
    # The session's own folder goes last, since it is the sign that some are left.
    for name in sorted(set(os.listdir(folder)) - {MANIFEST, PACK}, key=os.path.basename(folder).__eq__):
        moving.remove_all(f"{folder}/{name}")


def _expand(folder: str) -> None:
    if not os.path.exists(pack := f"{folder}/{PACK}"):
        return
    modified = os.stat(pack).st_mtime_ns
    with open(pack, "rb") as stream, packs.reading(stream, pack, is_limited=False) as (_, members):
        for name, content in members:
            if not bundle.is_safe(name):
                raise ValueError(f"unsafe path {name!r}")
            paths.make_private_dir(os.path.dirname(target := f"{folder}/{name}"))
            with atomic.writing(target, draft=f"{folder}/{_DRAFT}") as file:
                shutil.copyfileobj(content, file)
            os.utime(target, ns=(modified, modified))
    os.unlink(pack)


def stage(folder: str, scratch: str) -> Stage:
    """This needs no lock."""

    def opened(files: dict[str, str]) -> packs.Members:
        for name, path in files.items():
            with open(path, "rb") as file:
                yield name, file

    pack = f"{folder}/{PACK}"
    with suppress(FileNotFoundError):
        files = _loose_files(folder)
        if not os.path.exists(pack):
            return Stage(f"{scratch}/loose", folder, _contents(folder), opened(files))
    # Or another process has just compressed it.
    with open(pack, "rb") as stream, packs.reading(stream, pack, is_limited=False) as (contents, members):
        return Stage(f"{scratch}/packed", pack, contents, members)


def has_more_than_the_agent(folder: str) -> bool:
    def differences() -> Iterator[bool]:
        entries = {entry.id: entry for entry in _contents(folder).sessions}
        for name, path in _loose_files(folder).items():
            id, _, rest = name.partition("/")
            original = entries[id].original(rest)
            yield not (os.path.samefile(path, original) or filecmp.cmp(path, original))

    try:
        return os.path.exists(f"{folder}/{PACK}") or any(differences())
    except KeyError, FileNotFoundError:
        return True


def drop(folder: str) -> None:
    """What the agent does not have goes to the Trash, with the rest of its bundle."""
    if has_more_than_the_agent(folder):
        system_trash.send(folder)
    else:
        moving.remove_all(folder)
