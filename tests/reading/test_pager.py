"""The reader on a real terminal, from `view` and as the picker opens it."""

import re
import sys

import pytest

from support.tmux import wait_until
from support.transcripts import Transcript, session

SHOW = """
import os, sys
from ccr.catalog.catalog import Catalog
from ccr.search.query import parse
from ccr.terminal.reader import show

terminal = os.dup(1)
for descriptor in (0, 1, 2):
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
catalog = Catalog(["claude"])
catalog.refresh()
show(catalog, catalog.sessions[0], catalog.search(parse(sys.argv[1]), catalog.sessions) if sys.argv[1:] else None)
os.write(terminal, b"returned")
os.read(terminal, 1)
"""


@pytest.fixture
def reader(terminal):
    return lambda *pattern, **env: terminal(sys.executable, "-c", SHOW, *pattern, columns=60, lines=16, env=env)


@pytest.fixture
def view(terminal):
    return lambda options="", **env: terminal("sh", "-c", f"ccr view {options}; echo returned; sleep 60", env=env)


def add_turns(transcript, numbers):
    for n in numbers:
        transcript.turn(f"question {n}", f"**answer** {n}")
    return transcript


def highlighted(window):
    return re.findall(r"\x1b\[(?:0;)?7m(?:\x1b\[\d+m)*([^\x1b\n]+)", window.screen(colours=True))


def test_replies_are_rendered_and_prompts_are_not(home, view):
    session(home, "keep **stars**", "## Plan\n\n**bold** [site](https://example.org)\n\n- item\n\n```py\nx = 1\n```")
    window = view()
    screen = window.wait_for("returned")
    for shown in ("❯ keep **stars**", "  Plan\n", "bold site (https://example.org)", "• item", "x = 1"):
        assert shown in screen
    assert "```" not in screen and "\x1b[1m" in window.screen(colours=True)
    assert "## Plan" in view("--raw").wait_for("returned")
    plain = view(NO_COLOR="1", PAGER="cat")
    plain.wait_for("bold site", "returned")
    assert "\x1b" not in plain.screen(colours=True)


def test_a_long_view_waits_in_the_pager(home, view):
    add_turns(Transcript(home), range(40)).write()
    window = view("--all")
    window.wait_for("question 0", absent=["question 39", "returned"])
    window.press("C-c")
    # less drops a key that arrives while it is handling the interrupt.
    wait_until(lambda: window.press("G") or "question 39" in window.screen(), window.screen)


def test_the_pager_can_be_any_command_or_missing(home, view):
    session(home, "hello")
    view(PAGER="sed 's/hello/goodbye/'").wait_for("goodbye", "returned")
    view(PAGER="no-such-pager").wait_for("❯ hello", "returned")


@pytest.mark.parametrize("env", [{}, {"MORE": "-s"}])
def test_the_more_of_macos_shows_colours_and_not_their_codes(home, terminal, env):
    (home.bin / "more").symlink_to(home.bin / "less")
    code = "import sys; from ccr.terminal.pager import page; sys.platform = 'darwin'; page(['\\033[1mbold'] * 99)"
    window = terminal(sys.executable, "-c", code, env={"PAGER": "more", **env})
    window.wait_for("^bold", absent=["ESC"])


def test_the_systems_own_more_starts(home, view):
    add_turns(Transcript(home), range(40)).write()
    view("--all", PAGER="more").wait_for("question 0", absent=["ESC", "returned"])


@pytest.mark.parametrize(
    ("env", "key"),
    [({}, "q"), ({"LESS": "-FEX"}, "q"), ({"PAGER": "less -F"}, "q"), ({"PAGER": "cat"}, "Enter")],
)
def test_the_reader_waits_even_for_a_short_conversation(home, reader, env, key):
    session(home, "hello")
    window = reader(**env)
    window.wait_for("❯ hello", r"\(END\)|Press Enter", absent=["returned"])
    window.press(key)
    window.wait_for("returned")


def test_the_reader_opens_at_the_last_turn_with_the_rest_above(home, reader):
    add_turns(Transcript(home), range(30)).write()
    window = reader("xylophone")
    window.wait_for("answer 29", absent=["question 1"])
    window.press("g")
    window.wait_for("question 0")


def buried(home, add_match):
    transcript = add_turns(Transcript(home), range(10))
    add_match(transcript.prompt("the turn"))
    add_turns(transcript, range(10, 20)).write()


FILLER = "filler\n\n" * 30


@pytest.mark.parametrize(
    "add_match",
    [
        lambda transcript: transcript.prompt(FILLER + "a needle"),
        lambda transcript: transcript.reply(FILLER + "a **needle**"),
        lambda transcript: transcript.reply(FILLER + "```python\nneedle = 1\n```"),
        lambda transcript: transcript.reply(FILLER + "| a |\n|-|\n| needle |"),
        lambda transcript: transcript.reply("word " * 100_000 + "needle"),
        lambda transcript: transcript.tool("Bash", command="echo " * 100 + "needle"),
        lambda transcript: transcript.tool("Bash", command="ls", output=FILLER + "needle"),
        lambda transcript: transcript.respond([{"type": "thinking", "thinking": "a needle"}]),
    ],
    ids=["prompt", "reply", "code", "table", "huge", "command", "output", "thinking"],
)
def test_the_reader_opens_at_the_match(home, reader, add_match):
    buried(home, add_match)
    window = reader("needle in:all")
    window.wait_for("needle", absent=["question 19"])
    assert "needle" in highlighted(window)


def test_a_match_on_a_rewound_branch_shows_that_branch(home, reader):
    transcript = Transcript(home).turn("root")
    fork = transcript.last
    transcript.turn("a needle").prompt("instead", parent=fork).write()
    window = reader("needle")
    window.wait_for("a needle", absent=["instead"])
    window.press("g")
    window.wait_for("branch 1, which was rewound")


def test_view_opens_at_the_best_passage_and_n_steps_to_the_next(home, view):
    transcript = Transcript(home).turn("a starter").turn("middle", FILLER).turn("the rye starter", FILLER)
    transcript.turn("one more starter", FILLER).write()
    window = view("--find 'rye starter'")
    window.wait_for("the rye starter", absent=["one more"])
    wait_until(lambda: window.press("n") or "one more starter" in window.screen(), window.screen)
    assert [turn["n"] for turn in home.json("view", "--find", "rye starter")["turns"]] == [3]
    home.run("view", "--find", "xylophone", status=1)


def test_a_dollar_in_a_match_gives_less_no_options(home, view):
    session(home, "build", "make DEST=$OUT")
    before = set(home.path.iterdir())
    view("--find 'DEST=$OUT'").wait_for("make DEST", r"\(END\)", absent=["Invalid"])
    assert set(home.path.iterdir()) - before <= {home.path / ".cache"}


def test_view_finds_what_only_a_tool_printed(home):
    Transcript(home).turn("run the tests").prompt("again").tool("Bash", output="ECONNRESET", command="ls").write()
    assert "ECONNRESET" in home.run("view", "--find", "ECONNRESET tests").stdout
