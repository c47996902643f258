import json
import os
import shutil
import time

import pytest

from ccr.errors import CcrError
from ccr.manage import record, restore, trash
from support import codex, expected
from support.changes import add_side_files, bundles, needs_private_trash, refreshed, tree
from support.home import FIXTURES, snapshot
from support.rollouts import Rollout
from support.transcripts import line, session

pytestmark = needs_private_trash
(STORED,) = (FIXTURES / "trash").glob("ccr-*")
STORED_ID = "b4b4b4b4-0000-4000-8000-0000000000b4"


def test_deletions_come_back_last_first(home):
    first, second = session(home, "first"), session(home, "second")
    for one in (first, second):
        home.run("rm", "-y", one.id)
    assert [row.split("\t")[::2] for row in home.run("restore", "--list").stdout.splitlines()] == [
        [one.id, title, str(len(b"".join(map(line, one.records))))]
        for one, title in ((second, "second"), (first, "first"))
    ]
    assert home.run("restore").stderr == 'Restored "second".\n'
    assert home.run("restore").stderr == 'Restored "first".\n'
    assert "nothing to restore" in home.run("restore", status=1).stderr
    assert home.json("restore", "--list") == []
    assert snapshot(home.path / ".local/share/Trash") == {}


def test_one_session_comes_out_of_a_deletion_of_several(home):
    everyone = [session(home, title) for title in ("by id", "a/b title", "the rest")]
    for one in everyone:
        add_side_files(one)
    before = tree(home.claude)
    home.run("rm", "-y", *(one.id for one in everyone))
    home.run("restore", everyone[0].id[:8])
    home.run("restore", "a/b title")
    assert set(home.sessions()) == {everyone[0].id, everyone[1].id}
    assert record.deleted_ids() == {everyone[2].id}
    assert "restore --list" in home.run("restore", everyone[0].id, status=1).stderr
    (row,) = home.json("restore", "--list")
    home.run("restore", row["deletion"])
    assert tree(home.claude) == before


def test_an_ambiguous_title_lists_the_candidates(home):
    twins = [session(home, "same"), session(home, "same")]
    home.run("rm", "-y", *(one.id for one in twins))
    said = home.run("restore", "same", status=1).stderr
    assert all(one.id in said for one in twins)


def test_restored_files_have_fresh_times_even_if_their_folder_has_gone(home):
    old = session(home, "old")
    files = [old.path, *add_side_files(old)]
    for path in files:
        os.utime(path, (1e9, 1e9))
    home.run("rm", "-y", old.id)
    shutil.rmtree(home.claude)
    home.run("restore")
    assert min(path.stat().st_mtime for path in files) > time.time() - 600


@pytest.mark.parametrize("folder", ["project", "another"])
def test_a_stub_is_neither_overwritten_nor_duplicated_and_the_remedy_works(home, folder):
    whole, other = session(home, "whole"), session(home, "other")
    before = snapshot(home.claude)
    home.run("rm", "-y", whole.id, other.id)
    stub = session(home, "stub", id=whole.id, cwd=home.folder(folder))
    content = stub.path.read_bytes()
    said = home.run("restore", status=1).stderr
    assert 'Restored "other"' in said and str(stub.path) in said
    assert [path.read_bytes() for path in home.projects.glob(f"*/{whole.id}.jsonl")] == [content]
    home.run("rm", "-y", stub.id)
    home.run("restore", said.split()[-1])
    assert snapshot(home.claude) == before


def test_new_side_files_are_kept_and_so_are_the_old_ones_in_their_way(home):
    one = session(home, "one")
    saved, *_ = add_side_files(one)
    home.run("rm", "-y", one.id)
    log = home.claude / f"debug/{one.id}.txt"
    log.write_text("newer log")
    (home.folder(saved.parent) / "new.txt").write_text("newer output")
    home.run("restore")
    assert log.read_text() == "newer log"
    assert sorted(os.listdir(saved.parent)) == ["b1.txt", "new.txt"]
    assert f"log of {one.id}".encode() in snapshot(bundles(home)[0]).values()
    assert home.json("restore", "--list") == []


