import os
import random
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from ccr.errors import CcrError
from ccr.manage import record, restore, trash
from support import codex
from support.changes import add_side_files, bundles, by_id, mark_running, needs_private_trash, refreshed, tree
from support.home import BIN, CLAUDE_EXPECTED, snapshot
from support.rollouts import Rollout
from support.transcripts import Transcript, session

pytestmark = needs_private_trash
PARENT, FORK = "f08addb0-cd16-431d-a465-085ffa98fb80", "30a3e5e8-c128-4cd2-989b-41699a48fd72"
BRANCHED = "672bae9f-f1fa-48b7-8d97-92579576f820"


def test_every_claude_sample_comes_back_byte_for_byte(home):
    before = tree(home.with_claude_samples().claude)
    with refreshed() as catalog:
        assert len(catalog.sessions) == len(CLAUDE_EXPECTED)
        for one in list(catalog.sessions):
            assert trash.release(trash.hold(catalog.index, [one])) is None
            assert tree(home.claude) == {path: what for path, what in before.items() if one.id not in path}
            assert restore.restore(catalog.index, restore.restorable(catalog.index)[0]) == [one.title]
            assert tree(home.claude) == before
            catalog.refresh()
    assert not bundles(home)


def test_every_codex_sample_comes_back_through_ccr(home):
    codex.with_codex_samples(home, legacy=True)
    ids = set(home.sessions(program="ccc"))
    before = tree(home.codex)
    home.run("rm", "-y", *ids, program="ccc")
    assert not list(home.codex.rglob("rollout-*"))
    assert home.sessions(program="ccc") == {}
    home.run("restore")
    assert tree(home.codex) == before
    assert set(home.sessions(program="ccc")) == ids


def test_every_side_file_goes_and_nothing_else(home):
    bystander = session(home, "stays")
    add_side_files(bystander)
    (home.folder(bystander.path.parent / "memory") / "MEMORY.md").write_text("shared")
    without = tree(home.claude)
    doomed = session(home, "goes")
    add_side_files(doomed)
    before = tree(home.claude)
    assert "goes" in home.run("rm", "-y", doomed.id[:8]).stderr
    assert tree(home.claude) == without
    assert [path.parent for path in bundles(home)] == [home.path / ".local/share/Trash/files"]
    assert record.deleted_ids() == {doomed.id}
    home.run("restore")
    assert tree(home.claude) == before
    assert record.deleted_ids() == set()


def test_both_copies_of_a_duplicated_id_go(home):
    one = session(home, "the longer of the two copies", cwd=home.folder("a"))
    add_side_files(session(home, "short", cwd=home.folder("b"), id=one.id))
    before = tree(home.claude)
    home.run("rm", "-y", one.id)
    assert snapshot(home.claude) == {}
    home.run("restore")
    assert tree(home.claude) == before


def test_a_job_that_two_ids_could_own_stays(home):
    one = session(home, "one", id="abcdef12-0000-4000-8000-000000000001")
    session(home, "two", id="abcdef12-0000-4000-8000-000000000002")
    job = home.folder(".claude/jobs/abcdef12")
    home.run("rm", "-y", one.id)
    assert job.exists()


def test_trashing_from_a_backup_leaves_the_originals_side_files(home):
    original = session(home, "original")
    add_side_files(original)
    shutil.copytree(home.projects, home.path / "backup")
    before = tree(home.claude)
    home.run("rm", "-y", original.id, env={"CCR_PROJECTS_DIR": str(home.path / "backup")})
    assert snapshot(home.path / "backup") == {}
    assert tree(home.claude) == before


def test_a_linked_transcript_goes_as_a_link_and_hard_links_stay_linked(home):
    linked = session(home, "kept elsewhere")
    target = linked.path.rename(home.path / "archive.jsonl")
    linked.path.symlink_to(os.path.relpath(target, linked.path.parent))
    backup = home.folder(f".claude/file-history/{linked.id}") / "a@v1"
    backup.write_text("shared with a fork")
    os.link(backup, home.path / "forks-backup")
    before, modified = tree(home.claude), target.stat().st_mtime_ns
    home.run("rm", "-y", linked.id)
    assert not linked.path.is_symlink()
    home.run("restore")
    assert tree(home.claude) == before
    assert target.stat().st_mtime_ns == modified
    assert backup.samefile(home.path / "forks-backup")


