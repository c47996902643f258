"""Which sessions `reopen` offers."""

import os
import subprocess
import time

import psutil
import pytest

from support.rollouts import Rollout
from support.shells import crashed_claude, running_claude
from support.transcripts import session

DAY = 86400


def offered(home):
    return [one["first_prompt"] for one in home.json("reopen")]


def says(home, program, line):
    (home.bin / program).write_text(f"#!/bin/sh\necho '{line}'\n" if line else "#!/bin/sh\nexit 1\n")
    (home.bin / program).chmod(0o755)


def written_at(home, prompt, moment, idle=3600):
    one = session(home, prompt, age=time.time() - moment + idle)
    os.utime(one.path, (moment, moment))
    return one


@pytest.fixture(autouse=True)
def no_record_of_shutdowns(home):
    says(home, "journalctl", "")
    says(home, "last", "")


def test_those_whose_process_is_gone(home):
    session(home, "Closed in good order", age=5)
    crashed_claude(home, session(home, "Killed", age=10).id)
    crashed_claude(home, session(home, "In the background", age=10).id, kind="bg")
    crashed_claude(home, session(home, "In an editor", age=10).id, entrypoint="claude-vscode")
    crashed_claude(home, session(home, "In a container", age=10).id, pidDomain="elsewhere")
    crashed_claude(home, "00000000-0000-4000-8000-000000000000")
    (home.claude / "sessions/broken.json").write_text("{")
    again = session(home, "Open again", age=10)
    crashed_claude(home, again.id)
    with running_claude(home, again.id):
        assert offered(home) == ["Killed"]
    assert "Killed" in home.run("reopen", "--dry-run").stdout
    assert "add -y" in home.run("reopen", status=1).stderr
    assert not home.calls()


def test_not_one_that_was_closed_since_nor_then_an_earlier_crash(home):
    crashed_claude(home, session(home, "Last month", age=30 * DAY).id, age=30 * DAY)
    recent = session(home, "Today", age=10)
    crashed_claude(home, recent.id, age=60)
    assert offered(home) == ["Today"]
    recent.turn("Went on for long, and then the crash").write()
    assert offered(home) == ["Today"]
    recent.note("cost-state", totalCostUSD=1).note("custom-title", customTitle="Renamed").write()
    assert offered(home) == []
    assert "No session is waiting" in home.run("reopen", "-y").stderr


def test_a_codex_thread_whose_lock_nobody_holds(home):
    thread = Rollout(home).turn("From Codex").write()
    assert offered(home) == []
    (home.folder(".codex/thread-writer-locks") / f"{thread.id}.lock").touch()
    assert offered(home) == ["From Codex"]


@pytest.mark.parametrize("record", ["journal", "linux", "mac", None])
def test_those_that_ended_in_an_orderly_shutdown(home, record):
    shutdown = psutil.boot_time() - (8 * 3600 if record else 30)
    stamp = time.strftime("%a %b %e %H:%M", time.gmtime(shutdown))
    if record == "journal":
        says(home, "journalctl", f"{shutdown:.6f} box systemd-journald[312]: Journal stopped")
    elif record:
        linux = f"shutdown system down  6.1.0-18-amd64   {stamp} - 09:00  (08:00)"
        says(home, "last", linux if record == "linux" else f"shutdown time{' ' * 30}{stamp}")
    written_at(home, "Closed earlier", shutdown - 1800)
    ended = written_at(home, "Ended by the shutdown", shutdown - 5, idle=20 * DAY)
    session(home, "Begun since", age=0)
    assert offered(home) == ["Ended by the shutdown"]
    ended.note("cost-state").write()
    assert offered(home) == []


def test_without_any_terminal_tmux_is_started(home):
    home.with_login_profiles()
    crashed_claude(home, (known := session(home, "Killed", age=10)).id)
    # A socket's path must be short, which pytest's folders are not.
    folder = subprocess.check_output(["mktemp", "-d", "/tmp/ccr-XXXXXX"], text=True).strip()
    socket = f"{folder}/tmux-{os.getuid()}/default"
    try:
        said = home.run("reopen", "-y", env={"TMUX_TMPDIR": folder, "SHELL": "/bin/sh", "SSH_CONNECTION": "a"}).stderr
    finally:
        subprocess.run(["tmux", "-S", socket, "kill-server"], check=False)
        subprocess.run(["rm", "-r", folder], check=True)
    assert "Killed: opened in tmux (0)" in said and "tmux attach -t 0" in said
    assert [(call["args"], call["cwd"]) for call in home.calls()] == [(["--resume", known.id], known.cwd)]


def test_an_unknown_terminal_is_refused(home):
    known = session(home, "Hello")
    said = home.with_login_profiles().run("reopen", known.id, "--terminal", "teletype", status=1).stderr
    assert "no terminal teletype" in said and not home.calls()