def test_a_codex_fork_brings_back_what_it_needs(home):
    codex.with_codex_samples(home)
    for id in (codex.FORK, codex.PARENT, codex.RENAMED):
        home.run("rm", "-y", id, program="ccc")
    home.run("restore", codex.FORK)
    assert record.deleted_ids() == {codex.RENAMED}
    assert {codex.FORK, codex.PARENT} < set(home.sessions(program="ccc"))


def test_another_config_folders_deletions_are_not_offered(home):
    one = session(home, "one")
    home.run("rm", "-y", one.id)
    home.run("restore", env={"CLAUDE_CONFIG_DIR": str(home.folder("work"))}, status=1)
    (home.path / "alias").symlink_to(home.claude)
    home.run("restore", env={"CLAUDE_CONFIG_DIR": str(home.path / "alias")})
    assert one.path.exists()


def test_undo_works_while_held_after_release_and_only_once(home):
    one = session(home, "one")
    with refreshed() as catalog:
        for finish in (lambda deletion: None, trash.release):
            deletion = trash.hold(catalog.index, catalog.sessions)
            assert deletion.titles == ["one"]
            finish(deletion)
            assert restore.restore(catalog.index, deletion) == ["one"]
            with pytest.raises(CcrError, match="nothing_left"):
                restore.restore(catalog.index, deletion)
            assert trash.release(deletion) is None
            catalog.refresh()
    assert one.path.exists()
    assert not bundles(home) and not list(home.data.glob("pending/*"))


def test_a_held_deletion_can_be_restored_from_another_terminal(home):
    one, two = session(home, "one"), session(home, "two")
    with refreshed() as catalog:
        deletion = trash.hold(catalog.index, catalog.sessions)
        home.run("restore", one.id)
        assert restore.restore(catalog.index, deletion) == ["two"]
    assert set(home.sessions()) == {one.id, two.id}


def test_a_trash_that_cannot_be_listed_or_opened(home, monkeypatch):
    session(home, "one")
    with refreshed() as catalog:
        deletion = trash.hold(catalog.index, catalog.sessions)
        trash.release(deletion)

        def forbid(name, is_forbidden):
            def guarded(path, allowed=getattr(os, name)):  # noqa: B008
                if is_forbidden(str(path)):
                    raise PermissionError(1, "Operation not permitted", path)
                return allowed(path)

            monkeypatch.setattr(os, name, guarded)

        forbid("listdir", lambda path: path.endswith("Trash/files"))
        assert restore.latest(restore.restorable(catalog.index)).titles == ["one"]
        forbid("lstat", lambda path: "/Trash/files/" in path)
        with pytest.raises(CcrError, match=f"trash_closed.*{deletion.name}"):
            restore.latest(restore.restorable(catalog.index))


def test_a_trashed_session_is_no_expired_row_even_after_the_trash_is_emptied(home):
    one, swept = session(home, "one"), session(home, "swept")
    typed = ({"display": "hi", "timestamp": 1.7e12, "project": s.cwd, "sessionId": s.id} for s in (one, swept))
    (home.claude / "history.jsonl").write_bytes(b"".join(map(line, typed)))
    swept.path.unlink()
    home.run("rm", "-y", one.id)
    shutil.rmtree(home.path / ".local/share/Trash")
    home.run("restore", status=1)
    assert set(home.sessions("--expired")) == {swept.id}


def test_a_damaged_record_is_set_aside_and_a_newer_one_left_alone(home):
    one, two = session(home, "one"), session(home, "two")
    home.run("rm", "-y", one.id)
    path = home.data / "deletions.json"
    path.write_text('{"version": 2}')
    assert "newer ccr" in home.run("rm", "-y", two.id, status=1).stderr
    assert two.path.exists() and path.read_text() == '{"version": 2}'
    path.write_bytes(b"\xff{")
    assert record.deleted_ids() == set()
    home.run("rm", "-y", two.id)
    assert (home.data / "deletions.json.damaged").read_bytes() == b"\xff{"
    assert [row["title"] for row in home.json("restore", "--list")] == ["two", "one"]


