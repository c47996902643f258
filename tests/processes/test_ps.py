"""Real listeners and watchers on loopback. Only processes that a test started are signalled."""

import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from unittest.mock import Mock

import psutil
import pytest
from msgspec.structs import replace

from ccr.errors import CcrError
from ccr.processes import scan, stop
from ccr.processes.scan import ProcessSampler, _resolver
from ccr.processes.table import is_alive
from support.changes import run_with_fault
from support.tmux import wait_until
from support.transcripts import session

# Does what its arguments say, starts the command after `--`, reports its pid and port, and waits.
PROGRAM = """
import os, signal, socket, subprocess, sys, time
words = sys.argv[1:]
own, child = (words[: words.index("--")], words[words.index("--") + 1 :]) if "--" in words else (words, None)
port = 0
if "listen" in own:
    server = socket.create_server(("127.0.0.1", 0))
    port = server.getsockname()[1]
if "stubborn" in own:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.write(1, b"%d %d\\n" % (os.getpid(), port))
if child:
    subprocess.Popen(child, start_new_session="detach" in own)
while "spin" in own:
    pass
time.sleep(120)
"""


@pytest.fixture
def project(home):
    folder = home.folder("bakery")
    session(home, "Start the server", cwd=folder)
    return folder


@pytest.fixture
def program(home):
    def command(name, *words):
        path = home.folder("programs") / name
        path.write_text(PROGRAM)
        return [sys.executable, "-S", str(path), *words]

    return command


