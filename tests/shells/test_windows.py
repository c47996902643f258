"""`reopen`, Enter on marked rows, and going to the pane that a session runs in."""

import json
import os
import shutil
import sys

import pytest

from support.home import find_tool
from support.rollouts import Rollout
from support.shells import PICKER, PROMPT, crashed_claude, running_claude
from support.tmux import wait_until
from support.transcripts import session

# As Claude Code does on Ctrl-Z, it stops itself, and draws nothing until it is continued.
SUSPENDS_ITSELF_TWICE = """
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
for number in (1, 2):
    input(f"up {number}")
    os.kill(0, signal.SIGTSTP)
    signal.sigwait([signal.SIGCONT])
print("leaving")
"""


@pytest.fixture(autouse=True)
def profiles(home):
    home.with_login_profiles()


def windows(terminal):
    return terminal.tmux("list-windows", "-a", "-F", "#{window_name}").splitlines()


def watch(shell, terminal):
    """Attach a client, as a user would have."""
    client = terminal("env", "-u", "TMUX", "tmux", "-S", shell.terminal.socket, "attach")
    wait_until(lambda: shell.terminal.tmux("list-clients"))
    return client


def started(home, count):
    calls = wait_until(lambda: len(home.calls()) >= count and home.calls())
    return sorted((call["cwd"], *call["args"]) for call in calls)


def first_window(shell, *patterns):
    shell.terminal.tmux("select-window", "-t", "0:0")
    return shell.wait_for(*patterns)


def claude_in_a_pane(home, terminal, id):
    """In a window that is not the current one, and not as its first process."""
    script = "sh -c 'echo $$ > ~/pid; echo the agent is here; exec cat'; :"
    terminal.tmux("new-window", "-d", "-t", "0:7", "sh", "-c", script)
    pid = int(wait_until(lambda: (home.path / "pid").exists() and (home.path / "pid").read_text()))
    (home.folder(".claude/sessions") / f"{pid}.json").write_text(json.dumps({"pid": pid, "sessionId": id}))


@pytest.mark.parametrize("way", ["command", "key"])
def test_enter_opens_each_marked_row_in_a_window(shell, store, home, terminal, way):
    watch(shell.start(), terminal)
    shell.type("ccr\r" if way == "command" else "\x07")
    shell.wait_for_picker()
    shell.press("M-y")
    shell.mark(2)
    shell.press("Enter")
    skip = "--dangerously-skip-permissions"
    assert started(home, 2) == [(one.cwd, "--resume", one.id, skip) for one in (store.bakery, store.ledger)]
    assert windows(shell.terminal)[1:] == ["Pause a subscription", "Trace the slow invoice"]
    assert "yolo" not in first_window(shell, r"Trace the slow invoice: opened in tmux \(0\)")
    assert shell.state() == (str(home.path), 0)


def test_reopen_asks_which_and_where_before_it_opens_any(picker, store, home, terminal):
    for one in (store.bakery, store.ledger, store.notes):
        crashed_claude(home, one.id)
    shutil.rmtree(store.notes.cwd)
    watch(picker.start(), terminal)
    picker.terminal.enter("ccr reopen")
    picker.wait_for("1 .*Pause", "2 .*Trace", "3 .*Arrange", "Reopen 3 sessions")
    picker.terminal.enter("n")
    picker.wait_for_prompt()
    picker.terminal.enter("clear; ccr reopen")
    picker.wait_for("Reopen 3 sessions", absent=["] n"])
    picker.terminal.enter("1, 3")
    picker.wait_for("folder is gone", "Where should it resume")
    assert len(windows(picker.terminal)) == 1
    picker.terminal.enter("~/src")
    picker.wait_for("Move 1 session")
    picker.press("Enter")
    elsewhere = str(home.path / "src")
    assert started(home, 2) == [
        (elsewhere, "--resume", store.notes.id),
        (store.bakery.cwd, "--resume", store.bakery.id),
    ]


def test_reopen_passes_over_a_running_session_and_reports_one_that_fails(picker, store, home, terminal):
    with (home.path / ".profile").open("a") as profile:
        profile.write("case $PWD in *ledger) export STAND_IN_STATUS=3;; esac\n")
    watch(picker.start(), terminal)
    claude_in_a_pane(home, picker.terminal, store.bakery.id)
    picker.terminal.enter(f"ccr reopen {store.bakery.id} {store.ledger.id} 3 3")
    assert [call[2] for call in started(home, 2)] == [store.notes.id, store.ledger.id]
    first_window(
        picker, "Pause.*already running in tmux, in 0:7", "Trace.*status 3", "Arrange.*opened", "1 session did"
    )
    assert picker.state()[1] == 1


def test_one_answer_moves_all_of_a_folders_sessions(picker, home, terminal):
    ids = sorted(session(home, prompt, cwd=home.folder("shop")).id for prompt in ("One", "Two"))
    moved = (home.path / "shop").rename(home.path / "store")
    watch(picker.start(), terminal)
    picker.terminal.enter(f"ccr reopen {' '.join(ids)}")
    picker.wait_for("Where should it resume")
    picker.terminal.enter("~/store")
    picker.wait_for("Move 2 sessions")
    picker.terminal.enter("y")
    assert started(home, 2) == [(str(moved), "--resume", id) for id in ids]


