"""Several config folders in one list, each used for its own sessions."""

import shutil

import pytest

from ccr.errors import CcrError
from ccr.manage import trash
from support.changes import bundles, mark_running, needs_private_trash, refreshed
from support.home import FIXTURES, snapshot
from support.rollouts import Rollout
from support.transcripts import session


@pytest.fixture
def work(home):
    """A session in a second account."""
    one = session(home, "file the invoices")
    home.claude.rename(home.path / ".claude-work")
    home.run("accounts", "add", "work", home.path / ".claude-work")
    return one


def accounts(home, **settings):
    return {row["title"]: row["account"] for row in home.json("list", **settings)}


def test_every_account_is_listed_and_priced_wherever_the_variable_points(home, work):
    session(home, "plan the holiday")
    for env in ({}, {"CLAUDE_CONFIG_DIR": f"{home.path}/.claude-work/"}):
        assert accounts(home, env=env) == {"file the invoices": "work", "plan the holiday": None}
    assert all(row["cost_usd"] for row in home.json("list"))
    assert [(row["account"], row["sessions"]) for row in home.json("accounts")] == [(None, 1), ("work", 1)]
    home.run("accounts", "remove", "work")
    assert accounts(home) == {"plan the holiday": None}


def test_each_session_is_launched_in_its_own_account(home, work):
    own, folder = session(home, "plan the holiday"), str(home.path / ".claude-work")
    home.run("resume", work.id)
    home.run("resume", own.id, env={"CLAUDE_CONFIG_DIR": folder})
    assert [call["env"].get("CLAUDE_CONFIG_DIR") for call in home.calls()] == [folder, None]
    assert f"&& CLAUDE_CONFIG_DIR={folder} claude" in home.run("resume", work.id, "--print").stdout


def test_a_printed_command_carries_an_account_that_only_the_variable_names(home):
    session(home, "file the invoices")
    folder = str(home.claude.rename(home.path / ".claude-work"))
    assert f"CLAUDE_CONFIG_DIR={folder} " in home.run("--last", "--print", env={"CLAUDE_CONFIG_DIR": folder}).stdout


def test_a_codex_account(home):
    thread = Rollout(home).turn("sort the crates").write()
    folder = str(home.codex.rename(home.path / "other"))
    home.run("accounts", "add", "other", folder, "--agent", "codex")
    home.run("resume", thread.id)
    assert home.calls()[0]["env"]["CODEX_HOME"] == folder


@needs_private_trash
def test_the_same_id_twice_is_two_rows_and_each_changes_alone(home, work):
    shutil.copytree(home.path / ".claude-work", home.claude)
    before = snapshot(home.claude)
    assert len(home.json("list")) == 2
    assert f"work:{work.id[:8]}" in home.run("rm", "-y", work.id, status=1).stderr
    with refreshed() as catalog, pytest.raises(CcrError, match="twins"):  # as when both are marked in the picker
        trash.hold(catalog.index, catalog.sessions)
    home.run("rename", f"work:{work.id}", "Renamed")
    assert accounts(home) == {"Renamed": "work", "file the invoices": None}
    home.run("rm", "-y", f"work:{work.id}")
    assert accounts(home) == {"file the invoices": None} and bundles(home)
    home.run("restore")
    assert accounts(home) == {"Renamed": "work", "file the invoices": None}
    assert snapshot(home.claude) == before


@needs_private_trash
def test_one_restore_brings_back_both_accounts_copies_and_no_earlier_deletion(home, work):
    shutil.copytree(home.path / ".claude-work", home.claude)
    home.run("rm", "-y", session(home, "earlier").id)
    home.run("rm", "-y", f"work:{work.id}", f"default:{work.id}")
    home.run("restore")
    assert [row["id"] for row in home.json("list")] == [work.id, work.id]


