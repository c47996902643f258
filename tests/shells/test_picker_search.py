"""One box: the rows that a query names, and then the best passages."""

from support.rollouts import Rollout
from support.transcripts import Transcript, session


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


def test_a_file_filter_previews_the_edits_of_that_file_unless_the_session_is_large(picker, home):
    folder = home.folder("shop")
    for title, padding, age in (("Short", 0, 10), ("Long", 2_100_000, 5000)):
        one = Transcript(home, folder, age=age).title(title).prompt("Raise it").tool("Read", "x" * padding)
        one.tool("Edit", file_path=f"{folder}/src/auth.py", old_string="tries = 3", new_string="tries = 5\x1b[2J")
        one.tool("Edit", failed=True, file_path=f"{folder}/src/auth.py", old_string="tries", new_string="refused")
        one.tool("Edit", file_path=f"{folder}/oauth.py", old_string="a", new_string="unrelated").reply("Done.").write()
    picker.start().open()
    picker.type("file:auth.py")
    picker.wait_for(
        "Short +│ src/auth.py", "^@@ src/auth.py *\n-tries = 3 *\n.tries = 5␛", absent=["refused|unrelated"]
    )
    picker.press("Down")
    picker.wait_for("Ctrl-V shows its edits", absent=["tries"])
