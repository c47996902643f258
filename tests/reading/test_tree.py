"""Branches, and transcripts whose parent links are broken."""

import re

from hypothesis import given
from hypothesis import strategies as st

from ccr import turns
from ccr.model import Conversation, Passage, Turn
from support.home import CLAUDE_EXPECTED
from support.transcripts import Transcript


def exchanges(home, *options):
    return [(turn["prompt"], turn["reply"]) for turn in home.json("view", "--all", *options)["turns"]]


def drawn(home, *args):
    return home.run("tree", *args).stdout.split("\n\n")[0].splitlines()[1:]


def test_samples_show_the_rewound_turns_and_no_false_branch(home):
    home.with_claude_samples()
    for id, expected in CLAUDE_EXPECTED.items():
        tree = "\n".join(drawn(home, id))
        assert re.findall(r"○ +\d+  (.*?)(?:  ←.*)?$", tree, re.M) == expected["abandoned_prompts"]
        assert tree.count("●") == len(expected["prompts"])
        assert ("←" in tree) == bool(expected["abandoned_prompts"])


def test_compactions_and_subagents_follow_their_turn(home):
    home.with_claude_samples()
    assert "compacted" in drawn(home, "e5e5")[3]
    assert "subagent: Audit dependencies (2 replies)" in drawn(home, "c3c3")[1]


def test_branch_numbers_are_those_that_view_takes(home):
    transcript = Transcript(home).turn("false start").prompt("root", parent=None).reply("Done.")
    after_root = transcript.last
    after_side = transcript.turn("side").last
    transcript.turn("deep").prompt("deeper", parent=after_side).prompt("main", parent=after_root).write()
    assert drawn(home) == [
        "├─○ 1  false start  ← branch 1, rewound",
        "● 1  root",
        "├─○ 2  side",
        "│ ├─○ 3  deep  ← branch 2, rewound",
        "│ ○ 3  deeper  ← branch 3, rewound",
        "● 2  main  ← branch 4, active",
    ]
    paths = [[prompt for prompt, _ in exchanges(home, "--branch", n)] for n in (1, 2, 3, 4)]
    assert paths == [["false start"], ["root", "side", "deep"], ["root", "side", "deeper"], ["root", "main"]]
    assert "was rewound" in home.run("view", "--branch", 2).stdout
    assert "was rewound" not in home.run("view", "--branch", 4).stdout


@given(st.lists(st.integers(0, 20), min_size=1, max_size=20), st.data())
def test_any_tree_has_each_turn_once_and_on_a_numbered_branch(links, data):
    made = []
    for n, link in enumerate(links):
        made.append(Turn(str(n), parent=[None, *made][link % (n + 1)]))
    conversation = Conversation(made, data.draw(st.sampled_from(made)).lineage())
    places = list(turns.walk(conversation))
    assert sorted(int(place.turn.prompt) for place in places) == list(range(len(made)))
    assert [place.turn for place in places if not place.level] == conversation.active
    for node, turn in enumerate(made, 1):
        number, branch = turns.place_of(conversation, Passage("user", "", node))
        assert turns.choose(conversation, turns.Extent((number, number), branch)).turns == [turn]


def three_turns(home):
    return Transcript(home).turn("one", "1").turn("two", "2").turn("three", "3")


def assert_nothing_lost(home):
    assert exchanges(home) == [("one", "1"), ("two", "2"), ("three", "3")]
    assert drawn(home) == ["● 1  one", "● 2  two", "● 3  three"]
    assert re.findall(r"^## \d\. You\n\n(.*)", home.run("export").stdout, re.M) == ["one", "two", "three"]


def test_a_parent_cycle(home):
    transcript = three_turns(home)
    transcript.records[0]["parentUuid"] = transcript.last
    transcript.write()
    assert_nothing_lost(home)


def test_a_record_that_is_its_own_parent(home):
    transcript = three_turns(home)
    transcript.records[2]["parentUuid"] = transcript.records[2]["uuid"]
    transcript.write()
    assert_nothing_lost(home)


def test_a_missing_parent(home):
    transcript = three_turns(home)
    transcript.records[2]["parentUuid"] = transcript.records[5]["parentUuid"] = "gone"
    transcript.write()
    assert_nothing_lost(home)


def test_children_before_their_parents(home):
    transcript = three_turns(home)
    transcript.records.reverse()
    transcript.write()
    assert_nothing_lost(home)


def test_a_chain_100_000_deep(home):
    transcript = Transcript(home).write()
    record = '{"type":"user","uuid":"u%d","parentUuid":"u%d","message":{"content":"prompt %d"}}\n'
    transcript.path.write_text("".join(record % (n, n - 1, n) for n in range(1, 100_001)))
    assert home.json("view", "-n", 1)["turns"][0]["n"] == 100_000
    tree = drawn(home)
    assert len(tree) == 100_000 and tree[-1] == "● 100000  prompt 100000"
