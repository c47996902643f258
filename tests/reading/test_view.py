"""`view` in a pipe and as JSON: which turns, and what of them."""

import json
import re

import pytest

from ccr.catalog.catalog import Catalog
from ccr.catalog.ending import read as read_ending
from ccr.turns import Extent
from support.home import CLAUDE_EXPECTED
from support.rollouts import Rollout
from support.transcripts import Transcript, session


@pytest.fixture
def eight(home):
    transcript = Transcript(home)
    for n in range(1, 9):
        transcript.turn(f"question {n}", f"answer {n}")
    return transcript.write()


def turns(home, *args):
    return home.json("view", *args)["turns"]


def test_every_sample_gives_its_prompts(home):
    listed = home.with_claude_samples().sessions()
    for id, expected in CLAUDE_EXPECTED.items():
        viewed = home.json("view", id, "--all")
        assert [turn["prompt"] for turn in viewed["turns"]] == expected["prompts"]
        assert viewed["session"] == listed[id]


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ("", [4, 5, 6, 7, 8]),
        ("-n 2", [7, 8]),
        ("-n 99", [1, 2, 3, 4, 5, 6, 7, 8]),
        ("--all", [1, 2, 3, 4, 5, 6, 7, 8]),
        ("-r 5", [5]),
        ("-r -2", [7]),
        ("-r 3-5", [3, 4, 5]),
        ("-r -3--1", [6, 7, 8]),
        ("-r 6--2", [6, 7]),
        ("-r 7-", [7, 8]),
        ("-r 7-50", [7, 8]),
    ],
)
def test_choosing_turns(home, eight, options, numbers):
    chosen = [(turn["n"], turn["prompt"], turn["reply"]) for turn in turns(home, *options.split())]
    assert chosen == [(n, f"question {n}", f"answer {n}") for n in numbers]
    assert re.findall(r"answer (\d)", home.run("view", *options.split()).stdout) == list(map(str, numbers))


@pytest.mark.parametrize(
    ("options", "status", "reason"),
    [
        ("-r 0", 2, "not a range"),
        ("-r 5-3", 2, "not a range"),
        ("-r -1--3", 2, "not a range"),
        ("-r five", 2, "not a range"),
        ("-n 2 --all", 2, "only one of"),
        ("-r 9", 1, "from 1 to 8"),
        ("-r -9", 1, "from 1 to 8"),
        ("--branch 2", 1, "has 1 branch;"),
    ],
)
def test_a_choice_that_cannot_be_met_says_why(home, eight, options, status, reason):
    result = home.run("view", *options.split(), status=status)
    assert reason in result.stderr and not result.stdout


def test_a_tool_call_is_one_line_until_asked_for(home):
    transcript = Transcript(home).prompt("Fix it")
    transcript.tool("Write", file_path=f"{transcript.cwd}/app.py", content="first\nsecond", output="File created")
    transcript.tool("Bash", command="cd src\npytest", output="1 failure", failed=True).reply("Not yet.").write()

    brief = home.run("view").stdout
    assert "▸ Write  app.py\n✗ Bash  cd src ↵ pytest\n" in brief
    assert "second" not in brief and "1 failure" not in brief
    full = home.run("view", "--tools").stdout
    assert "│ +first\n  │ +second\n" in full and "File created" in full and "1 failure" in full

    assert turns(home)[0]["tools"][1] == {"name": "Bash", "target": "cd src\npytest", "failed": True}
    written = turns(home, "--tools")[0]["tools"][0]
    assert (json.loads(written["input"])["content"], written["output"]) == ("first\nsecond", "File created")


def test_parallel_tool_calls_all_show(home):
    tools = turns(home.with_claude_samples(), "f08addb0", "-r", "1")[0]["tools"]
    assert [tool["name"] for tool in tools] == ["Read", "Bash", "Bash", "Write", "Edit"]


def test_compactions_are_stitched_and_their_summaries_optional(home):
    home.with_claude_samples()
    summary = "chose one bucket per environment"
    stitched = home.run("view", "e5e5").stdout
    assert "Compare terraform" in stitched and "compacted" in stitched and summary not in stitched
    assert summary in home.run("view", "e5e5", "--compact-summaries").stdout
    viewed = home.json("view", "e5e5", "--no-stitch", "--compact-summaries")
    assert [(turn["n"], turn["prompt"]) for turn in viewed["turns"]] == [(4, "Write the backend block")]
    assert [(item["turn"], summary in item["summary"]) for item in viewed["compactions"]] == [(3, True)]


