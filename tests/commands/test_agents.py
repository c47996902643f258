"""Which agents each command lists."""

import subprocess
import sys

import pytest

from support import expected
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
