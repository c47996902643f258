import os
import re

import pytest

from support import codex
from support.changes import mark_running, needs_private_trash
from support.home import BIN, snapshot
from support.transcripts import Transcript, session

pytestmark = needs_private_trash
DAY = 86400


@pytest.fixture
def store(home):
    return {
        "recent": session(home, "recent"),
        "old": session(home, "old", age=100 * DAY),
        "large": session(home, "large", "x" * 60_000),
        "old and large": session(home, "old and large", "x" * 60_000, age=100 * DAY),
        "empty": Transcript(home).prompt("<command-name>/effort</command-name>").write(),
        "orphan": session(home, "orphan", cwd=home.path / "gone"),
        "nowhere": Transcript(home).prompt("names no folder", cwd=None).write(),
    }


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--older-than 90d", {"old", "old and large"}),
        ("--older-than 15w", set()),
        ("--older-than last-month", {"old", "old and large"}),
        ("--larger-than 50kB", {"large", "old and large"}),
        ("--larger-than 0.05mb --older-than 3mo", {"old and large"}),
        ("--empty", {"empty"}),
        ("--missing", {"orphan"}),
        ("--missing --empty", set()),
        ("--older-than 0d -p gone", {"orphan"}),
    ],
)
def test_every_condition_must_hold(home, store, options, expected):
    listed = home.run("prune", "-y", *options.split()).stdout
    assert {name for name, one in store.items() if one.id in listed} == expected
    assert {name for name, one in store.items() if not one.path.exists()} == expected


def test_it_only_lists_without_a_terminal_or_in_a_dry_run(home, store):
    before = snapshot(home.claude)
    assert store["orphan"].id in home.run("prune", "--missing", stdin="y\n", status=1).stdout
    assert store["orphan"].id in home.run("prune", "--missing", "--dry-run", "-y").stdout
    assert snapshot(home.claude) == before


def test_a_terminal_gets_a_table_and_a_question_and_one_restore_undoes_it(home, store, terminal):
    before = snapshot(home.claude)
    screen = terminal("sh", "-c", f'{BIN}/ccr prune --older-than 90d; echo "status $?"; read _')
    screen.wait_for(r"3mo ago +old and large +~/project +61 kB", "62 kB is freed", r"Move 2 sessions to the Trash\?")
    screen.enter("y")
    screen.wait_for("status 0")
    assert not store["old"].path.exists()
    home.run("restore")
    assert snapshot(home.claude) == before


def test_the_space_counts_side_files_but_not_those_that_a_fork_shares(home):
    one = session(home, "one")
    history = home.folder(f".claude/file-history/{one.id}")
    (history / "own@v1").write_bytes(b"x" * 500_000)
    (history / "shared@v1").write_bytes(b"x" * 300_000)
    os.link(history / "shared@v1", home.path / "forks")
    result = home.run("prune", "--larger-than", "1b", "--dry-run")
    assert int(result.stdout.split("\t")[-1]) == 500_000 + one.path.stat().st_size
    assert re.search("50[01] kB is freed", result.stderr)


def test_a_running_session_is_skipped(home, store):
    mark_running(home, store["old"].id)
    assert 'Skipped: "old" is running' in home.run("prune", "-y", "--older-than", "90d").stderr
    assert store["old"].path.exists() and not store["old and large"].path.exists()


def test_a_codex_thread_whose_fork_stays_is_skipped(home):
    codex.with_codex_samples(home)
    sessions = home.sessions(program="ccc")
    limit = sessions[codex.FORK]["bytes"]
    assert sessions[codex.PARENT]["bytes"] > limit
    assert codex.FORK in home.run("prune", "-y", "--larger-than", f"{limit}B", program="ccc").stderr
    kept = {id for id, one in sessions.items() if one["bytes"] <= limit}
    assert set(home.sessions(program="ccc")) == kept | {codex.PARENT}


def test_an_m_is_refused_with_both_spellings(home):
    assert "6min or 6mo" in home.run("prune", "-y", "--older-than", "6M", status=2).stderr


@pytest.mark.parametrize(
    "options",
    ["", "--here", "--larger-than -1MB", *(f"--older-than {age}" for age in ("90", "2000", "3650", "5m", "2999-01"))],
)
def test_no_condition_or_an_unclear_one_is_misuse(home, store, options):
    home.run("prune", "-y", *options.split(), status=2)
    assert all(one.path.exists() for one in store.values())