def test_sessions_on_another_volume(home):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == home.path.stat().st_dev:
        pytest.skip("there is no second volume")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as volume:
        home.claude.symlink_to(volume)
        doomed = session(home, "far away")
        add_side_files(doomed)
        doomed.path.chmod(0o600)
        (doomed.path.with_suffix("") / "link").symlink_to("nowhere")
        before = tree(Path(volume))
        home.run("rm", "-y", doomed.id)
        assert snapshot(Path(volume)) == {}
        home.run("restore")
        assert tree(Path(volume)) == before


@pytest.mark.parametrize("value", ["", "~/data"])
def test_the_trash_is_never_made_in_the_current_folder(home, value):
    doomed = session(home, "goes")
    home.run("rm", "-y", doomed.id, env={"XDG_DATA_HOME": value}, cwd=home.folder("here"))
    assert not list((home.path / "here").iterdir())
    assert len(list(home.path.glob(f"{value[2:] or '.local/share'}/Trash/files/ccr-*"))) == 1
    home.run("restore", env={"XDG_DATA_HOME": value})
    assert doomed.path.exists()


def test_without_a_usable_trash_the_bundle_stays_and_the_message_says_where(home):
    doomed = session(home, "goes")
    (home.folder(".local/share") / "Trash").write_text("not a folder")
    said = home.run("rm", "-y", doomed.id).stderr
    (kept,) = bundles(home)
    assert f"~/.local/share/ccr/trash/{kept.name}" in said
    assert {path.stat().st_mode & 0o077 for path in (home.data, kept, home.data / "deletions.json")} == {0}
    home.run("restore")
    assert doomed.path.exists()


def test_without_a_terminal_and_without_yes_nothing_changes(home):
    doomed = session(home, "stays")
    assert "-y" in home.run("rm", doomed.id, stdin="y\n", status=1).stderr
    assert doomed.path.exists()
    assert not home.data.exists()


@pytest.mark.parametrize(("answer", "goes"), [("y", True), ("", False)])
def test_a_terminal_is_asked_with_the_titles(home, terminal, answer, goes):
    one, two = session(home, "first \x1b[31mred"), session(home, "second title")
    screen = terminal("sh", "-c", f'{BIN}/ccr rm {one.id} {two.id}; echo "status $?"; read _')
    screen.wait_for("first red", "second title", r"Move 2 sessions to the Trash\? \[y/N\]")
    screen.enter(answer)
    screen.wait_for("status 0")
    assert (one.path.exists(), two.path.exists()) == (not goes, not goes)


def test_one_bad_reference_trashes_nothing(home):
    kept = session(home, "stays", id="abcdef12-0000-4000-8000-000000000001")
    for reference, status in {"1": 2, "abcdef1": 2, "no such title": 1}.items():
        home.run("rm", "-y", kept.id, reference, status=status)
    assert kept.path.exists()


def test_a_running_session_is_locked(home):
    running, idle = session(home, "busy"), session(home, "idle")
    mark_running(home, running.id)
    assert '"busy" is running' in home.run("rm", "-y", idle.id, running.id, status=1).stderr
    assert running.path.exists() and idle.path.exists()


@pytest.mark.parametrize("renames_before_it_starts", [0, 1, 2])
def test_a_session_that_starts_at_the_last_moment_is_locked(home, monkeypatch, renames_before_it_starts):
    session(home, "idle", age=10)
    late = session(home, "starts late", age=20)
    before, renames, rename = tree(home.projects), [], os.rename

    def rename_then_start(*paths):
        rename(*paths)
        renames.append(paths)
        if len(renames) == renames_before_it_starts:
            mark_running(home, late.id)

    with refreshed() as catalog:
        assert trash.check(catalog.index, catalog.sessions, catalog.sessions) == []
        if not renames_before_it_starts:
            mark_running(home, late.id)
        monkeypatch.setattr(os, "rename", rename_then_start)
        with pytest.raises(CcrError, match=r"changes\.running"):
            trash.hold(catalog.index, catalog.sessions)
    assert tree(home.projects) == before
    assert not bundles(home)


def test_a_claude_fork_is_named_only_if_it_will_lose_saved_output(home):
    home.with_claude_samples()
    assert "will lose" not in home.run("rm", BRANCHED, FORK, PARENT, status=1).stderr
    assert "will lose" not in home.run("rm", FORK, status=1).stderr
    assert f"({FORK}) will lose the tool output" in home.run("rm", "-y", PARENT).stderr