def test_a_version_1_bundle_is_restored_on_another_machine(home):
    shutil.copytree(STORED, home.path / "dragged out")
    shutil.copy(FIXTURES / "trash/deletions.json", home.folder(home.data))
    assert record.deleted_ids() == {STORED_ID}
    assert home.run("restore", "dragged out").stderr == 'Restored "Pick a region".\n'
    stored = snapshot(STORED / STORED_ID)
    assert snapshot(home.claude) == {path.removeprefix("config/"): content for path, content in stored.items()}
    assert record.deleted_ids() == set()
    assert not (home.path / "dragged out").exists()


def test_what_is_written_today_is_version_1(home):
    home.run("restore", shutil.copytree(STORED, home.path / "bundle") / "manifest.json")
    home.run("rm", "-y", STORED_ID)
    (made,) = bundles(home)
    expected = json.loads((STORED / "manifest.json").read_text().replace("/tmp/demo/home", str(home.path)))
    written = json.loads((made / "manifest.json").read_text())
    assert written == {**expected, "name": made.name, "deleted_at": written["deleted_at"]}
    assert snapshot(made / STORED_ID) == snapshot(STORED / STORED_ID)
    expected_record = (FIXTURES / "trash/deletions.json").read_text().replace(STORED.name, made.name)
    assert (home.data / "deletions.json").read_text() == expected_record


def assert_refused(home, folder, reason):
    def everything():
        return {path: what for path, what in tree(home.path).items() if not path.startswith((".local", ".cache"))}

    before = everything()
    with refreshed(every_agent=True) as catalog, pytest.raises(CcrError, match=reason):
        restore.restore(catalog.index, restore.at_path(str(folder)))
    assert everything() == before


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("projects/../../.bashrc", "bad_manifest"),
        (f"projects/../{STORED_ID}", "bad_manifest"),
        ("/tmp/absolute", "bad_manifest"),
        ("projects//x", "bad_manifest"),
        ("projects/a\0b", "bad_manifest"),
        ("projects", "bad_manifest"),
        (f"elsewhere/{STORED_ID}", "unsafe_bundle"),
        ("config/settings.json", "unsafe_bundle"),
        (f"config/commands/{STORED_ID}.md", "unsafe_bundle"),
        ("projects/p/memory", "unsafe_bundle"),
        ("projects/p/a7a7a7a7-0000-4000-8000-0000000000a7.jsonl", "unsafe_bundle"),
    ],
)
def test_a_manifest_cannot_name_what_its_session_could_not_own(home, path, reason):
    folder = shutil.copytree(STORED, home.path / "bundle")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["sessions"][0]["folders"]["elsewhere"] = str(home.path)
    manifest["sessions"][0]["paths"].append(path)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert_refused(home, folder, reason)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"version": 1', '"version": 2', "newer_format"),
        ('"version": 1', '"version": "1"', "bad_manifest"),
        ('"claude"', '"another"', "newer_format"),
        (f'"id": "{STORED_ID}"', '"id": ".."', "bad_manifest"),
        ('"name": "ccr', '"name": "../ccr', "bad_manifest"),
        ("{", "[", "bad_manifest"),
        ("/tmp/demo", r"/tmp/\u0000", "bad_manifest"),
        ("/tmp/demo", r"/tmp/\ud800", "bad_manifest"),
        ('"id": "', r'"id": "\ud800', "bad_manifest"),
        ('"projects/', r'"projects/\ud800', "bad_manifest"),
        ('"deleted_at": "20', '"deleted_at": "00', "bad_manifest"),
    ],
)
def test_a_manifest_that_makes_no_sense_is_refused(home, old, new, reason):
    manifest = shutil.copytree(STORED, home.path / "bundle") / "manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    assert_refused(home, manifest.parent, reason)


@pytest.mark.parametrize("linked", ["config", f"config/file-history/{STORED_ID}"])
def test_a_strange_bundle_may_have_no_links(home, linked):
    folder = shutil.copytree(STORED, home.path / "bundle")
    inside = folder / STORED_ID / linked
    inside.symlink_to(inside.rename(home.path / "private"))
    assert_refused(home, folder, "unsafe_bundle")


def test_even_a_bundle_that_was_made_here_takes_nothing_through_a_link(home):
    add_side_files(one := session(home, "one"))
    home.run("rm", "-y", one.id)
    inside = bundles(home)[0] / one.id / "config"
    inside.symlink_to(inside.rename(home.path / "private"))
    assert_refused(home, bundles(home)[0], "unsafe_bundle")


