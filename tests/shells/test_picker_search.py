"""One box: the rows that a query names, and then the best passages."""

from support.rollouts import Rollout
from support.transcripts import session


def retype(picker, query, *rows):
    picker.press("C-u")
    picker.type(query)
    picker.wait_for_rows(*rows)


def test_titles_come_first_then_passages_and_scattered_letters_match_nothing(picker, home):
    session(home, "Mind the gap in the lighting", age=10)
    session(home, "Rotate the logs", "They roll over at **midnight**.", age=20)
    session(home, "Midnight payment bug", age=30)
    picker.start().open()
    retype(picker, "midnight", "Midnight payment", "They roll over at midnight.")
    picker.wait_for(r"\[relevance\]")
    picker.press("C-t")
    picker.wait_for_rows("Rotate", "Midnight")
    picker.wait_for(r"\[time\]")
    retype(picker, "pymt", "Midnight")


def test_operators_narrow_both_kinds_of_row(picker, home):
    session(home, "Codex comparison", "about pears", age=10)
    Rollout(home, age=20).turn("Sort the crates", "of pears").write()
    picker.start().open("ccc")
    retype(picker, "^codex", "Sort")
    retype(picker, "pears !crates", "Codex comparison")
    retype(picker, "crates$ | 'comparison", "Codex comparison", "Sort")


def test_rows_beyond_the_first_screen_follow(picker, home):
    for number in range(150):
        session(home, f"Job {number}", "It needs more pears. " * 50, age=100 + number)
    picker.start(lines=24).open()
    picker.type("pears")
    picker.wait_for(r"❯ pears +150/150")


def test_ctrl_g_opens_every_agent_and_ctrl_a_visits_those_with_sessions(picker, home):
    session(home, "Pears", age=10)
    thread = Rollout(home, age=20).turn("Plums").write()
    home.folder(".qwen")
    picker.start().press("C-g")
    picker.wait_for_picker("Plums")
    for rows in (["Pears"], ["Plums"], ["Pears", "Plums"]):
        picker.press("C-a")
        picker.wait_for_rows(*rows)
    picker.press("Down", "Enter")
    assert picker.call()["args"][:2] == ["resume", thread.id]
