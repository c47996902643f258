"""Which agents each command lists."""

import subprocess
import sys

import pytest

from ccr.model import Request
from ccr.sources.builder import Builder
from support import expected
from support.changes import needs_private_trash
from support.rollouts import Rollout
from support.transcripts import session


@pytest.mark.parametrize(
    ("setting", "agents"),
    [("", {"claude"}), ('"all"', {"claude", "codex", "pi"}), ('["pi", "codex"]', {"codex", "pi"})],
)
def test_the_config_file_chooses_what_ccr_lists(home, setting, agents):
    session(home, "pears")
    Rollout(home).turn("plums").write()
    expected.lay_out(home, "pi")
    (home.folder(".config/ccr") / "config.toml").write_text(setting and f"agents = {setting}")
    assert {row["agent"] for row in home.json("list")} == agents
    assert {row["agent"] for row in home.json("list", program="ccc")} == {"claude", "codex", "pi"}


def test_an_unknown_agent_in_the_config_file_is_named(home):
    (home.folder(".config/ccr") / "config.toml").write_text('agents = ["vim"]')
    assert '"vim"' in home.run("list", status=1).stderr


def test_ccr_says_when_only_ccc_has_the_answer(home):
    Rollout(home).turn("plums").write()
    assert "ccc has 1 session" in home.run("list", status=None).stderr
    session(home, "pears")
    assert "ccc search finds 1 session" in home.run("search", "plums", status=1).stderr
    assert "ccc" not in home.run("search", "xylophone", status=1).stderr


def test_ids_that_start_alike_are_listed_long_enough_to_tell_apart(home, terminal):
    ids = expected.lay_out(home, "goose")
    screen = terminal("sh", "-c", "ccc list --all; echo end; cat", columns=140).wait_for("^end")
    assert all(f"{id} " in screen for id in ids)


def test_an_agent_that_has_never_run_loads_no_store(home):
    code = "import sys; from ccr.catalog.catalog import Catalog; Catalog().refresh(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], env=home.env, capture_output=True, text=True).stdout.split()
    assert [name for name in loaded if name.endswith(".store")] == ["ccr.sources.store", "ccr.sources.claude.store"]


@pytest.mark.parametrize("agent", ["gemini", "copilot", "pi", "kimi"])
def test_a_session_in_a_newer_format_is_named_and_never_pruned_as_empty(home, agent):
    expected.lay_out(home, agent)
    for path in home.path.rglob("*.jsonl"):
        first, *rest = path.read_text().splitlines()
        path.write_text("\n".join([first, *(f'{{"type":"v9.entry","body":{line}}}' for line in rest), ""]))
    assert home.run("prune", "--empty", "--dry-run", program="ccc", status=None).stdout == ""
    assert ".jsonl" in home.run("doctor", status=None).stdout


@needs_private_trash
@pytest.mark.parametrize(
    ("agent", "pattern"), [("gemini", "tmp/*/chats/session-*.jsonl"), ("pi", "sessions/*/*.jsonl")]
)
def test_a_trash_leaves_another_projects_session_with_the_same_id(home, agent, pattern):
    expected.lay_out(home, agent)
    first = min(home.path.rglob(pattern))
    (id,) = (row["id"] for row in home.sessions(program="ccc").values() if row["path"] == str(first))
    other = next(path.parent for path in home.path.rglob(pattern) if path.parent != first.parent) / first.name
    other.write_text(first.read_text().replace("2027-", "2026-"))
    home.run("rm", "-y", id, program="ccc")
    assert first.exists() != other.exists()


def test_another_accounts_session_does_not_inherit_a_variable_that_moves_the_store(home):
    id = next(iter(expected.lay_out(home, "goose")))
    work = home.folder("work")
    (home.path / ".local/share/goose").rename(work / "goose")
    assert f"give {work}" in home.run(
        "accounts", "add", "work", work / "goose", "--agent=goose", status=2
    ).stderr.replace("~", str(home.path))
    home.run("accounts", "add", "work", work, "--agent=goose")
    home.stand_in("goose")
    home.run("resume", id, "--in", work, env={"GOOSE_PATH_ROOT": str(home.folder("own"))})
    (call,) = home.calls()
    assert (call["env"]["XDG_DATA_HOME"], call["env"].get("GOOSE_PATH_ROOT")) == (str(work), None)


def test_sums_are_not_priced_as_one_huge_request():
    (out := Builder()).usage_in_all("sums", Request(1, "model", 1_000_003, 7, 0, 0))
    requests = out.tally.requests.values()
    assert max(one.input for one in requests) <= 100_000
    assert (sum(one.input for one in requests), sum(one.output for one in requests)) == (1_000_003, 7)