def test_a_bundle_is_not_restored_into_itself(home, monkeypatch):
    folder = shutil.copytree(STORED, home.path / "bundle")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder / STORED_ID / "config/file-history" / STORED_ID))
    assert_refused(home, folder, "unsafe_bundle")


def test_misuse(home):
    home.run("restore", "--json", status=2)
    home.run("restore", "--list", "x", status=2)
    assert "manifest.json" in home.run("restore", home.folder("empty"), status=1).stderr


def trashed_thread(home):
    """Its bundle's folder. It has a subagent, which has one too."""
    thread = Rollout(home).turn("mine").write()
    thread.subagent().turn("job").write().subagent().turn("smaller job").write()
    home.run("rm", "-y", thread.id)
    return thread, bundles(home)[0]


def add_to(folder, name, content, top="home/sessions"):
    manifest = json.loads((folder / "manifest.json").read_text())
    (entry,) = manifest["sessions"]
    entry["paths"].append(path := f"{top}/{name}")
    (folder / entry["id"] / path).write_bytes(content)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_codex_thread_from_another_machine_comes_back_with_its_subagents(home):
    _, folder = trashed_thread(home)
    (home.data / "deletions.json").unlink()
    home.run("restore", folder)
    assert len(snapshot(home.codex / "sessions")) == 3


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_codex_bundle_cannot_plant_another_threads_rollout(home, is_recorded):
    other = Rollout(home).turn("theirs").write()
    rewind = other.rewind(other.mark()).turn("planted")
    add_to(folder := trashed_thread(home)[1], rewind.path.name, b"".join(map(line, rewind.records)))
    if not is_recorded:
        (home.data / "deletions.json").unlink()
    assert_refused(home, folder, "unsafe_bundle")


@pytest.mark.parametrize("name", ["{other}", "{other}_{new}", "{own}_{other}"])
def test_nor_one_that_passes_for_its_own_under_another_threads_id(home, name):
    other, (thread, folder) = Rollout(home).turn("theirs").write(), trashed_thread(home)
    subagent = thread.subagent().turn("planted " * 99)
    name = name.format(other=other.id, own=thread.id, new=subagent.id)
    add_to(folder, f"rollout-1-{name}.jsonl", b"".join(map(line, subagent.records)))
    (home.data / "deletions.json").unlink()
    assert_refused(home, folder, "does_not_fit")


@pytest.mark.parametrize(
    "folder", ["claude", "codex", "gemini", "gemini/legacy", "copilot", "pi", "qwen", "kimi", "vibe", "vibe/legacy"]
)
def test_each_agents_sessions_come_back_whole_from_another_machines_bundle(home, folder):
    if "/" in folder:
        shutil.copytree(FIXTURES / folder, home.path, dirs_exist_ok=True)
    else:
        expected.lay_out(home, folder)
    top = home.path / {"kimi": ".kimi-code"}.get(folder, "." + folder.partition("/")[0])
    before = snapshot(top)
    home.run("prune", "--larger-than", "1B", "-y", program="ccc")
    assert len(snapshot(top)) < len(before)
    (home.data / "deletions.json").unlink()
    home.run("restore", *bundles(home))
    assert snapshot(top) == before


def test_a_pi_bundle_cannot_plant_another_session(home):
    mine, other, *_ = expected.lay_out(home, "pi")
    home.run("rm", "-y", mine)
    stray = next(home.path.glob(f".pi/**/*{other}.jsonl"))
    add_to(*bundles(home), "planted.jsonl", stray.read_bytes(), top="sessions")
    assert_refused(home, *bundles(home), "unsafe_bundle")


def test_a_second_copy_of_the_session_vouches_for_no_other_file(home):
    mine, other = session(home, "mine"), session(home, "other")
    home.run("rm", "-y", mine.id)
    (folder,) = bundles(home)
    (folder / mine.id / "projects/x").mkdir()
    add_to(folder, f"{mine.id}.jsonl", b"", top="projects/x")
    planted = line({"sessionId": other.id, "type": "user", "isSidechain": True})
    add_to(folder, "agent-a1.jsonl", planted, top=f"projects/{mine.path.parent.name}")
    (home.data / "deletions.json").unlink()
    assert_refused(home, folder, "unsafe_bundle")
