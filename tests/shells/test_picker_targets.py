"""Which session a key acts on."""

import fcntl
import time
from contextlib import contextmanager

import pytest

from support.changes import needs_private_trash
from support.shells import PICKER
from support.transcripts import session


def look():
    """A key that comes sooner after the picker opens counts as typed ahead."""
    time.sleep(0.4)


def open_settled(picker):
    """Once the rows are in another order, no reload that would clear a mark is on its way."""
    picker.start().open()
    picker.press("M-s")
    picker.wait_for_rows("Trace", "Pause", "Arrange")


@contextmanager
def unfinished_index(home):
    """While another process holds the cache's lock, a refresh that has something to read cannot end."""
    with open(home.cache / "lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def test_the_row_on_screen_opens_while_sessions_are_still_being_read(picker, store, home):
    seen = session(home, "Fix the slow deploy script", age=5000)
    home.run("list")
    session(home, "deploy", age=10)
    with unfinished_index(home):
        picker.start().terminal.enter("ccr")
        picker.wait_for("Reading sessions")
        picker.type("deploy")
        picker.wait_for_rows("Fix the slow deploy")
        look()
        picker.press("Enter")
        assert picker.call()["args"] == ["--resume", seen.id]


def test_a_saved_row_that_was_seen_opens_though_a_newer_session_exists(picker, store, home, held_backend):
    session(home, "Newer", age=10)
    picker.terminal.enter("ccr")
    picker.wait_for_rows("Pause", "Trace", "Arrange")
    look()
    picker.press("Enter")
    look()
    held_backend.unlink()
    assert picker.call()["args"] == ["--resume", store.bakery.id]


def test_no_other_session_stands_in_for_a_saved_row_that_is_gone(picker, store, home, held_backend):
    store.bakery.path.unlink()
    picker.terminal.enter("ccr")
    picker.wait_for_rows("Pause", "Trace", "Arrange")
    look()
    picker.press("Enter")
    look()
    held_backend.unlink()
    picker.wait_for("no longer there", PICKER)
    assert not home.calls()


@pytest.mark.parametrize(("burst", "name"), [("\x0f\r", "notes"), ("invoice\r", "ledger"), ("/zebra\r", "ledger")])
def test_a_burst_acts_on_the_rows_that_it_asks_for(picker, store, burst, name):
    picker.start().open()
    look()
    picker.type(burst)
    assert picker.call()["args"] == ["--resume", getattr(store, name).id]


def test_keys_for_one_session_refuse_several_marked_rows(picker, store, home):
    open_settled(picker)
    picker.mark(2)
    for key in ("C-f", "C-r", "C-y", "C-v", "C-e", "M-c", "M-n", "M-i"):
        picker.press(key)
        picker.wait_for("2 sessions are marked", PICKER + r".*\(2\)")
        picker.press("M-y")
        picker.wait_for(absent=["are marked"])
    picker.type("?fork\r")
    picker.wait_for("2 sessions are marked", PICKER + r".*\(2\)")
    assert not home.calls()


def test_one_marked_row_is_taken_wherever_the_cursor_is(picker, store):
    open_settled(picker)
    picker.mark()
    picker.wait_for(r"\(1\)", "^❯.*Pause")
    picker.press("M-i")
    picker.wait_for(f"(Copied|The id is) {store.ledger.id}")
    picker.press("Enter")
    assert picker.call()["args"] == ["--resume", store.ledger.id]


def test_one_mark_before_typing_does_not_count_alone(picker, store):
    open_settled(picker)
    picker.type("\tsubscription\r")
    assert picker.call()["args"] == ["--resume", store.bakery.id]


def mark_in_two_searches(picker):
    open_settled(picker)
    picker.mark()
    picker.type("onboarding")
    picker.wait_for_rows("Arrange")
    picker.wait_for("Marked earlier.*Trace the slow invoice", PICKER + r".*\(0\)")
    picker.mark()


@needs_private_trash
def test_marks_from_two_searches_are_trashed_together_and_then_forgotten(picker, store):
    mark_in_two_searches(picker)
    picker.press("C-d")
    picker.wait_for("Trace the slow invoice.*\n.*Arrange the onboarding.*\n.*2 sessions")
    picker.terminal.enter("y")
    picker.wait_for("Trashed|Moved", absent=["arked earlier"])
    assert [one.path.exists() for one in (store.ledger, store.notes, store.bakery)] == [False, False, True]


def test_no_key_acts_on_marks_out_of_sight_without_naming_them(picker, store, home):
    mark_in_two_searches(picker)
    picker.press("C-u")
    picker.type("subscription")
    picker.wait_for_rows("Pause")
    for key, question in (("Enter", "Open 2 sessions"), ("M-k", "Pin 2 sessions")):
        picker.wait_for("2 marked earlier.*Arrange.*Trace", PICKER)
        picker.press(key)
        picker.wait_for(f"Trace the slow invoice.*\n.*Arrange the onboarding.*\n{question}")
        picker.press("Escape")
    picker.wait_for(PICKER)
    picker.press("C-f")
    picker.wait_for("2 sessions are marked")
    assert not home.calls() and not any(row["pinned"] for row in home.json("list"))

    picker.press("M-u")
    picker.wait_for(PICKER, absent=["marked"])
    picker.press("Enter")
    assert picker.call()["args"] == ["--resume", store.bakery.id]


def test_a_burst_does_not_open_a_session_that_lacks_a_word(picker, store, home):
    picker.start().open()
    picker.type("invoice xylophone\r")
    picker.wait_for("lacks: xylophone")
    assert home.calls() == []


@needs_private_trash
def test_undo_asks_about_a_deletion_that_was_made_elsewhere(picker, store, home):
    home.run("rm", "-y", store.ledger.id)
    picker.start().open()
    picker.press("C-z")
    picker.wait_for("Trace the slow invoice", "Restore 1 session")
    picker.press("Escape")
    picker.wait_for(PICKER + " +2/2")
    assert not store.ledger.path.exists()


def test_a_session_that_was_trashed_meanwhile_is_not_resumed(picker, store, home):
    open_settled(picker)
    store.ledger.path.unlink()
    picker.press("Enter")
    picker.wait_for("trashed")
    assert home.calls() == []
