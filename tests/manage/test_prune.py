import os
import re
import sys

import pytest

from ccr.manage import trash
from ccr.sources.claude import belongings
from support import codex
from support.changes import add_side_files, mark_running, needs_private_trash, refreshed, without_privileges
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


def pruned(home, *options, **settings):
    return set(re.findall(r"(?m)^\S+", home.run("prune", "--dry-run", *options, **settings).stdout))


def test_a_folder_that_may_only_be_out_of_reach_is_named_and_kept(home):
    home.folder("mount point")
    home.folder("cafe\u0301")
    home.folder("caf\udce9")
    home.folder("locked/project").parent.chmod(0)
    (home.path / "link").symlink_to("/Volumes/ccr-test-disk")
    folders = [f"{top}/ccr-test-disk/app" for top in ("/Volumes", "/mnt", "/media/me", "/run/media/me", "/home", "")]
    folders += [home.path / name for name in ("mount point/a/b", "caf\u00e9", "caf\ufffd", "locked/project", "link/a")]
    kept = [session(home, "kept", cwd=folder) for folder in [*folders, "relative"]]
    result = home.run("prune", "-y", "--missing", preexec_fn=without_privileges)
    (home.path / "locked").chmod(0o700)
    assert [one.cwd for one in kept if not one.path.exists()] == []
    assert all(f"1 session in {one.cwd}, which may" in result.stderr for one in kept)
    assert pruned(home, "-p", kept[0].cwd, "--older-than", "0d") == {kept[0].id}


@pytest.mark.skipif(sys.platform == "darwin", reason="file names are UTF-8 in every locale")
def test_the_locale_does_not_decide_what_is_gone(home):
    session(home, "there", cwd=home.folder("專案"))
    gone = session(home, "gone", cwd=home.path / "舊專案")
    assert pruned(home, "--missing", env={"LC_ALL": "C", "PYTHONUTF8": "0"}) == {gone.id}


def test_the_last_worktree_can_be_gone(home):
    gone = session(home, "gone", cwd=home.folder("repo/.claude/worktrees") / "fix")
    assert pruned(home, "--missing") == {gone.id}


def test_a_session_that_went_on_in_another_folder_is_not_an_orphan(home):
    moved, lost = (Transcript(home, cwd=home.path / "gone").turn("began") for _ in range(2))
    moved.prompt("resumed", cwd=str(home.folder("new"))).write()
    lost.prompt("resumed", cwd=str(home.path / "gone too")).write()
    assert pruned(home, "--missing") == {lost.id}


def test_a_codex_thread_that_went_on_in_another_folder_is_not_an_orphan(home):
    codex.with_codex_samples(home)
    codex.change_database(home, "UPDATE threads SET cwd = ?", str(home.path / "gone"))
    with open(home.sessions(program="ccc")[codex.FORK]["path"], "a") as rollout:
        rollout.write(f'{{"type":"turn_context","payload":{{"cwd":"{home.folder("new")}"}}}}\n')
    assert codex.FORK not in pruned(home, "--missing", program="ccc")


def test_only_what_is_known_to_hold_nothing_is_empty(home):
    def command():
        return Transcript(home).prompt("<command-name>/effort</command-name>")

    def holding(content, transcript=None):
        transcript = (transcript or Transcript(home)).write()
        transcript.path.write_bytes(transcript.path.read_bytes() + content)
        return transcript

    empty = {command().write().id, holding(b"").id, Transcript(home).title("only a title").write().id}
    command().reply("Working on the goal.", usage={"input_tokens": 0}).write()
    command().tool("Bash", command="make").write()
    holding(b"garbage\n", command())
    holding(b'{"type":"user","message":{"content":"torn', command())
    holding(b'{"type":"from-the-future","text":"a long talk"}\n')
    holding(b"\x00\x01 not lines at all")
    assert pruned(home, "--empty") == empty


def test_a_codex_rollout_of_an_unknown_kind_is_not_empty(home):
    codex.with_codex_samples(home)
    (empty,) = pruned(home, "--empty", program="ccc")
    with open(home.sessions(program="ccc")[empty]["path"], "w") as rollout:
        rollout.write('{"type":"from-the-future","payload":{}}\n')
    assert not pruned(home, "--empty", program="ccc")


def test_it_takes_only_what_it_showed_and_still_matches(home, terminal):
    going, used, opened, back = (session(home, n, cwd=home.path / n, age=100 * DAY) for n in "abcd")
    screen = terminal("sh", "-c", f'{BIN}/ccr prune --missing --older-than 90d; echo "status $?"; read _')
    screen.wait_for(r"Move 4 sessions to the Trash\?")
    used.time += 99 * DAY
    used.turn("again").write()
    mark_running(home, opened.id)
    home.folder("d")
    unseen = session(home, "unseen", cwd=home.path / "e", age=100 * DAY)
    screen.enter("y")
    screen.wait_for("2 sessions that stopped matching", '"c" is running', "Moved 1 session", "status 0")
    assert [one for one in (going, used, opened, back, unseen) if not one.path.exists()] == [going]


def test_each_session_that_stays_is_looked_at_once(home, monkeypatch):
    for _ in range(5):
        add_side_files(session(home, "going"))
        session(home, "staying")
    looks = []
    monkeypatch.setattr(belongings, "_lenders", lambda *file: looks.append(file) or set())
    with refreshed() as catalog:
        trash.check(catalog.index, [one for one in catalog.sessions if one.title == "going"], catalog.sessions)
    assert len(looks) == 5


def test_an_m_is_refused_with_both_spellings(home):
    assert "6min or 6mo" in home.run("prune", "-y", "--older-than", "6M", status=2).stderr


@pytest.mark.parametrize(
    "options",
    ["", "--here", "--larger-than -1MB", *(f"--older-than {age}" for age in ("90", "2000", "3650", "5m", "2999-01"))],
)
def test_no_condition_or_an_unclear_one_is_misuse(home, store, options):
    home.run("prune", "-y", *options.split(), status=2)
    assert all(one.path.exists() for one in store.values())