@needs_private_trash
@pytest.mark.parametrize("taken", [".claude", ".claude-work"])
def test_one_accounts_copy_is_restored_though_the_others_id_is_in_use_again(home, work, taken):
    shutil.copytree(home.path / ".claude-work", home.claude)
    (path,) = (home.path / taken).rglob("*.jsonl")
    content = path.read_bytes()
    home.run("rm", "-y", f"work:{work.id}", f"default:{work.id}")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content * 2)
    home.run("restore", status=1)
    assert len(home.json("list")) == 2


def test_doctor_suggests_a_folder_that_looks_like_an_account(home, work):
    assert "accounts add" not in home.run("doctor", status=None).stdout
    home.run("accounts", "remove", "work")
    assert "accounts add work ~/.claude-work" in home.run("doctor", status=None).stdout


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_version_1_file_opens_and_keeps_its_comments(home, saved):
    session(home, "file the invoices")
    home.claude.rename(home.path / ".claude-work")
    config = home.folder(".config/ccr") / "config.toml"
    config.write_bytes(saved((FIXTURES / "config/v1.toml").read_text()))
    assert accounts(home) == {"file the invoices": "work"}
    home.run("accounts", "add", "club", home.folder("club"))
    assert "# The day job." in config.read_text() and "[accounts.club]" in config.read_text()


@pytest.mark.parametrize("content", ["accounts = 3", "[accounts", "version = 99", '[accounts."a:b"]'])
def test_a_bad_file_is_named_and_left_alone(home, content):
    config = home.folder(".config/ccr") / "config.toml"
    config.write_text(content)
    for command in (["list"], ["accounts", "add", "club", home.folder("club")]):
        assert "config.toml" in home.run(*command, status=1).stderr
    assert config.read_text() == content


@pytest.mark.parametrize("content", ["[accounts", "version = 99", 'agents = ["nobody"]'])
def test_doctor_reports_a_bad_file_and_checks_the_rest(home, content):
    session(home, "file the invoices")
    (home.folder(".config/ccr") / "config.toml").write_text(content)
    report = home.run("doctor", status=1).stdout
    assert "config.toml" in report and "Claude Code: 1 session" in report


def test_accounts_that_link_to_one_folder_list_it_once_for_the_one_in_use(home):
    one, folder = session(home, "shared"), home.folder(".claude-work")
    (folder / "projects").symlink_to(home.projects)
    home.run("accounts", "add", "work", folder)
    assert accounts(home) == {"shared": None}
    assert f"={folder} " in home.run("--last", "--print", env={"CLAUDE_CONFIG_DIR": str(folder)}).stdout
    mark_running(home, one.id).parent.rename(folder / "sessions")
    assert "running" in home.run("rm", "-y", one.id, status=1).stderr


def test_a_copied_session_is_paid_for_once_among_the_accounts_in_use(home, work):
    def costs(**settings):
        return {row["account"]: row["cost_usd"] for row in home.json("list", **settings)}

    cost, folder = costs()["work"], home.path / ".claude-work"
    shutil.copytree(folder, home.claude)
    assert costs() == costs(env={"CLAUDE_CONFIG_DIR": str(folder)}) == {None: cost, "work": 0}
    assert [row["cost_usd"] for row in home.json("stats")["rows"]] == [pytest.approx(cost)]
    home.run("accounts", "remove", "work")
    assert costs(env={"CLAUDE_CONFIG_DIR": str(folder)}) == costs() == {None: cost}
    home.run("accounts", "add", "work", folder)
    assert costs() == {None: cost, "work": 0}
    shutil.rmtree(home.claude)
    assert costs() == {"work": cost}


@needs_private_trash
def test_a_copied_account_is_pruned_by_itself(home, work):
    assert [row["key"] for row in home.json("stats", "--by=session")["rows"]] == [f"work:{work.id}"]
    shutil.copytree(home.path / ".claude-work", home.claude)
    assert f"default:{work.id}" in home.run("view", work.id, status=1).stderr
    home.run("prune", "--older-than=1min", "-y")
    assert home.json("list") == [] and len(bundles(home)) == 2
