"""From keys pressed to the folder and arguments that the agent received, in every shell."""

import os
import re
import subprocess

import psutil
import pytest

from support.changes import needs_private_trash
from support.home import snapshot
from support.shells import PICKER, PROMPT, running_claude
from support.tmux import wait_until
from support.transcripts import session

AWKWARD = '-it\'s a "folder" $(touch pwned) `id` \\ ;#! 🚀\nsecond line\n'


def test_enter_resumes_in_the_folder_and_the_shell_stays_there(shell, store):
    shell.start(env={"STAND_IN_STATUS": "7"}).open()
    shell.wait_for_rows("Pause a subscription", "Trace the slow invoice", "Arrange the onboarding")
    shell.press("Down")
    shell.wait_for("❯.*Trace", store.ledger.id)
    shell.press("Enter")
    call = shell.call()
    assert (call["cwd"], call["args"], call["tty"]) == (store.ledger.cwd, ["--resume", store.ledger.id], True)
    assert shell.state() == (store.ledger.cwd, 7)
    assert not re.search(r"\[\d+\]|Terminated|Done", shell.terminal.screen())


def test_launch_keys(shell, store):
    shell.start()
    resume = ["--resume", store.bakery.id]
    expected = {"C-f": [*resume, "--fork-session"], "M-n": []}
    for number, (key, arguments) in enumerate(expected.items(), 1):
        shell.open("cd; ccr")
        shell.press(key)
        call = shell.call(number)
        assert (call["cwd"], call["args"]) == (store.bakery.cwd, arguments)
    shell.open("cd; ccr invoice")
    shell.press("M-c")
    assert shell.state() == (store.ledger.cwd, 0)
    assert len(shell.home.calls()) == 2


def test_escape_clears_then_cancels_silently(shell, store):
    shell.start().open()
    shell.type("invoice")
    shell.wait_for_rows("Trace")
    shell.press("Escape")
    shell.wait_for_rows("Pause", "Trace", "Arrange")
    shell.press("Escape")
    assert shell.wait_for_prompt().split() == [PROMPT, "ccr", PROMPT]
    assert shell.state() == (str(shell.home.path), 0)
    assert not list(shell.home.tmp.glob("ccr*"))


def test_keys_typed_ahead_act_on_fresh_rows(shell, store, home):
    shell.start()
    shell.type("ccr\r\r")
    assert shell.call(1)["args"] == ["--resume", store.bakery.id]
    newer = session(home, "Not in the saved rows", cwd=home.folder("new"), age=50)
    shell.type("ccr\r\r")
    assert shell.call(2)["args"] == ["--resume", newer.id]
    newest = session(home, "Feed the quokka", cwd=home.folder("zoo"), age=5000)
    shell.type("ccr\rquokka\r")
    assert shell.call(3)["args"] == ["--resume", newest.id]
    shell.type("ccr\r/zebra\r")
    assert shell.call(4)["args"] == ["--resume", store.ledger.id]


def test_an_awkward_folder_is_entered_and_printed_as_text(shell, home):
    chosen = session(home, "-rf $(touch pwned) \x1b[31m", cwd=home.folder(AWKWARD))
    shell.start().open()
    shell.press("Enter")
    assert shell.call()["cwd"] == chosen.cwd
    assert shell.state()[0] == chosen.cwd
    shell.open("cd; ccr > ~/line")
    shell.press("C-y")
    shell.wait_for_prompt()
    subprocess.run([shell.path, home.path / "line"], env=home.env, cwd=home.path, check=True)
    assert [(call["cwd"], call["args"]) for call in home.calls()[1:]] == [(chosen.cwd, ["--resume", chosen.id])]
    assert not list(home.path.rglob("pwned"))


def test_an_unusual_rc_file(shell, store):
    before = shell.pick(
        bash="IFS=$'\\n\\t'; set -u -o noclobber; "
        "alias cd='echo no' cat='echo no' rm='echo no' ccr='ccr --all' read='echo no'",
        zsh="IFS=$'\\n\\t'; setopt nounset noclobber ksharrays shwordsplit; "
        "alias cd='echo no' cat='echo no' rm='echo no' ccr='ccr --all' read='echo no'",
        fish="function cd; echo no; end; function cat; echo no; end; function rm; echo no; end",
    )
    after = shell.pick(fish="alias claude 'claude --aliased'", other="alias claude='claude --aliased'")
    options = "--select-1 --tac --exact --tmux --height=3 --bind=enter:abort --color=pointer:#ff0055"
    shell.start(before, after, env={"FZF_DEFAULT_OPTS": options, "FZF_DEFAULT_COMMAND": "echo no"})
    assert shell.terminal.screen().split() == [PROMPT]
    for number in (1, 2):
        shell.open(shell.pick(fish="ccr", other="\\ccr") if number == 2 else "ccr")
        shell.wait_for_rows("Pause", "Trace", "Arrange")
        assert "255;0;85" in shell.terminal.screen(colours=True)
        shell.type("trce invc")
        shell.wait_for_rows("Trace")
        shell.press("Enter")
        call = shell.call(number)
        assert (call["cwd"], call["args"]) == (store.ledger.cwd, ["--aliased", "--resume", store.ledger.id])


