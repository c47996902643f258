"""Resuming, renaming and trashing Codex threads, and telling which are running."""

import fcntl
import os
from functools import partial

import psutil
import pytest

from ccr.errors import CcrError
from ccr.sources.accounts import stores_of
from ccr.sources.agent import Account
from ccr.sources.codex import AGENT, app_server
from support import codex
from support.codex import FORK, PARENT, THREADS, with_codex_samples
from support.home import snapshot


def running_threads():
    return stores_of(["codex"])[0].running()


@pytest.fixture
def ccc(home):
    with_codex_samples(home, legacy=True)
    codex.change_database(home, "UPDATE threads SET cwd = ?", str(home.folder("project")))
    return partial(home.run, program="ccc")


@pytest.fixture
def lock(home):
    """Holds the parent's lock, beside a lock file that a killed Codex left."""
    folder = home.folder(".codex/thread-writer-locks")
    (folder / f"{FORK}.lock").touch()
    with open(folder / f"{PARENT}.lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file


@pytest.mark.parametrize(("options", "verb"), [((), "resume"), (("--fork",), "fork")])
def test_resume_and_fork_start_in_the_threads_folder(home, ccc, options, verb):
    ccc("resume", PARENT, *options)
    (call,) = home.calls()
    assert (call["name"], call["args"], call["cwd"]) == ("codex", [verb, PARENT], str(home.path / "project"))


def test_another_folder_is_named_so_that_codex_does_not_ask(home, ccc):
    other = home.folder("other")
    ccc("resume", PARENT, "--in", other)
    assert home.calls()[0]["args"] == ["resume", PARENT, "--cd", str(other)]


def test_what_codex_cannot_open_is_refused(home, ccc):
    assert "no Remote Control" in ccc("resume", PARENT, "--remote", status=1).stderr
    assert "early format" in ccc("resume", codex.NO_ENVELOPE, "--in", home.path, status=1).stderr
    assert home.calls() == []


def test_a_thread_runs_while_its_lock_is_held(home, lock):
    assert running_threads() == {PARENT: None}
    fcntl.flock(lock, fcntl.LOCK_UN)
    assert running_threads() == {}


def test_codex_has_to_wait_while_a_lock_is_probed(home, lock, monkeypatch):
    flock, probes = fcntl.flock, []

    def watched(descriptor, operation):
        if os.path.samestat(os.fstat(descriptor), os.fstat(lock.fileno())):
            with pytest.raises(BlockingIOError):
                flock(coordination, fcntl.LOCK_EX | fcntl.LOCK_NB)
            probes.append(descriptor)
        flock(descriptor, operation)

    with open(home.codex / "thread-writer-locks/.coordination.lock", "w") as coordination:
        monkeypatch.setattr(fcntl, "flock", watched)
        running_threads()
        flock(coordination, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert probes


def test_a_stuck_codex_hangs_nothing_and_its_threads_go_only_by_force(home, ccc, lock):
    with open(home.codex / "thread-writer-locks/.coordination.lock", "w") as coordination:
        fcntl.flock(coordination, fcntl.LOCK_EX)
        assert f"rm --force {FORK}" in ccc("rm", "-y", FORK, status=1).stderr
        ccc("rm", "-y", "--force", FORK)


def test_a_running_thread_is_marked_and_cannot_be_trashed(home, ccc, lock):
    assert [id for id, session in home.sessions(program="ccc").items() if session["live"]] == [PARENT]
    ccc("rm", "-y", PARENT, FORK, status=1)
    assert codex.files_of(home, PARENT)[0].exists()


def test_rename_goes_through_the_app_server(home, ccc):
    unnamed = next(iter(THREADS))
    codex.stand_in_app_server(home)
    database = (home.codex / "state_5.sqlite").read_bytes()
    ccc("rename", unnamed, 'Café "two"')
    assert home.sessions(program="ccc")[unnamed]["title"] == 'Café "two"'
    assert (home.codex / "state_5.sqlite").read_bytes() == database


@pytest.mark.parametrize(("behaviour", "said"), [("refuse", "no rollout found"), ("crash", "stopped without")])
def test_a_rename_that_fails_says_why(home, ccc, behaviour, said):
    codex.stand_in_app_server(home, behaviour)
    assert said in ccc("rename", PARENT, "New", status=1).stderr
    assert "codex unarchive" in ccc("rename", codex.ARCHIVED, "New", status=1).stderr


def test_an_app_server_that_hangs_is_stopped_and_a_missing_one_is_named(home, monkeypatch):
    monkeypatch.setattr(app_server, "TIME_LIMIT", 1)
    codex.stand_in_app_server(home, "hang")
    with pytest.raises(CcrError, match="codex_timeout"):
        app_server.call(Account(AGENT, str(home.codex)), "thread/name/set", {})
    assert not psutil.pid_exists(int((home.path / "app-server.pid").read_text()))
    monkeypatch.setenv("PATH", os.fspath(home.tmp))
    with pytest.raises(CcrError, match="codex_missing"):
        app_server.call(Account(AGENT, str(home.codex)), "thread/name/set", {})


@pytest.mark.parametrize(
    ("ids", "subagents"),
    [([codex.REWOUND], []), ([codex.DELEGATING], [codex.SUBAGENT]), ([FORK], []), ([PARENT, FORK], [])],
)
def test_trash_takes_a_threads_own_files_and_restore_puts_them_back(home, ccc, ids, subagents):
    before = snapshot(home.codex)
    ccc("rm", "-y", *ids)
    taken = {home.codex / name for name in before.keys() - snapshot(home.codex).keys()}
    assert taken == {path for id in ids + subagents for path in codex.files_of(home, id)}
    ccc("restore")
    assert snapshot(home.codex) == before


def test_a_thread_that_a_fork_needs_cannot_go_alone(home, ccc):
    assert FORK[:8] in ccc("rm", "-y", PARENT, status=1).stderr
    assert codex.files_of(home, PARENT)[0].exists()
