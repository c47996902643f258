"""For tests that change sessions: an in-process catalog, running sessions, and commands that meet a fault."""

import ctypes
import errno
import json
import os
import resource
import signal
import sys
import tempfile
import traceback
from contextlib import closing, contextmanager
from importlib import import_module

import pytest

from ccr.catalog.catalog import Catalog
from ccr.cli.main import run
from ccr.terminal.caller import Caller

needs_private_trash = pytest.mark.skipif(sys.platform == "darwin", reason="macOS has one Trash, whatever HOME says")

_WRITES = {
    "os.rename",
    "os.remove",
    "os.rmdir",
    "os.mkdir",
    "os.utime",
    "os.chmod",
    "os.symlink",
    "os.link",
    "os.fsync",
}
_NEVER_REACHED = 99
_USED_BY_CHILD = ("cli.changing", "manage.restore", "manage.trash", "render.rows", "sources.codex.store")
_USED_BY_CHILD += ("cli.archiving", "cli.carrying", "catalog.packing", "manage.archiving")


@contextmanager
def refreshed(every_agent=False, expired=False):
    with closing(Catalog() if every_agent else Catalog(["claude"])) as catalog:
        catalog.refresh(expired)
        yield catalog


def by_id(catalog):
    return {session.id: session for session in catalog.sessions}


def indexed(cache):
    """Everything that an index in that folder holds after a refresh, in a form that can be compared."""
    os.environ["CCR_CACHE"] = str(cache)
    with refreshed(every_agent=True) as catalog:
        assert not catalog.index.cache.unusable_because
        for found in catalog.sessions:
            found.priced_cost = round(found.priced_cost, 9)
        rows = catalog.index.rows
        texts = [(rows.passages(found.key), rows.outline(found.key)) for found in catalog.sessions]
        return catalog.sessions, list(catalog.with_details(catalog.sessions)), set(catalog.problems()), texts


def mark_running(home, id, **fields):
    """Register this process as the session's CLI."""
    registration = home.folder(".claude/sessions") / f"{os.getpid()}.json"
    registration.write_text(json.dumps({"pid": os.getpid(), "sessionId": id, **fields}))
    return registration


def without_privileges():
    """A `preexec_fn` under which file modes bind root too."""
    if os.getuid() == 0 and sys.platform == "linux":
        for capability in (1, 2):  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH, by PR_CAPBSET_DROP
            assert ctypes.CDLL(None).prctl(24, capability, 0, 0, 0) == 0


def tree(folder):
    """Everything under a folder: each file's bytes and mode, each link's target, and empty folders too."""

    def describe(path):
        if path.is_symlink():
            return os.readlink(path)
        return None if path.is_dir() else (path.read_bytes(), path.stat().st_mode)

    return {str(path.relative_to(folder)): describe(path) for path in folder.rglob("*")}


def add_side_files(transcript):
    """One of each kind that a Claude Code session can have. Returns their paths."""
    config, project, id = transcript.path.parents[2], transcript.path.parent, transcript.id
    subagent = json.dumps({"type": "user", "isSidechain": True, "sessionId": id, "uuid": "u1"}) + "\n"
    files = {
        project / id / "tool-results/b1.txt": f"output of {id}",
        project / id / "subagents/agent-a1.jsonl": subagent,
        project / f"agent-{id[:8]}.jsonl": subagent + "\n",
        project / f"{id}.orphaned-1.jsonl": f"orphan of {id}",
        project / f"{id}.jsonl.superseded-1": f"earlier {id}",
        config / "file-history" / id / "2f1e@v1": f"backup of {id}",
        config / "tasks" / id / "1.json": f"task of {id}",
        config / "todos" / f"{id}-agent-{id}.json": f"todo of {id}",
        config / "debug" / f"{id}.txt": f"log of {id}",
        config / "jobs" / id[:8] / "state.json": f"job of {id}",
    }
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    (config / "session-env" / id).mkdir(parents=True)
    return [*files, config / "session-env" / id]


def bundles(home):
    """In the Trash, or with ccr."""
    return sorted([*home.path.glob(".local/share/Trash/files/*"), *home.data.glob("trash/*")])


def run_with_fault(home, arguments, fault=None, step=0, other_volume=None):
    """Run ccr in a forked process, where the write with that number meets a fault.

    `killed` is SIGKILL just before it. `hiccup` fails that write alone. From then on, `full` fails whatever needs
    space, and `read-only` every write. Renames into and out of `other_volume` fail as they do between volumes.
    Returns the exit status, or None if there were fewer writes than that.
    """
    for module in _USED_BY_CHILD:
        import_module(f"ccr.{module}")
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 1, -signal.SIGKILL, _NEVER_REACHED), "ccr crashed"
        return None if status == _NEVER_REACHED else status
    status = 70
    try:
        tempfile.tempdir = str(home.path.parent)  # or what a fault leaves would pile up in the system's
        faults = _Faults(str(home.path), fault, step, other_volume and str(other_volume))
        with open(os.devnull, "w") as sys.stdout, open(os.devnull, "w") as sys.stderr:
            status = run(Caller(), [str(argument) for argument in arguments])
        if fault and faults.count <= step:
            status = _NEVER_REACHED
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(status)


class _Faults:
    def __init__(self, home, fault, step, other_volume):
        self.home, self.fault, self.step, self.other_volume = home, fault, step, other_volume
        self.count = 0
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        # Only a power cut could tell the difference, and real syncs would make hundreds of runs slow.
        os.fsync = lambda descriptor: sys.audit("os.fsync", home)
        sys.addaudithook(self.notice)

    def notice(self, event, arguments):
        opens_to_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if not (opens_to_write or event in _WRITES) or isinstance(arguments[0], int):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))
        if not path.startswith(self.home):
            return
        far = self.other_volume
        if (
            event in ("os.rename", "os.link")
            and far
            and path.startswith(far) != os.fsdecode(arguments[1]).startswith(far)
        ):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV), path)
        self.count += 1
        if not self.fault or self.count <= self.step or (self.fault == "hiccup" and self.count > self.step + 1):
            return
        if self.fault == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "full":
            # Files can still be made, moved and removed, but the system refuses to write a byte to one.
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
            if event != "os.mkdir":
                return
        code = errno.EROFS if self.fault == "read-only" else errno.ENOSPC
        raise OSError(code, os.strerror(code), path)