@pytest.fixture
def start(project):
    """Runs a command, and returns the (pid, port) of each of the programs in it."""
    started, handles = [], []

    def run(command, programs=1, cwd=project):
        started.append(subprocess.Popen(command, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        reports = [tuple(map(int, started[-1].stdout.readline().split())) for _ in range(programs)]
        root = psutil.Process(started[-1].pid)
        handles.extend([root, *root.children(recursive=True)])
        return reports

    yield run
    for handle in handles:
        with suppress(psutil.NoSuchProcess):
            handle.kill()
    for process in started:
        process.communicate()


def through_a_shell(command):
    return ["sh", "-c", shlex.join(command) + "; true"]


def alive(pid):
    return psutil.pid_exists(pid) and is_alive(psutil.Process(pid))


def test_a_server_is_listed_without_its_secrets(home, project, program, start):
    ((pid, port),) = start(program("server.py", "listen", "--token=hunter2", "hunter2"))
    (row,) = home.json("ps")
    assert row.pop("memory") > 1_000_000 and row.pop("cpu") < 50
    assert row == {"pid": pid, "ports": [port], "command": "python server.py", "project": str(project)}
    printed = home.run("ps").stdout
    assert printed.startswith(f"⚙ :{port}  python server.py  ~/bakery  pid {pid}  ")
    assert printed.endswith(f" MB  http://localhost:{port}\n")


def test_a_family_is_one_row_named_for_the_member_with_the_port(home, program, start):
    _, (pid, port) = start(program("nodemon", "--", *through_a_shell(program("next", "dev", "listen"))), 2)
    assert [(row["pid"], row["ports"], row["command"]) for row in home.json("ps")] == [(pid, [port], "next dev")]


def test_servers_that_share_only_a_shell_are_separate_rows_busiest_first(home, program, start):
    script = f"{shlex.join(program('vite', 'listen'))} & {shlex.join(program('tsc', '--watch', 'spin'))}; wait"
    start(["sh", "-c", script], 2)
    busy, idle = home.json("ps")
    assert (busy["command"], idle["command"]) == ("tsc --watch", "vite") and busy["cpu"] > idle["cpu"]


def test_a_process_belongs_to_the_nearest_folder_and_home_claims_nothing(home, project, program, start):
    inner = home.folder("bakery/api")
    for folder in (inner, home.path, "/"):
        session(home, "Work", cwd=folder)
    ((in_inner, _),) = start(program("a.py"), cwd=home.folder("bakery/api/src"))
    ((in_outer, _),) = start(program("b.py"), cwd=home.folder("bakery/api-docs"))
    start(program("c.py", "listen"), cwd=home.folder("elsewhere"))
    assert {row["pid"]: row["project"] for row in home.json("ps")} == {in_inner: str(inner), in_outer: str(project)}


def test_a_folder_is_matched_through_a_symlink_and_after_it_is_deleted(home, program, start):
    real = home.folder("real")
    (home.path / "link").symlink_to(real)
    start(program("a.py"), cwd=real)
    real.rmdir()
    assert [process.project for process in ProcessSampler([str(home.path / "link")]).finish()] == [
        str(home.path / "link")
    ]


def test_shells_agents_their_servers_and_ccr_are_left_out(home, program, start):
    start(["bash", "--norc", "-i"], 0)
    start(["sleep", "120"], 0)
    start(program("ccr", "listen"))
    start(program("claude", "listen", "--", *program("tools.py", "listen", "--", *program("child.py"))), 3)
    start(program("claude", "--", *through_a_shell(program("mcp-server-git", "--", *program("child.py")))), 3)
    assert home.json("ps") == []
    assert "Nothing is running" in home.run("ps").stderr


def test_a_server_that_an_agent_ran_as_a_command_is_listed(home, program, start):
    _, (by_shell, _) = start(program("claude", "--", *through_a_shell(program("vite", "listen"))), 2)
    _, (detached, _) = start(program("codex", "detach", "--", *program("vite", "listen")), 2)
    assert {row["pid"] for row in home.json("ps")} == {by_shell, detached}


def test_the_wait_is_shared_and_skipped_when_there_is_nothing(project, program, start, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    empty = ProcessSampler([str(project)])
    assert empty.is_empty and empty.finish() == [] and not waits
    start(program("a.py"))
    ((doomed, _),) = start(program("b.py"))
    started = ProcessSampler([str(project)])
    assert not started.is_empty and not waits
    os.kill(doomed, signal.SIGKILL)
    os.waitid(os.P_PID, doomed, os.WEXITED | os.WNOWAIT)
    assert [process.command for process in started.finish()] == ["python a.py"]
    assert len(waits) == 1 and waits[0] < scan.SAMPLE_SECONDS


def test_a_resume_waits_only_for_its_own_projects_processes(home, project, program, start, monkeypatch):
    (link := home.path / "link").symlink_to(project)
    folders = [str(folder) for folder in (project, link, home.folder("bakery/api"), home.folder("ledger"))]
    for folder in folders[2:]:
        start(program("other.py"), cwd=folder)
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    assert ProcessSampler(folders, only=str(project)).finish() == [] and not waits
    ((pid, _),) = start(program("own.py"))
    assert [(p.pid, p.project) for p in ProcessSampler(folders, only=str(project)).finish()] == [(pid, str(project))]


@pytest.mark.parametrize("error", [SystemError, RuntimeError])
@pytest.mark.parametrize("call", ["pids", "Process", "Process.cmdline", "Process.cwd", "Process.net_connections"])
def test_a_failure_inside_psutil_does_not_end_the_command(home, project, program, start, monkeypatch, call, error):
    start(program("a.py"))
    with monkeypatch.context() as patch:
        patch.setattr(f"psutil.{call}", Mock(side_effect=error))
        assert run_with_fault(home, ["ps"]) == 0


def test_stop_asks_and_then_ends_the_whole_family_but_no_agent(home, terminal, program, start):
    command = program("nodemon", "--", *program("vite", "listen", "--", *program("claude")))
    (parent, _), (pid, _), (agent, _) = start(command, 3)
    ((bystander, _),) = start(program("other.py"))
    assert "add -y" in home.run("ps", "--stop", pid, status=1).stderr
    for answer in "ny":
        assert alive(parent) and alive(pid)
        window = terminal("sh", "-c", f"ccr ps --stop {pid}; echo status $?; sleep 60")
        window.wait_for(r"Stop vite \(2 processes\)\?")
        window.enter(answer)
        window.wait_for("status 0")
    assert list(map(alive, (parent, pid, agent, bystander))) == [False, False, True, True]


def test_stop_refuses_a_process_that_is_not_listed(home, program, start):
    ((pid, _),) = start(program("a.py", "listen"), cwd=home.folder("elsewhere"))
    assert "not a server or tool" in home.run("ps", "--stop", pid, "-y", status=1).stderr
    assert alive(pid)


def test_stop_spares_a_later_process_with_the_same_pid(project, program, start):
    ((pid, _),) = start(program("a.py"))
    (process,) = ProcessSampler([str(project)]).finish()
    with pytest.raises(CcrError, match=r"processes\.gone"):
        stop.stop(replace(process, members={pid: process.members[pid] - 1}))
    assert alive(pid)


def test_stop_kills_what_ignores_the_request(project, program, start, monkeypatch):
    monkeypatch.setattr(stop, "GRACE_SECONDS", 0.5)
    ((pid, _),) = start(program("a.py", "stubborn"))
    (process,) = ProcessSampler([str(project)]).finish()
    stop.stop(process)
    wait_until(lambda: not alive(pid))
    with pytest.raises(CcrError, match=r"processes\.gone"):
        stop.stop(process)


def test_many_folders_resolve_as_each_does_alone(home):
    (home.path / "link").symlink_to(home.folder("real/deep"))
    (home.path / "loop").symlink_to("loop")
    ends = ("link/gone/x", "link/..", "link/../deep", "real/./deep/", "real//deep", "loop/x", "a/" * 2000)
    folders = ["/", *(f"{home.path}/{end}" for end in ends)]
    assert list(map(_resolver(), folders)) == list(map(os.path.realpath, folders))