def test_a_session_that_ended_while_the_picker_was_open_is_opened(picker, store, home, terminal):
    watch(picker.start(), terminal)
    with running_claude(home, store.bakery.id):
        picker.open("ccr", "●.*Pause")
    picker.mark(2)
    picker.press("Enter")
    assert [call[2] for call in started(home, 2)] == [store.bakery.id, store.ledger.id]


@pytest.mark.parametrize("answer", ["n", "y"])
def test_after_a_cancelled_question_nothing_is_written_or_opened_unasked(picker, store, home, terminal, answer):
    shutil.rmtree(store.ledger.cwd)
    watch(picker.start(), terminal)
    picker.open("ccr --with claude")
    picker.mark(2)
    picker.press("Enter")
    picker.wait_for("Where should it resume")
    picker.press("C-c")
    picker.wait_for("Open the others")
    picker.terminal.enter(answer)
    if answer == "y":
        assert started(home, 1)[0][0] == store.bakery.cwd
        first_window(picker, "opened in tmux")
    picker.wait_for_prompt()
    opened = answer == "y"
    assert (len(home.calls()), len(home.sessions())) == (opened, 3 + opened)


def reopen_in(server, home, id, **variables):
    return home.run("reopen", id, env={"TMUX": f"{server.socket},0,0", "SHELL": "/bin/sh", **variables})


@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "sh"])
def test_ctrl_z_does_not_strand_the_agent(store, home, terminal, name):
    (home.path / ".zshrc").touch()
    (home.bin / "claude").write_text(f"#!{sys.executable}\n{SUSPENDS_ITSELF_TWICE}")
    reopen_in(server := terminal("/bin/sh"), home, store.bakery.id, SHELL=find_tool(name))
    for number in (1, 2):
        server.wait_for(f"up {number}")
        server.press("Enter")
    server.wait_for("leaving")
    server.enter("echo at a prompt in $PWD")
    server.wait_for(f"at a prompt in {store.bakery.cwd}")


def test_the_agent_looks_for_its_files_where_ccr_does_and_not_where_tmux_would(home, terminal):
    thread = Rollout(home).turn("Hello").write()
    server = terminal("/bin/sh", env={"CODEX_HOME": str(home.path / "another account")})
    reopen_in(server, home, thread.id, CODEX_SQLITE_HOME=(databases := str(home.folder("databases"))))
    (call,) = home.calls()
    assert (call["env"].get("CODEX_HOME"), call["env"].get("CODEX_SQLITE_HOME")) == (None, databases)


def test_a_permission_that_is_denied_after_a_while_is_reported(store, home):
    home.folder("Applications/Terminal.app")
    (home.bin / "osascript").write_text("#!/bin/sh\nsleep 2\necho Not authorized to send Apple events >&2\nexit 1\n")
    said = home.run("reopen", store.bakery.id, "--terminal", "terminal", status=1).stderr
    assert "Terminal did not start: Not authorized" in said
    assert not list((home.data / "windows").iterdir())


def test_outside_tmux_reopen_attaches_to_it(picker, store, home, terminal):
    server = terminal("/bin/sh")
    home.folder(f"tmp/tmux-{os.getuid()}").chmod(0o700)
    (home.tmp / f"tmux-{os.getuid()}/default").symlink_to(server.socket)
    picker.start(after="unset TMUX TMUX_PANE; export SSH_CONNECTION=a TMUX_TMPDIR=~/tmp")
    picker.terminal.enter(f"ccr reopen {store.bakery.id}")
    picker.wait_for("claude ran")
    assert windows(server)[1:] == ["Pause a subscription"]


def test_enter_on_a_session_in_tmux_goes_to_its_pane(shell, store, home, terminal):
    client = watch(shell.start(), terminal)
    claude_in_a_pane(home, shell.terminal, store.bakery.id)
    shell.open("ccr", "●.*Pause")
    shell.press("Enter")
    shell.wait_for("running in tmux, in 0:7", "Go there", absent=[PICKER])
    shell.press("Enter")
    client.wait_for("the agent is here")
    first_window(shell, PROMPT)
    assert shell.state() == (str(home.path), 0) and not home.calls()


def test_from_another_terminal_it_attaches_to_the_pane_or_forks(shell, store, home, terminal):
    claude_in_a_pane(home, server := terminal("/bin/sh"), store.bakery.id)
    shell.start().terminal.enter("ccr --last")
    shell.wait_for("Go there")
    shell.press("Enter")
    shell.wait_for("the agent is here")
    server.tmux("detach-client", "-s", "0")
    assert shell.state() == (str(home.path), 0)
    shell.terminal.enter("clear; ccr --last")
    shell.wait_for("Go there", absent=["detached"])
    shell.terminal.enter("f")
    assert shell.call()["args"] == ["--resume", store.bakery.id, "--fork-session"]


def test_a_program_that_only_inherited_a_panes_variables_is_not_in_it(picker, store, home, monkeypatch):
    monkeypatch.setenv("TMUX", f"{picker.start().terminal.socket},0,0")
    monkeypatch.setenv("TMUX_PANE", "%0")
    with running_claude(home, store.bakery.id):
        picker.terminal.enter("ccr --last")
        picker.wait_for("running elsewhere", "Open a fork")
