import shlex
import signal

import psutil
import pytest

from support.home import BIN, snapshot
from support.tmux import wait_until
from support.transcripts import session

NEWEST = "Let customers pause a subscription"


def open_demo(terminal, program="ccr", **options):
    line = f'{shlex.quote(str(BIN / program))} demo; echo "ended with $? in $PWD"; read -r line'
    window = terminal("/bin/sh", "-c", line, **options)
    window.wait_for(NEWEST, "http://localhost")
    return window


def processes_of(window):
    return psutil.Process(int(window.tmux("display", "-p", "#{pane_pid}"))).children(recursive=True)


def have_ended(processes):
    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))


def test_it_has_every_kind_of_row(home):
    shown = home.json("demo", "list", program="ccc")
    every = home.json("demo", "list", "--all", "--expired", program="ccc")

    assert shown[0]["title"] == NEWEST
    assert {row["agent"] for row in shown} == {"claude", "codex", "copilot", "pi"}
    assert [row["title"] for row in shown if not row["cwd_exists"]] == ["Move DNS into Terraform"]
    assert [row["title"] for row in shown if row["live"]] == ["Trace the slow invoice query"]
    assert all(row["cost_usd"] for row in shown)
    left_out = [row for row in every if row["title"] not in {one["title"] for one in shown}]
    assert sorted(row["origin"] for row in left_out) == ["cli", "cli", "cli", "expired", "expired"]


@pytest.mark.parametrize(("file", "command"), [("daily.ts", "copilot --resume="), ("src/table.rs", "pi --session ")])
def test_the_other_agents_sessions_are_searched_and_resumed(home, file, command):
    (row,) = home.json("demo", "search", f"file:{file}", f"agent:{command.split()[0]}", program="ccc")
    assert row["prompts"] == 2
    assert command in home.run("demo", "resume", row["title"], program="ccc").stderr


def test_it_reads_and_changes_nothing_of_the_users_wherever_that_is_kept(home):
    session(home, "My own secret work")
    elsewhere = home.folder("elsewhere")
    env = {"CLAUDE_CONFIG_DIR": str(home.claude), "CCR_PROJECTS_DIR": str(home.projects)}
    env |= dict.fromkeys(("CODEX_HOME", "CCR_CACHE", "XDG_CACHE_HOME", "XDG_DATA_HOME"), str(elsewhere))
    env |= dict.fromkeys(("COPILOT_HOME", "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"), str(elsewhere))
    before = snapshot(home.path)

    listed = home.run("demo", "list", program="ccc", env=env).stdout
    home.run("demo", "rm", "-y", NEWEST, env=env)
    home.run("demo", "keep", env=env)
    renamed = home.run("demo", "rename", "Serve product photos as AVIF", "Photos", program="ccc", env=env)

    assert NEWEST in listed and "AVIF" in listed and "secret" not in listed
    assert "Photos" in renamed.stdout + renamed.stderr
    assert snapshot(home.path) == before
    assert not [*elsewhere.iterdir(), *home.tmp.iterdir()]


def test_choosing_a_session_says_what_would_have_run(home, terminal):
    window = open_demo(terminal)
    started = processes_of(window)
    window.press("C-f")

    window.wait_for("~/src/bakery", r"claude --resume [-0-9a-f]{36} --fork-session", f"ended with 0 in {home.path}$")
    assert home.calls() == []
    assert not list(home.tmp.iterdir())
    assert have_ended(started)


def test_it_leaves_the_shell_function_nothing_to_act_on(home):
    reply = home.path / "reply"
    result = home.run("--reply", reply, "demo", "resume", "--cd", program="ccr-backend")

    assert "you would now be in ~/src/bakery" in result.stderr
    assert not reply.exists()


def test_trash_and_undo_work(home, terminal):
    window = open_demo(terminal, "ccc")
    window.press("C-d")
    window.wait_for(r"\[y/n\]")
    window.enter("y")
    window.wait_for("slow invoice query", absent=[f"│.*{NEWEST}"])
    window.press("C-z")
    window.wait_for(f"│.*{NEWEST}")


def test_it_finds_the_fzf_that_setup_fetched(home, terminal):
    (home.bin / "fzf").rename(home.folder(".local/share/ccr/bin") / "fzf")
    open_demo(terminal)


@pytest.mark.parametrize("ending", ["hang-up", signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_however_it_ends(home, terminal, ending):
    window = open_demo(terminal)
    started = processes_of(window)
    assert list(home.tmp.iterdir())

    if ending != "hang-up":
        started[0].send_signal(ending)
        wait_until(lambda: have_ended(started[:1]))
    if ending != signal.SIGTERM:
        window.close()

    wait_until(lambda: have_ended(started))
    assert not list(home.tmp.iterdir())


def test_it_speaks_the_chosen_language(home):
    assert "這是示範" in home.run("demo", "--lang", "zh", "resume").stderr


def test_commands_that_reach_outside_are_refused(home):
    assert "ccr setup" in home.run("demo", "setup", status=2).stderr


def test_enter_on_marked_rows_opens_no_window(home, terminal):
    window = open_demo(terminal)
    window.press("C-o")
    # The prompt changes before the rows do, and their arrival clears the marks.
    window.wait_for(r"\[title.*\n.*Add allergen")
    window.press("Tab", "Tab")
    window.wait_for(r"\(2\)")
    window.press("Enter")
    window.wait_for("this is the demo, so no window was opened", "ended with")
    assert len(window.tmux("list-windows").splitlines()) == 1 and not home.calls()


@pytest.mark.parametrize(
    ("target", "agent", "title"),
    [
        ("src/menu/filters.ts:2", "claude", "Add allergen filters to the menu"),
        ("next.config.js:2", "codex", "Serve product photos as AVIF"),
        ("src/orders/daily.ts:7", "copilot", "Print the morning baking list"),
        ("../tidewatch/src/table.rs:2", "pi", "Show the moon's phase beside each day"),
        ("7c41e9a", "claude", NEWEST),
    ],
)
def test_its_projects_hold_what_its_sessions_wrote(home, target, agent, title):
    assert [(row["agent"], row["title"]) for row in home.json("demo", "blame", target)] == [(agent, title)]


def test_its_recap_has_commits(home):
    assert f"7c41e9a {NEWEST}" in home.run("demo", "recap", "2d").stdout
