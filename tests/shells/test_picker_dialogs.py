"""Questions and menus inside the picker. Every key after the one that opens a dialog belongs to that dialog."""

import pytest

from support.changes import needs_private_trash
from support.rollouts import Rollout
from support.shells import PICKER
from support.transcripts import Transcript

CTRL_D, CTRL_E, CTRL_R, CTRL_V, DOWN = "\x04", "\x05", "\x12", "\x16", "\x1b[B"


@needs_private_trash
def test_a_stray_enter_behind_a_question_neither_answers_it_nor_resumes(picker, store, home):
    picker.start().open()
    picker.type(CTRL_D + "\r")
    picker.wait_for("to the Trash")
    picker.terminal.enter("y")
    picker.wait_for('Trashed "Pause')
    picker.wait_for_rows("Trace", "Arrange")
    picker.press("C-c")
    picker.wait_for_prompt()
    assert not home.calls()


@needs_private_trash
def test_keys_in_a_burst_are_the_answer(picker, store, home):
    picker.start().open()
    picker.type(f"{CTRL_E}\x01(+abort) ?{CTRL_E}!\r")
    picker.wait_for_rows("(+abort) ?Pause a subscription!", "Trace", "Arrange")
    picker.type(f"invoice{CTRL_D}y\r")
    picker.wait_for('Trashed "Trace', PICKER + " invoice ")
    picker.type("\x15?fork\r")
    assert picker.call()["args"] == ["--resume", store.bakery.id, "--fork-session"]


@pytest.mark.parametrize("query", ["rc/", "/fix"])
def test_escape_leaves_the_query_the_cursor_and_the_marks_as_they_were(picker, store, home, query):
    store.bakery.turn("fix it").write()
    Transcript(home, home.folder("src/web")).prompt("fix by night", entrypoint="sdk-cli").write()
    picker.start().open(f"ccr {query}")
    # Once this row is listed, no reload that would clear a mark is on its way.
    picker.press("M-a")
    picker.wait_for("ago.*fix by night")
    picker.mark()
    picker.wait_for(r"\(1\)", "^❯ .*ago")
    rows = [row.rstrip() for row in picker.rows()]
    for key, question in ((CTRL_D, "Trash. .y/n. y"), (CTRL_E, "Title: .*y"), (CTRL_R, "Control. .y/n. y")):
        picker.type(f"{key}{DOWN}\ty")
        picker.wait_for(question, absent=[PICKER])
        picker.press("Escape")
        picker.wait_for(f"{PICKER} {query} .*\\(1\\)", "─{20}")
        picker.wait_for_rows(*rows)
    assert store.bakery.path.exists() and store.ledger.path.exists()


def test_remote_control_asks_first(picker, store, home):
    picker.start().open()
    picker.press("C-r")
    picker.wait_for("Pause a subscription", "Resume with Remote Control")
    picker.terminal.enter("git push")
    picker.wait_for(PICKER + " +3/3")
    assert not home.calls()
    picker.type(CTRL_R + "y\r")
    assert picker.call()["args"] == ["--resume", store.bakery.id, "--remote-control"]


def test_the_menu_scrolls_in_a_short_terminal_and_can_start_a_search(picker, store):
    picker.start(lines=12).open()
    picker.type("?")
    picker.wait_for("❯ Enter", absent=["Alt-P"])
    picker.press("Up")
    picker.wait_for("❯ Alt-P")
    picker.type("passages only\rzebra")
    picker.wait_for(PICKER + " /zebra")
    picker.wait_for_rows("Trace")
    picker.type(f"\x15?{DOWN}\r")
    assert picker.call()["args"][2:] == ["--fork-session"]


def test_an_enter_in_a_burst_behind_the_reader_resumes_nothing(picker, store, home):
    picker.start().open()
    picker.type(CTRL_V + "\r!")
    picker.wait_for("Let customers pause", absent=[PICKER])
    picker.press("q")
    picker.wait_for(PICKER + " !")
    assert not home.calls()


def test_the_answer_to_a_question_that_was_not_asked_resumes_nothing(picker, store, home):
    picker.start().open()
    picker.type("\x1ay\r")
    picker.wait_for_rows("Pause", "Trace", "Arrange")
    picker.press("M-s")
    picker.wait_for_rows("Trace", "Pause", "Arrange")
    assert home.calls() == []


@needs_private_trash
def test_a_forks_pin_takes_in_a_parent_that_moved_while_the_picker_was_open(picker, home):
    parent = Rollout(home).turn("Plant the quince").write()
    parent.fork().turn("Prune it").write()
    picker.start().open("ccc", "↳")
    moved = parent.path.rename(home.folder(".codex/archived_sessions") / parent.path.name)
    picker.press("M-k")
    picker.wait_for("Pinned", "★")
    assert moved.stat().st_nlink == 2


def test_alt_k_pins_and_unpins_and_the_trash_question_says_so(picker, store, home):
    picker.start().open()
    picker.press("M-k")
    picker.wait_for('Pinned "Pause', "★ Pause")
    assert store.bakery.path.stat().st_nlink == 2
    picker.type(CTRL_D)
    picker.wait_for('"Pause a subscription" is pinned', "to the Trash")
    picker.terminal.enter("n")
    picker.wait_for(absent=["to the Trash"])
    picker.press("M-k")
    picker.wait_for('Unpinned "Pause', absent=["★"])
