"""A trash or a restore that is killed, or meets a full or read-only disk, at each of its writes in turn."""

import shutil
import subprocess
from itertools import count

import pytest

from ccr.manage import record, recovery, trash
from support.changes import add_side_files, bundles, needs_private_trash, refreshed, run_with_fault, tree
from support.home import BIN, snapshot
from support.transcripts import session

pytestmark = needs_private_trash
FAULTS = ("killed", "hiccup", "full", "read-only")
FAR_AWAY = {"one volume": None, "sessions on another": ".claude", "Trash on another": ".local/share/Trash"}
CASES = [
    *((fault, "one volume") for fault in FAULTS),
    ("killed", "sessions on another"),
    ("full", "sessions on another"),
    ("killed", "Trash on another"),
]


class Store:
    """Two sessions to trash and one to leave, which can be put back in any saved state."""

    def __init__(self, home):
        self.home = home
        first, second = session(home, "first secret"), session(home, "second secret")
        session(home, "a bystander")
        for path in (first.path.with_suffix("") / "tool-results/b1.txt", home.claude / f"debug/{first.id}.txt"):
            path.parent.mkdir(parents=True)
            path.write_text(path.name)
        self.ids = {first.id, second.id}
        self.whole = tree(home.claude)
        self.contents = set(snapshot(home.claude).values())
        self.without = {path: what for path, what in self.whole.items() if not any(id in path for id in self.ids)}
        with refreshed():
            pass

    def save(self):
        for name in (".claude", ".local", ".cache"):
            shutil.copytree(self.home.folder(name), self.home.tmp / name)

    def reset(self):
        for name in (".claude", ".local", ".cache"):
            shutil.rmtree(self.home.path / name)
            shutil.copytree(self.home.tmp / name, self.home.path / name)

    def assert_nothing_lost(self):
        found = {*snapshot(self.home.claude).values(), *snapshot(self.home.path / ".local").values()}
        assert self.contents <= found

    def settle(self, other_volume):
        """After the next run, both sessions are in place or both are restorable. True if they are in place."""
        assert run_with_fault(self.home, ["restore", "--list"], other_volume=other_volume) == 0
        assert not list(self.home.data.glob("pending/*"))
        is_in_place = tree(self.home.claude) == self.whole
        if not is_in_place:
            assert tree(self.home.claude) == self.without
            assert record.deleted_ids() == self.ids
            assert not any(b"secret" in content for content in snapshot(self.home.cache).values())
            assert run_with_fault(self.home, ["restore"], other_volume=other_volume) == 0
            assert tree(self.home.claude) == self.whole
        assert record.deleted_ids() == set()
        return is_in_place


@pytest.mark.parametrize(("fault", "place"), CASES)
def test_a_trash_is_finished_or_rolled_back(home, fault, place):
    store, other_volume = Store(home), FAR_AWAY[place] and home.path / FAR_AWAY[place]
    store.save()
    outcomes = set()
    for step in count():
        store.reset()
        status = run_with_fault(home, ["rm", "-y", *store.ids], fault, step, other_volume)
        if status is None:
            break
        store.assert_nothing_lost()
        was_rolled_back = store.settle(other_volume)
        outcomes.add(was_rolled_back)
        if fault != "killed" and was_rolled_back:
            assert status == 1, step
        if was_rolled_back:
            assert not bundles(home), step
    assert step > 20
    assert outcomes == {True, False}


@pytest.mark.parametrize(("fault", "place"), [case for case in CASES if case[1] != "Trash on another"])
def test_a_restore_is_finished_or_can_be_repeated(home, fault, place):
    store, other_volume = Store(home), FAR_AWAY[place] and home.path / FAR_AWAY[place]
    assert run_with_fault(home, ["rm", "-y", *store.ids]) == 0
    store.save()
    outcomes = set()
    for step in count():
        store.reset()
        if run_with_fault(home, ["restore"], fault, step, other_volume) is None:
            break
        store.assert_nothing_lost()
        outcomes.add(store.settle(other_volume))
        assert not bundles(home), step
        assert not list(home.path.glob(".local/share/Trash/info/*")), step
    assert step > 15
    assert outcomes == {True, False}


def kill_when(home, store, arguments, condition):
    store.save()
    for step in count():
        store.reset()
        assert run_with_fault(home, arguments, "killed", step) is not None
        if condition():
            return


def test_any_command_rolls_back_a_killed_trash(home):
    store = Store(home)
    kill_when(home, store, ["rm", "-y", *store.ids], lambda: tree(home.claude) == store.without)
    assert set(home.sessions()) > store.ids
    assert tree(home.claude) == store.whole


def test_a_recovery_that_is_killed_is_recovered_from(home):
    store = Store(home)
    kill_when(home, store, ["rm", "-y", *store.ids], lambda: tree(home.claude) == store.without)
    shutil.rmtree(home.tmp)
    store.save()
    for step in count():
        store.reset()
        if run_with_fault(home, ["restore", "--list"], "killed", step) is None:
            break
        assert store.settle(None), step
    assert step > 5


def test_repeating_a_killed_restore_does_not_also_restore_the_deletion_before(home):
    earlier = session(home, "trashed long ago")
    home.run("rm", "-y", earlier.id)
    store = Store(home)
    home.run("rm", "-y", *store.ids)
    kill_when(home, store, ["restore"], lambda: tree(home.claude) != store.without)
    assert "first secret" in home.run("restore").stderr
    assert tree(home.claude) == store.whole


def test_a_stub_in_the_way_of_a_roll_back_leaves_a_deletion(home):
    store = Store(home)
    kill_when(home, store, ["rm", "-y", *store.ids], lambda: tree(home.claude) == store.without)
    stub = session(home, "carried on", id=min(store.ids))
    before = stub.path.read_bytes()
    assert [row["id"] for row in home.json("restore", "--list")] == [stub.id]
    assert stub.path.read_bytes() == before
    assert set(home.sessions()) > store.ids
    store.assert_nothing_lost()


def test_another_process_leaves_a_held_deletion_alone_until_its_holder_ends(home):
    doomed = session(home, "held")
    with refreshed() as catalog:
        deletion = trash.hold(catalog.index, catalog.sessions)
        recovery.finish_interrupted(catalog.index)
    assert [row["path"] for row in home.json("restore", "--list")] == [deletion.folder]
    deletion.let_go()
    (row,) = home.json("restore", "--list")
    assert (row["id"], row["path"]) == (doomed.id, f"{home.path}/.local/share/Trash/files/{deletion.name}")


def test_processes_that_trash_the_same_session_lose_nothing(home):
    doomed, other = session(home, "wanted by all"), session(home, "wanted by one")
    add_side_files(doomed)
    before = tree(home.claude)
    home.run("list")
    for _ in range(3):
        rivals = [
            subprocess.Popen([BIN / "ccr", "rm", "-y", *ids], env=home.env, stderr=subprocess.PIPE, text=True)
            for ids in ([doomed.id], [doomed.id], [other.id, doomed.id])
        ]
        assert not any("Traceback" in rival.communicate()[1] for rival in rivals)
        assert sorted(rival.returncode for rival in rivals) == [0, 1, 1]
        assert len(bundles(home)) == 1
        home.run("restore")
        assert tree(home.claude) == before


def test_the_loser_of_a_race_is_told_that_the_session_has_gone(home):
    doomed = session(home, "wanted by both")
    with refreshed() as catalog:
        listed = catalog.sessions
        home.run("rm", "-y", doomed.id)
        with pytest.raises(trash.CcrError, match=r"changes\.gone"):
            trash.hold(catalog.index, listed)
    assert len(bundles(home)) == 1
