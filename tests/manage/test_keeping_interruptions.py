"""The archive, `mv` and `unpack`, killed or meeting a full or read-only disk at each of their writes in turn."""

import shutil
from itertools import count

import pytest

from support.changes import needs_private_trash, refreshed, run_with_fault, tree
from support.home import Home, snapshot
from support.transcripts import line, session

pytestmark = needs_private_trash
FAULTS = ("killed", "hiccup", "full", "read-only")
CASES = [*((fault, None) for fault in FAULTS), ("killed", ".claude")]
_STATE = (".claude", ".local", ".cache")


def with_output(transcript):
    (output := transcript.path.with_suffix("") / "tool-results/b1.txt").parent.mkdir(parents=True)
    output.write_text(f"output of {transcript.id}")
    return transcript


def each_fault(home, arguments, fault, far=None):
    """Yields after each run that met the fault. Every one starts from the present state."""
    with refreshed():
        pass
    for name in _STATE:
        shutil.copytree(home.folder(name), home.tmp / name)
    for step in count():
        for name in _STATE:
            shutil.rmtree(home.path / name)
            shutil.copytree(home.tmp / name, home.path / name)
        if run_with_fault(home, arguments, fault, step, far and home.path / far) is None:
            assert step > 8
            return
        yield step


def listed():
    """By id: the origin, the folder's name and the prompts."""
    with refreshed() as catalog:
        return {
            one.id: (one.origin, one.cwd.rpartition("/")[2], [turn.prompt for turn in catalog.read(one).active])
            for one in catalog.sessions
        }


def assert_tidy(home):
    assert not [*home.data.glob("pending/*"), *home.data.glob("incoming/*")]


@pytest.mark.parametrize(("fault", "far"), CASES)
def test_archiving_a_shortened_transcript_loses_no_turn(home, fault, far):
    one = with_output(session(home, "first").turn("second").write())
    assert run_with_fault(home, ["archive", "on"], other_volume=far and home.path / far) == 0
    one.path.unlink()
    one.path.write_bytes(b"".join(map(line, one.records[2:])))
    agents = tree(home.claude)
    for step in each_fault(home, ["list"], fault, far):
        assert tree(home.claude) == agents, step
        assert run_with_fault(home, ["archive"], other_volume=far and home.path / far) == 0, step
        shutil.rmtree(home.projects)
        assert listed() == {one.id: ("archived", "project", ["first", "second"])}, step


@pytest.mark.parametrize("fault", FAULTS)
def test_compressing_loses_nothing(home, fault):
    one = with_output(session(home, "first"))
    home.run("archive", "on")
    files = snapshot(home.projects)
    shutil.rmtree(one.path.parent)
    (folder,) = home.data.glob("archive/*/[!.]*")
    shutil.copytree(folder, home.tmp / "loose")
    for step in count():
        shutil.rmtree(folder), shutil.rmtree(home.projects, ignore_errors=True)
        shutil.copytree(home.tmp / "loose", folder)
        if run_with_fault(home, ["archive"], fault, step) is None:
            break
        assert listed() == {one.id: ("archived", "project", ["first"])}, step
        assert {path.name for path in folder.iterdir()} == {"manifest.json", "session.ccr"}, step
        assert run_with_fault(home, ["resume", one.id, "--print"]) == 0
        assert snapshot(home.projects) == files, step
    assert step > 8


@pytest.mark.parametrize("fault", ["killed", "full"])
def test_putting_an_archived_session_back_can_be_repeated(home, fault):
    one = with_output(session(home, "first"))
    home.run("archive", "on")
    files = snapshot(home.projects)
    shutil.rmtree(one.path.parent)
    for step in each_fault(home, ["resume", one.id, "--print"], fault):
        assert listed()[one.id][2] == ["first"], step
        assert run_with_fault(home, ["resume", one.id, "--print"]) == 0, step
        assert snapshot(home.projects) == files, step
        assert_tidy(home)
        shutil.rmtree(home.projects)
        assert listed() == {one.id: ("archived", "project", ["first"])}, step


@pytest.mark.parametrize("fault", FAULTS)
def test_mv_loses_nothing_and_finishes_when_it_is_repeated(home, fault):
    first, second = with_output(session(home, "first")), session(home, "second")
    (first.path.parent / "memory").mkdir()
    (first.path.parent / "memory/MEMORY.md").write_text("likes tea")
    files, arguments = snapshot(first.path.parent), ["mv", "project", home.folder("store"), "-y"]
    for step in each_fault(home, arguments, fault):
        assert {id: prompts for id, (*_, prompts) in listed().items()} == {first.id: ["first"], second.id: ["second"]}
        run_with_fault(home, arguments)
        assert {folder for _, folder, _ in listed().values()} == {"store"}, step
        (project,) = (folder for folder in home.projects.iterdir() if snapshot(folder))
        moved = snapshot(project)
        assert project.name.endswith("store")
        assert moved.keys() == files.keys(), step
        assert all(moved[name].startswith(files[name]) for name in files), step


@pytest.mark.parametrize(("fault", "far"), CASES)
def test_unpack_loses_nothing_and_finishes_when_it_is_repeated(home, fault, far):
    box = Home(home.path.parent / "box")
    known, new = session(box, "first"), with_output(session(box, "new"))
    home.folder("project")
    box.run("pack", known.id, "-o", file := box.path / "sessions.ccr")
    home.run("unpack", file)
    (earlier,) = snapshot(home.projects).values()
    box.run("pack", known.turn("second").write().id, new.id, "-o", file)
    for step in each_fault(home, ["unpack", file], fault, far):
        assert earlier in {*snapshot(home.claude).values(), *snapshot(home.path / ".local").values()}, step
        assert run_with_fault(home, ["restore", "--list"], other_volume=far and home.path / far) == 0
        assert all(prompts in (["first"], ["first", "second"], ["new"]) for *_, prompts in listed().values()), step
        assert run_with_fault(home, ["unpack", file]) == 0, step
        assert listed() == {known.id: ("cli", "project", ["first", "second"]), new.id: ("cli", "project", ["new"])}, (
            step
        )
        files = snapshot(home.projects)
        assert len(files) == 3, step
        assert all("-home-project/" in name for name in files), step
        assert_tidy(home)