def test_a_fork_in_another_folder_is_found_wherever_the_path_lies_in_its_file(home):
    parent = session(home, "parent")
    saved = add_side_files(parent)[0]
    fork = Transcript(home, cwd=home.folder("elsewhere"))
    fork.time = parent.time - 1
    fork.prompt("parent").tool("Bash", output=f"@{saved}")
    fork.time += 100
    content = fork.reply("later").write().path.read_bytes()
    for overhang in (1, 10, 40):
        padding = (256 << 10) + overhang - content.index(b"/tool-results/") - len("/tool-results/")
        fork.path.write_bytes(content.replace(b"@", b"x" * (padding + 1)))
        with refreshed() as catalog:
            (warning,) = trash.check(catalog.index, [by_id(catalog)[parent.id]], catalog.sessions)
        assert warning.values["fork_id"] == fork.id


def test_a_codex_thread_goes_only_with_its_fork(home):
    codex.with_codex_samples(home)
    assert codex.FORK in home.run("rm", "-y", codex.PARENT, program="ccc", status=1).stderr
    assert not bundles(home)
    home.run("rm", "-y", codex.PARENT, codex.FORK, program="ccc")
    assert not {codex.PARENT, codex.FORK} & set(home.sessions(program="ccc"))


def test_a_thread_that_stays_for_its_fork_keeps_its_own_base(home):
    base = Rollout(home).turn("first").write()
    middle = base.fork().turn("second").write()
    # Rewound to its start, so that the last fork inherits nothing from the base.
    middle.rewind(None).turn("anew").write().fork().turn("third").write()
    with refreshed(every_agent=True) as catalog:
        chosen = [by_id(catalog)[one.id] for one in (base, middle)]
        going, refusals, _ = trash.sort_out(catalog.index, chosen, catalog.sessions)
    assert going == [] and refusals[-1].values["fork_id"] == middle.id


def traces(home, *words):
    files = {**snapshot(home.cache), "record": (home.data / "deletions.json").read_bytes()}
    return {(name, word) for name, content in files.items() for word in words if word.encode() in content.lower()}


def test_no_text_stays_in_the_cache_even_in_free_pages_or_the_log(home):
    chance = random.Random(4)
    everyone = [Transcript(home) for _ in range(30)]
    words = [f"secret{n:02}word" for n in range(len(everyone))]
    (home.folder(".cache/ccr/screens") / "rows").write_text(" ".join(words))
    # As with an open picker, a second connection keeps the log from being folded in and removed.
    with refreshed() as catalog, closing(sqlite3.connect(home.cache / "index.sqlite")) as bystander:
        bystander.execute("SELECT count(*) FROM sessions").fetchall()
        for _ in range(4):
            for one, word in zip(everyone, words, strict=True):
                text = f"{word} " * chance.choice((1, 40, 700, 9000))
                one.turn(text, text).tool("Edit", file_path=f"/{word}").title(f"{word.upper()} title").write()
            catalog.refresh()
        home.run("search", words[0])
        home.run("search", "secrit01word")
        home.run("rm", "-y", *(one.id for one in everyone[:10]))
        assert traces(home, *words[:10]) == set()
        catalog.refresh()
        trash.hold(catalog.index, [by_id(catalog)[one.id] for one in everyone[10:20]])
        assert traces(home, *words[:20]) == set()
        assert {word for _, word in traces(home, *words)} == set(words[20:])


def test_no_text_stays_when_a_reader_pins_the_log(home):
    doomed, kept = session(home, "secretword"), session(home, "stays")
    with refreshed() as catalog, closing(sqlite3.connect(home.cache / "index.sqlite")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM sessions").fetchone()
        catalog.index.cache.db.execute("PRAGMA busy_timeout = 10")
        trash.hold(catalog.index, [by_id(catalog)[doomed.id]])
        assert traces(home, "secretword") == set()
    assert traces(home, "secretword") == set()
    assert set(home.sessions()) == {kept.id}


def test_no_text_stays_under_another_config_folders_rows(home):
    doomed = session(home, "secretword")
    shutil.copytree(home.claude, home.path / "moved")
    home.run("list")
    home.run("rm", "-y", doomed.id, env={"CLAUDE_CONFIG_DIR": str(home.path / "moved")})
    assert traces(home, "secretword") == set()


def test_a_cache_that_cannot_be_made_does_not_stop_a_trash(home):
    doomed = session(home, "goes")
    (home.path / "file").write_text("")
    home.run("rm", "-y", doomed.id, env={"CCR_CACHE": str(home.path / "file/cache")})
    assert not doomed.path.exists()