def test_without_stitching_a_turn_that_was_compacted_midway_keeps_its_end(home):
    transcript = Transcript(home).turn("one").turn("two", "before")
    transcript.add("system", parent=None, subtype="compact_boundary", logicalParentUuid=transcript.last)
    transcript.prompt("summary", isCompactSummary=True).reply("after").write()
    assert [(turn["n"], turn["prompt"], turn["reply"]) for turn in turns(home, "--no-stitch")] == [(2, "two", "after")]


def test_truncate_and_timestamps(home):
    session(home, "p" * 50, "r" * 50)
    (turn,) = turns(home, "--truncate", "10")
    assert (turn["prompt"], turn["reply"]) == ("p" * 9 + "…", "r" * 9 + "…")
    rule = f"── 1 · {turn['timestamp'][:16].replace('T', ' ')} "
    assert rule in home.run("view", "--timestamps").stdout
    assert rule not in home.run("view").stdout


def test_a_pipe_gets_the_text_as_written_with_no_colour_or_pager(home):
    prompt, reply = "keep **this**\n\tand " + "this " * 100, "# Title\n\n**bold**"
    session(home, prompt, reply)
    printed = home.run("view", env={"PAGER": "echo paged"}).stdout
    assert prompt in printed and reply in printed
    assert "\x1b" not in printed and "paged" not in printed


@pytest.mark.parametrize("options", [[], ["--json"], ["--raw"]])
def test_plain_output_does_not_import_rich(home, options):
    session(home, "hello", "**bold**")
    imported = home.run("view", *options, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "ccr.turns" in imported and not re.search(r"\| +(rich|markdown_it)\b", imported)


def test_unreadable_lines_are_mentioned(home):
    transcript = session(home, "first")
    with transcript.path.open("ab") as file:
        file.write(b"not json\n")
    transcript.turn("second").write()
    result = home.run("view")
    assert "1 line of this transcript could not be read" in result.stderr
    assert "first" in result.stdout and "second" in result.stdout


def test_a_session_with_no_prompt(home):
    home.with_claude_samples()
    assert turns(home, "b4b4") == []
    assert "/effort low" in home.run("view", "b4b4").stdout


def test_an_expired_session_shows_its_prompts(home):
    id = "99999999-0000-4000-8000-000000000009"
    entry = {"display": "Long ago", "timestamp": 1_700_000_000_000, "project": "/gone", "sessionId": id}
    home.folder(".claude").joinpath("history.jsonl").write_text(json.dumps(entry) + "\n")
    printed = home.run("view", id).stdout
    assert "❯ Long ago" in printed and "has expired" in printed


def test_a_huge_message_is_shown_whole(home):
    session(home, "word " * 400_000 + "END OF PROMPT", "[*" * 500_000 + "END OF REPLY")
    for command in (["view"], ["export"], ["export", "--format", "html"]):
        printed = home.run(*command).stdout
        assert "END OF PROMPT" in printed and "END OF REPLY" in printed


@pytest.mark.parametrize("ending", ["plain", "rewound", "grown"])
def test_the_end_of_a_large_transcript_reads_as_it_does_in_the_whole(home, ending):
    made, marks = Transcript(home), []
    for number in range(60):
        marks.append(
            made.prompt(f"Step {number}").tool("Bash", "x" * 100_000, command=f"run {number}").reply("Ok").last
        )
    if ending == "rewound":
        made.prompt("Back to the start", parent=marks[6]).reply("Ok")
    made.write()
    home.run("list")
    if ending == "grown":
        made.turn("One more").write()
    whole = home.json("view", "--all", "--tools")["turns"]
    assert home.json("view", "-n", "3", "--tools")["turns"] == whole[-3:]
    catalog = Catalog().ready()
    assert bool(read_ending(catalog, catalog.sessions[0], Extent((-3, -1)), False)) == (ending != "rewound")


def test_an_id_is_read_without_a_look_for_other_agents(home):
    one = Transcript(home).turn("first").write()
    Rollout(home).turn("second").write()
    home.run("list", program="ccc")
    shown = home.run("view", one.id, program="ccc", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "first" in shown.stdout and "ccr.sources.claude" in shown.stderr and "ccr.sources.codex" not in shown.stderr
