"""The query language and the ranking, through the command."""

import os
import resource
import sys
from datetime import date, timedelta

import pytest

from support.home import CLAUDE_EXPECTED
from support.transcripts import Transcript, session


def found(home, *query, **settings):
    return [result["id"] for result in home.json("search", *query, status=None, **settings)]


SAMPLES = {
    "memcached": {"d4d4"},  # only on the rewound branch
    "cheapest": {"e5e5"},  # only before the compaction
    "ENDPOINT sliding": {"30a3", "f08a"},
    "endpoint not:sliding": {"f08a"},
    '"login endpoint" not:"sliding window"': {"f08a"},
    '"endpoint login"': set(),
    "日本": {"c3c3"},
    "DÉPEND": {"c3c3"},
    "users table": {"b2b2"},  # typed while a tool ran
    "file:limiter.py": {"f08a", "30a3"},
    "file:src/app.py": {"f08a", "30a3"},
    "file:pp.py": set(),
    'cmd:"git log"': {"f08a", "30a3"},
    "cmd:bucket": set(),
    "cmd:hello": {"b2b2"},
    "by:me bucket": {"e5e5"},
    "by:agent schema": {"b2b2"},
    "by:me schema": set(),
    "dir:infra not:zones": {"e5e5"},
    "branch:hotfix": {"a8a8"},
    "model:opus not:pr:42": {"c3c3"},
    "pr:42": {"f08a", "30a3"},
    "agent:codex": set(),
    "left-pad": set(),
    "left-pad in:all": {"c3c3"},  # a subagent
    '"before changing it" in:all': {"f08a", "30a3"},  # thinking
    "3b44f7d in:all": {"f08a", "30a3"},  # tool output
    "system-reminder in:all": set(),
    "repl_main_thread in:all": set(),  # the request log
    "caveat in:all": set(),
}


def test_queries_on_the_samples(home):
    home.with_claude_samples()
    results = {query: {id[:4] for id in found(home, query)} for query in SAMPLES}
    assert results == SAMPLES


def test_deep_search_reads_saved_tool_output(home):
    id = next(id for id in CLAUDE_EXPECTED if id.startswith("f08a"))
    saved = next(home.with_claude_samples().projects.rglob("tool-results/*.txt"))
    saved.write_text("far into the output: platypus")
    assert (found(home, "platypus"), found(home, "--deep", "platypus")) == ([], [id])


def test_matches_say_who_said_them(home):
    Transcript(home).turn("where is the Wombat", "In the garden.").tool("Bash", command="feed --carrots").write()
    (result,) = home.json("search", "wombat", "garden", "carrots")
    assert result["matches"] == [
        {"role": "user", "text": "where is the Wombat", "turn": 1},
        {"role": "assistant", "text": "In the garden.", "turn": 1},
        {"role": "command", "text": "feed --carrots", "turn": 1},
    ]


def test_only_edits_that_succeeded_count(home):
    edited = Transcript(home).prompt("p").tool("Edit", file_path="/a/app.py").write()
    Transcript(home).prompt("app.py").tool("Read", file_path="/a/app.py").write()
    Transcript(home).prompt("p").tool("Edit", file_path="/a/app.py", failed=True).write()
    Transcript(home).prompt("p").tool("Write", file_path="/a/webapp.py").write()
    assert found(home, "file:app.py") == found(home, "file:/a/app.py") == [edited.id]


def test_phrase_then_title_then_closeness_then_recency(home):
    far = " filler" * 100
    ranked = [
        Transcript(home, age=500).turn("x", "the retry\n  policy"),
        Transcript(home, age=400).turn("x", "y").title("Policy for a retry"),
        Transcript(home, age=300).turn("x", "a policy to retry"),
        Transcript(home, age=100).turn("x", f"retry{far} policy"),
        Transcript(home, age=200).turn("x", f"policy{far} retry"),
    ]
    for transcript in ranked:
        transcript.write()
    assert found(home, "retry", "policy") == [transcript.id for transcript in ranked]
    assert found(home, "--limit", "2", "retry policy") == [transcript.id for transcript in ranked[:2]]


