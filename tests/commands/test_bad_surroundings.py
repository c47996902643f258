"""What is wrong with the disk or a query is said, and costs no more than it must."""

import os
import subprocess
import time

import psutil
import pytest

from support.changes import without_privileges
from support.home import BIN
from support.rollouts import Rollout
from support.tmux import wait_until
from support.transcripts import Transcript, session


@pytest.mark.parametrize("command", [["list"], ["search", "pears"], ["stats"]])
def test_an_unreadable_project_folder_is_named(home, command):
    session(home, "pears")
    locked = session(home, "pears too", cwd=home.folder("locked")).path.parent
    locked.chmod(0)
    said = home.run(*command, preexec_fn=without_privileges).stderr
    locked.chmod(0o700)
    assert locked.name in said and "Permission denied" in said


@pytest.mark.parametrize("command", ["list", "search pears", "stats", "resume ID", "view ID", "rm -y ID"])
def test_a_project_folder_whose_name_is_not_utf_8(home, command):
    one = Transcript(home).turn("pears")
    one.path = home.projects / os.fsdecode(b"caf\xe9") / one.path.name
    try:
        one.write()
    except OSError:
        pytest.skip("this file system takes only UTF-8")
    assert home.run(*command.replace("ID", one.id).split())


def test_a_regular_expression_that_would_never_end_is_stopped(home):
    session(home, "why? " + "many words and no question mark " * 20 + "!")
    result = home.run("search", "--regex", r"(\w+\s?)+\?$", status=None)
    assert result.returncode in (1, 2) and result.stderr


def test_workers_end_with_ccr(home):
    for number in range(40):
        Transcript(home).turn(f"turn {number}").tool("Bash", "filler " * 200_000).write()
    ccr = psutil.Popen([BIN / "ccr", "list"], env=home.env, stdout=subprocess.DEVNULL)
    deadline = time.monotonic() + 30
    while not (workers := ccr.children(recursive=True)) and ccr.poll() is None and time.monotonic() < deadline:
        pass
    if not workers:
        pytest.skip("with one core there are no workers")
    ccr.kill()
    ccr.wait()
    wait_until(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in workers))


def test_an_option_before_the_command_does_not_open_the_picker(home):
    session(home, "small", age=10)
    Transcript(home).turn("large").turn("more").write()
    assert [row["title"] for row in home.json("--sort=messages", "list")] == ["large", "small"]


def test_an_ascii_locale_still_finds_a_folder_with_accents(home):
    one = session(home, "pears", cwd=home.folder("café"))
    home.run("resume", one.id, env={"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert len(home.calls()) == 1


def test_a_prefix_is_ambiguous_though_the_index_knows_only_one_of_its_sessions(home):
    session(home, "one", id="abcdef12-0000-4000-8000-000000000001")
    home.run("list")
    session(home, "two", id="abcdef12-0000-4000-8000-000000000002")
    assert "2 sessions" in home.run("resume", "abcdef12", status=1).stderr


def test_a_title_names_only_a_session_that_is_listed(home):
    thread = Rollout(home).turn("sort the crates").write()
    home.run("rm", "-y", "sort the crates", status=1)
    assert thread.path.exists()


def test_a_usage_error_is_in_the_language_asked_for(home):
    assert not home.run("-l", "zh", "list", "--bogus", status=2).stderr.splitlines()[0].isascii()
