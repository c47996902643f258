"""An agent's database is read whatever the agent is doing with it."""

import os
import threading
from pathlib import Path

import pytest

from ccr.sources import sqlite
from support import expected
from support.databases import LOCK, change, held, python_named
from support.home import snapshot

_AGENTS = {
    "opencode": ("UPDATE session SET title = 'Moved on'", "--session"),
    "goose": ("UPDATE sessions SET name = 'Moved on'", "--session-id"),
    "crush": ("UPDATE sessions SET title = 'Moved on'", "--session"),
}


class Sample:
    def __init__(self, home, agent):
        self.agent, (self.retitle, self.option) = agent, _AGENTS[agent]
        self.id = next(iter(expected.lay_out(home, agent)))
        self.rows = lambda: home.sessions(program="ccc")
        self.path = Path(self.rows()[self.id]["path"])


@pytest.fixture(params=_AGENTS)
def sample(request, home):
    return Sample(home, request.param)


def test_what_is_only_in_the_log_is_read_and_no_file_changes(sample):
    with held(sample.path, sample.retitle):
        before = snapshot(sample.path.parent)
        assert sample.rows()[sample.id]["title"] == "Moved on"
        assert snapshot(sample.path.parent) == before


def test_the_log_of_an_agent_that_was_killed_is_read(sample):
    with held(sample.path, sample.retitle) as process:
        process.kill()
    before = snapshot(sample.path.parent)
    assert sample.rows()[sample.id]["title"] == "Moved on"
    assert snapshot(sample.path.parent) == before


def test_a_log_without_its_index_is_named_and_left_alone(home, sample):
    with held(sample.path, sample.retitle) as process:
        process.kill()
    os.unlink(f"{sample.path}-shm")
    before = snapshot(sample.path.parent)
    assert sample.path.name in home.run("list", program="ccc", status=None).stderr
    assert snapshot(sample.path.parent) == before


def test_sessions_stay_listed_while_it_is_locked(home, sample):
    before = sample.rows()
    with held(sample.path, f"{sample.retitle}; {LOCK}"):
        assert sample.rows() == before
        assert "locked" in home.run("view", sample.id, status=1).stderr
    assert sample.rows()[sample.id]["title"] == "Moved on"


def test_a_first_look_waits_for_a_short_lock(sample):
    with held(sample.path, LOCK) as process:
        threading.Timer(0.3, process.stdin.close).start()
        assert "x" in sqlite.read(str(sample.path), lambda db: sqlite.columns(db, "lock"))


def test_a_first_look_names_a_long_lock_and_the_next_one_recovers(home, sample):
    home.env["CCR_CACHE"] = str(home.path / "another-cache")
    with held(sample.path, LOCK):
        assert "locked" in home.run("list", program="ccc", status=None).stderr
    assert sample.id in sample.rows()


def test_a_change_during_a_read_without_locks_is_read_again(sample):
    seen = []

    def fetch(db):
        seen.append(sqlite.columns(db, "added"))
        change(sample.path, "CREATE TABLE IF NOT EXISTS added (x)")
        return seen[-1]

    assert sqlite.read(str(sample.path), fetch) == {"x"}


def test_a_change_is_seen_after_a_long_rest(sample):
    os.utime(sample.path, (1e9, 1e9))
    assert sample.rows() == sample.rows()
    change(sample.path, sample.retitle)
    assert sample.rows()[sample.id]["title"] == "Moved on"


@pytest.mark.parametrize("damage", ["garbage", "schema", "unknown", "fifo"])
def test_damage_costs_one_database_and_doctor_names_it(home, sample, damage):
    home.with_claude_samples()
    content = sample.path.read_bytes()
    sample.path.unlink()
    if damage == "garbage":
        sample.path.write_bytes(b"not a database" * 100)
    elif damage == "schema":
        sample.path.write_bytes(content.replace(b"CREATE TABLE", b"CREATE T\xa6BLE"))
    elif damage == "unknown":
        change(sample.path, "CREATE TABLE other (x)")
    else:
        os.mkfifo(sample.path)
    rows = sample.rows()
    assert rows and sample.id not in rows
    assert str(sample.path.relative_to(home.path)) in home.run("doctor", program="ccc", status=None).stdout


@pytest.mark.parametrize("more", [(), ("--fork",)])
def test_a_session_on_the_command_line_of_its_agent_is_running(home, sample, more):
    with held(sample.path, program=python_named(home, sample.agent), arguments=[sample.option, sample.id, *more]):
        assert [id for id, row in sample.rows().items() if row["live"]] == ([] if more else [sample.id])
    assert not sample.rows()[sample.id]["live"]


def test_trashing_is_refused(home, sample):
    assert "cannot be trashed" in home.run("rm", sample.id, "-y", program="ccc", status=1).stderr
    assert sample.id in sample.rows()