@pytest.mark.parametrize("typed", ["kuberentes", "kubrnetes", "kuberrnetes", "kubernates", "ukbernetes", "kubernetse"])
def test_one_typo_is_forgiven_and_said(home, typed):
    session(home, "p", "Deploy to Kubernetes")
    result = home.run("search", typed)
    assert "Kubernetes" in result.stdout and "typo" in result.stderr


def test_typos_only_when_nothing_matches_and_never_two(home):
    exact, _ = session(home, "the form"), session(home, "sent from Kubernetes")
    assert found(home, "form") == [exact.id]
    assert found(home, "kubarnates") == found(home, '"kubernates"') == []


def test_dates_are_local_days(home):
    today, old = session(home, "now", age=1), session(home, "then", age=40 * 86400)
    resumed = Transcript(home, age=80 * 86400).turn("began")
    resumed.time += 60 * 86400
    resumed.turn("resumed").write()
    assert found(home, "date:today") == found(home, "since:2d") == [today.id]
    assert found(home, "before:1w") == [resumed.id, old.id]
    assert found(home, f"date:{date.today() - timedelta(40)}") == [old.id]
    assert found(home, "date:yesterday") == []


def test_regular_expressions(home):
    hit = Transcript(home).turn("p", "Error 404 here").tool("Bash", command="ls", output="inode 77").write()
    session(home, "error x here")
    assert found(home, "--regex", r"error \d+ here", "by:agent") == [hit.id]
    assert (found(home, "--regex", r"inode \d"), found(home, "--regex", "--deep", r"inode \d")) == ([], [hit.id])


@pytest.mark.parametrize(
    ("query", "cause"),
    [(["since:soon"], "soon"), (["pr:x"], "number"), (["by:you"], "me or agent"), (["is:old"], "fork"),
     (["file:"], "needs a value"),
     (["--regex", "a("], "regular expression"), (["agent:vim"], "claude"), (["x" * 5000], "shorten"), ([" "], "give")],
)  # fmt: skip
def test_a_bad_query_names_the_cause(home, query, cause):
    assert cause in home.run("search", *query, status=2).stderr


def test_no_match_exits_1_and_points_at_hidden_sessions(home):
    Transcript(home).prompt("nightly job", entrypoint="sdk-cli").write()
    assert "--all" in home.run("search", "nightly", status=1).stderr
    assert home.json("search", "absent", status=1) == []


NEEDLE = '"needle"'  # Unquoted, a miss would be tried again as a typo, and found that way.


@pytest.mark.parametrize("opening", [b"\0" * 100_000, b"\xff\xfe"], ids=["binary", "bom"])
def test_ripgreps_own_habits_change_nothing(home, opening):
    one = session(home, "first")
    (home.folder(one.path.with_suffix("") / "tool-results") / "b1.txt").write_bytes(opening + b" a needle")
    (home.path / ".ignore").write_text("*\n")
    (home.path / "rgrc").write_text("--fixed-strings\n")
    config = {"RIPGREP_CONFIG_PATH": os.fspath(home.path / "rgrc")}
    assert found(home, "--deep", NEEDLE, env=config) == [one.id]


def test_a_ripgrep_that_fails_rules_nothing_out(home):
    one = Transcript(home).prompt("p").tool("Bash", output="a needle").write()
    home.stand_in("rg")
    assert found(home, "--deep", NEEDLE, env={"STAND_IN_STATUS": "2"}) == [one.id]
    assert home.calls()


def test_deep_search_finds_a_plain_letter_that_json_escaped(home):
    one = Transcript(home).prompt("p").tool("Bash", output="a needle").write()
    one.path.write_text(one.path.read_text().replace("needle", r"nee\u0064le"))
    assert found(home, "--deep", NEEDLE) == [one.id]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_session_too_large_for_memory_costs_only_itself(home):
    small = Transcript(home).prompt("p").tool("Bash", output="a numbat").write()
    huge = Transcript(home).prompt("p").tool("Bash", output="numbat " * 15_000_000).write()
    home.run("list")
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))}
    result = home.run("search", "--deep", "numbat", **capped)
    assert small.id in result.stdout and huge.path.name in result.stderr