def test_nothing_of_ours_reaches_the_agents_environment(shell, store):
    shell.start().terminal.enter("claude")
    plain = shell.call(1)["env"]
    for number in (2, 3):
        shell.open()
        shell.press("Enter")
        assert shell.call(number)["env"].keys() - plain.keys() <= {"OLDPWD"}


def test_an_unusable_temporary_folder_is_passed_over(shell, store):
    shell.start(env={"TMPDIR": "/nonexistent"}).open("ccr", "3/3")
    shell.press("Enter")
    assert shell.call()["cwd"] == store.bakery.cwd


def test_commands_and_agent_arguments_pass_through_the_function(shell, store):
    shell.start(shell.pick(fish="", other="IFS=$'\\n\\t'")).terminal.enter("ccr -n 3 --yolo -- --model 'a b' ''")
    call = shell.call()
    assert call["args"] == ["--resume", store.notes.id, "--dangerously-skip-permissions", "--model", "a b", ""]
    shell.terminal.enter("ccr list | head -n 1 | cut -f 5")
    shell.wait_for("^Pause a subscription$")
    shell.terminal.enter("ccr resume nonesuch")
    shell.wait_for("no session matches")
    assert shell.state() == (store.notes.cwd, 1)


def test_a_folder_that_is_gone_is_asked_about(shell, home):
    repository = home.folder("repo")
    chosen = session(home, "In a worktree", cwd=repository / ".claude/worktrees/fix")
    shell.start().open("ccr", "✗")
    shell.press("Enter")
    shell.wait_for("folder is gone", r"1  ~/repo  \(its repository\)", "Where should")
    shell.press("Enter")
    assert shell.state() == (str(home.path), 0)
    shell.terminal.enter("clear; ccr --last")
    shell.wait_for("--last|\\AThis session", "Where should.*: *\\s*\\Z")
    shell.press("C-z")
    shell.terminal.enter("1")
    call = shell.call()
    assert (call["cwd"], call["args"], len(home.calls())) == (str(repository), ["--resume", chosen.id], 1)


def test_a_running_session_is_offered_as_a_fork(shell, store, home):
    with running_claude(home, store.bakery.id):
        shell.start().open("ccr", "●.*Pause")
        shell.press("Enter")
        shell.wait_for("already running", "fork")
        shell.press("Escape")
        assert shell.state()[0] == str(home.path) and home.calls() == []
        shell.open("ccr", "●.*Pause")
        shell.press("Enter")
        shell.wait_for("already running", "fork")
        shell.press("Enter")
        assert shell.call()["args"] == ["--resume", store.bakery.id, "--fork-session"]


@needs_private_trash
def test_rename_trash_several_and_undo(shell, store, home):
    shell.start().open()
    shell.press("C-e")
    shell.wait_for("Title: Pause a subscription")
    shell.terminal.enter(" 暫停")
    shell.wait_for("Renamed")
    shell.wait_for_rows("Pause a subscription 暫停", "Trace", "Arrange")
    before = snapshot(home.claude)

    shell.type("src/")
    shell.wait_for_rows("", "")
    shell.mark(2)
    shell.press("C-d")
    shell.wait_for("Pause a subscription", "Trace the slow invoice", "Move 2 sessions to the Trash")
    shell.terminal.enter("y")
    shell.wait_for("Trashed", PICKER + " src/")
    shell.wait_for_rows()
    assert not store.bakery.path.exists() and not store.ledger.path.exists()
    assert not any(b"invoice" in content for content in snapshot(home.cache).values())

    shell.press("C-z")
    shell.wait_for("Restored")
    shell.wait_for_rows("", "")
    assert snapshot(home.claude) == before


@needs_private_trash
@pytest.mark.parametrize("while_asking", [False, True])
def test_closing_the_terminal_leaves_nothing_behind(shell, store, home, while_asking):
    shell.start().open()
    shell.press("C-d")
    shell.wait_for("to the Trash")
    if not while_asking:
        shell.terminal.enter("y")
        shell.wait_for("Trashed")
    started = shell.descendants()
    assert any("fzf" in process.info["name"] for process in started)
    shell.terminal.close()

    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(is_alive, started)), lambda: [p.info for p in filter(is_alive, started)])
    assert not [name for name in os.listdir(home.tmp) if name.startswith("ccr")]
    assert store.bakery.path.exists() == while_asking
