"""Sessions following a project folder."""

import json
import os
import shutil

import pytest

from ccr.sources.claude.projects import name_for
from support import expected
from support.changes import add_side_files, mark_running, tree
from support.codex import stand_in_app_server
from support.home import BIN, snapshot
from support.rollouts import Rollout
from support.transcripts import session


def folders(home):
    return {id: os.path.relpath(row["cwd"], home.path) for id, row in home.sessions(program="ccc").items()}


def remember(project, text):
    (project / "memory").mkdir(parents=True)
    (project / "memory/MEMORY.md").write_text(text)


def test_sessions_side_files_and_memory_follow_and_can_go_back(home):
    top, below, other = (session(home, name, cwd=home.folder(name)) for name in ("shop", "shop/api", "shop2"))
    add_side_files(top)
    remember(top.path.parent, "likes tea")
    os.utime(top.path, (1e9, 1e9))
    files, before = snapshot(top.path.parent), folders(home)
    (home.path / "shop").rename(home.path / "store")
    untouched = tree(home.claude)
    assert {row["id"] for row in home.json("mv", "shop", "store", "--dry-run")} == {top.id, below.id}
    assert "-y" in home.run("mv", "shop", "store", status=1).stderr
    assert tree(home.claude) == untouched

    assert "local MCP servers" in home.run("mv", "shop", "store", "-y").stderr
    assert folders(home) == {top.id: "store", below.id: "store/api", other.id: "shop2"}
    project = home.projects / name_for(str(home.path / "store"))
    moved, name = snapshot(project), top.path.name
    note = json.loads(moved[name].removeprefix(files[name]))
    assert note == {"type": "relocated", "sessionId": top.id, "relocatedCwd": str(home.path / "store")}
    assert moved | {name: b""} == files | {name: b""}
    assert (project / name).stat().st_mtime == 1e9
    assert not top.path.parent.exists()
    assert len(home.json("list", "--here", cwd=home.path / "store")) == 2

    home.run("mv", "store", "shop", "-y")
    assert folders(home) == before
    assert snapshot(top.path.parent).keys() == files.keys()


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (("project", "nowhere"), 1, "is not a folder"),
        (("nowhere", "project"), 1, "no session is in"),
        (("project", "project/"), 2, "are both"),
        (("", "project"), 2, "cannot be empty"),
    ],
)
def test_a_mistake_changes_nothing(home, arguments, status, says):
    session(home, "first")
    before = tree(home.claude)
    assert says in home.run("mv", *arguments, "-y", status=status).stderr
    assert tree(home.claude) == before


def test_a_running_session_stops_the_whole_move(home):
    session(home, "idle", age=7200)
    mark_running(home, session(home, "busy").id)
    before = tree(home.claude)
    assert '"busy" is running' in home.run("mv", "project", home.folder("new"), "-y", status=1).stderr
    assert tree(home.claude) == before


@pytest.mark.parametrize("new", ["my_shop", "linked"])
def test_two_folders_that_share_claudes_folder_lose_nothing(home, new):
    one = session(home, "first", cwd=home.folder("my-shop"))
    add_side_files(one)
    remember(one.path.parent, "likes tea")
    if new == "linked":
        (home.projects / name_for(str(home.path / new))).symlink_to(one.path.parent)
    before = snapshot(one.path.parent)
    home.run("mv", "my-shop", home.folder(new), "-y")
    assert snapshot(one.path.parent).keys() == before.keys()
    assert folders(home) == {one.id: new}


def test_memory_that_is_in_the_way_is_kept_and_named(home):
    one = session(home, "first")
    remember(one.path.parent, "old")
    remember(home.projects / name_for(str(home.folder("new"))), "new")
    assert "Merge them by hand" in home.run("mv", "project", "new", "-y").stderr
    assert sorted(path.read_text() for path in home.projects.rglob("MEMORY.md")) == ["new", "old"]


def test_a_project_that_was_moved_into_a_folder_is_not_taken_for_that_folder(home):
    one = session(home, "first", cwd=home.folder("shop"))
    (home.path / "shop").rename(home.folder("attic") / "shop")
    assert "~/attic/shop" in home.run("mv", "shop", "attic/", "-y", status=2).stderr
    assert folders(home) == {one.id: "shop"}
    assert home.json("mv", "shop", "attic/.", "--dry-run")[0]["to"] == str(home.path / "attic")
    home.folder("attic/.git")
    home.run("mv", "shop", "attic", "-y")
    assert folders(home) == {one.id: "attic"}


def test_a_move_into_a_subfolder_happens_once(home):
    one = session(home, "first")
    home.run("mv", "project", home.folder("project/backend"), "-y")
    home.run("mv", "project", "project/backend", "-y", status=1)
    assert folders(home) == {one.id: "project/backend"}


@pytest.mark.parametrize("agent", ["goose", "opencode", "gemini", "pi"])
def test_ccr_remembers_the_folder_for_other_agents(home, agent):
    expected.lay_out(home, agent)
    before = {id: row["cwd"] for id, row in home.sessions(program="ccc").items()}
    old, files = min(before.values()), snapshot(home.path).items()
    assert ("--with" in home.run("mv", old, home.folder("first"), "-y").stderr) == (agent == "gemini")
    home.run("mv", "first", home.folder("second"), "-y")
    shutil.rmtree(home.cache)
    here = {row["id"] for row in home.json("list", "--all", "-p", "second", program="ccc")}
    assert here == {id for id, cwd in before.items() if f"{cwd}/".startswith(f"{old}/")}
    assert all((home.path / name).read_bytes() == content for name, content in files if ".cache" not in name)
    home.run("mv", "second", old, "-y")
    assert {id: row["cwd"] for id, row in home.sessions(program="ccc").items()} == before
    assert json.loads((home.data / "folders.json").read_text())["sessions"] == []


def test_where_codex_cannot_be_told_ccr_remembers_and_says_so(home):
    thread = Rollout(home).turn("first").write()
    stand_in_app_server(home, "crash")
    assert "ccr remembers" in home.run("mv", "project", home.folder("new"), "-y").stderr
    assert f"--cd {home.path}/new" in home.run("resume", thread.id, "--print").stdout


def test_an_archived_session_comes_back_in_its_new_folder(home):
    one = session(home, "first")
    home.run("pin", one.id)
    one.path.unlink()
    home.run("mv", "project", home.folder("new"), "-y")
    home.run("resume", one.id)
    assert home.calls()[-1]["cwd"] == str(home.path / "new")
    assert [path.parent.name for path in home.projects.rglob("*.jsonl")] == [name_for(str(home.path / "new"))]


def test_answering_where_to_resume_offers_to_move_the_whole_project(home, terminal):
    top, below = (session(home, name, cwd=home.folder(name)) for name in ("shop", "shop/api"))
    home.run("archive", "on")
    (home.path / "shop").rename(home.path / "store")
    screen = terminal("sh", "-c", '"$@"; exec cat', "sh", BIN / "ccr", "resume", below.id)
    screen.wait_for("shop/api")
    screen.type("store/api\n")
    screen.wait_for("Move 2 sessions from ~/shop to ~/store")
    screen.type("y\n")
    screen.wait_for("claude ran")
    assert folders(home) == {top.id: "store", below.id: "store/api"}


def test_tab_offers_the_folders_that_are_gone(home):
    session(home, "first", cwd=home.path / "shop")
    home.run("list")
    assert home.run("--complete", "mv", "sh", program="ccr-backend").stdout == "shop\n"
