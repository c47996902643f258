"""The real claude and codex send the model the whole history after the archive, `mv` and `unpack`."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from ccr.sources.agent import Account
from ccr.sources.codex import AGENT, app_server
from support.home import Home
from support.tmux import Terminal, wait_until

pytestmark = pytest.mark.contract
# Claude Code may put its sweep off for ten minutes.
_LONGEST_WAIT_FOR_SWEEP = 12 * 60


def rename_project(agent):
    """To the other folder that the agent trusts. Returns the old one."""
    old, agent.project = agent.project, agent.other
    old.replace(agent.project)
    return old


def continue_latest(agent, prompt):
    agent.converse(agent.start(*{"claude": ["--continue"], "codex": ["resume", "--last"]}[agent.name]), prompt)
    return agent.model.conversations[-1]


def rewind(agent, id, prompt):
    """Take back the last turn, and ask this in its place."""
    screen = agent.resume(id)
    screen.wait_for(agent.ready, "heard zz")
    if agent.name == "claude":
        screen.type("/rewind")
        screen.wait_for("/rewind")
        steps = [("Enter", "Rewind"), ("Up", "❯ say zzgone"), ("Enter", "Restore conversation"), ("Enter", agent.ready)]
    else:
        steps = [("Escape", "(?i)esc again"), ("Escape", "(?i)enter|↵"), ("Enter", agent.ready)]
    for key, shown in steps:
        screen.press(key)
        screen.wait_for(shown)
    screen.wait_for("say zzgone", absent=["heard zzgone"])
    screen.press("C-u")
    screen.wait_for(absent=["say zzgone"])
    agent.converse(screen, prompt)


@pytest.fixture
def elsewhere(agent, model):
    """The same agent, in another home."""
    opened, home = [], Home(agent.home.path.parent / "box")

    def open_terminal(*command, **options):
        opened.append(Terminal(home, command, **options))
        return opened[-1]

    yield type(agent)(home, open_terminal, model)
    for one in opened:
        one.close()


def carry(agent, elsewhere, id):
    agent.ccr("pack", id, "-o", file := agent.home.path / "sessions.ccr")
    return elsewhere.ccr("unpack", file).stderr


def test_a_session_that_claude_swept_resumes_from_the_archive(claude):
    session = claude.new_session("say zzone")
    claude.ccr("archive", "on")
    os.utime(session["path"], (0, time.time() - 40 * 86400))
    (claude.home.claude / ".last-cleanup").unlink(missing_ok=True)
    command = [
        claude.home.bin / "claude",
        "-p",
        "--verbose",
        "--input-format=stream-json",
        "--output-format=stream-json",
    ]
    with subprocess.Popen(command, env=claude.home.env, cwd=claude.other, stdin=-1, stdout=subprocess.DEVNULL) as other:
        other.stdin.write(json.dumps({"type": "user", "message": {"role": "user", "content": "say zzother"}}).encode())
        other.stdin.write(b"\n")
        other.stdin.flush()
        deadline = time.monotonic() + _LONGEST_WAIT_FOR_SWEEP
        while os.path.exists(session["path"]):
            assert time.monotonic() < deadline, "there was no sweep"
            time.sleep(0.5)
    assert claude.sessions()[session["id"]]["origin"] == "archived"
    assert list(claude.home.data.glob(f"archive/*/{session['id']}/session.ccr"))
    claude.converse(claude.resume(session["id"]), "say zztwo")
    assert claude.model.conversations[-1] == ["zzone", "zztwo"]
    assert claude.sessions()[session["id"]]["origin"] == "cli"


def test_a_pinned_codex_thread_resumes_after_its_file_has_gone(codex):
    session = codex.new_session("say zzone")
    codex.ccr("pin", session["id"])
    os.unlink(session["path"])
    codex.converse(codex.resume(session["id"]), "say zztwo")
    assert codex.model.conversations[-1] == ["zzone", "zztwo"]


def test_after_mv_the_agent_continues_the_latest_session_by_itself(agent):
    first = agent.new_session("say zzone")["id"]
    agent.converse(agent.resume(first, "--fork"), "say zztwo")
    before = {id: (row["prompts"], row["last_active"]) for id, row in agent.sessions().items()}
    old = rename_project(agent)
    assert "remembers" not in agent.ccr("mv", old, agent.project, "-y").stderr
    assert {id: (row["prompts"], row["last_active"]) for id, row in agent.sessions().items()} == before
    assert continue_latest(agent, "create zzthree") == ["zzone", "zztwo", "zzthree"]
    assert (agent.project / "zzthree").exists()

    agent.project.rename(old)
    agent.ccr("mv", agent.project, old, "-y")
    agent.project = old
    assert {row["cwd"] for row in agent.sessions().values()} == {str(old)}
    assert continue_latest(agent, "say zzfour") == ["zzone", "zztwo", "zzthree", "zzfour"]


def test_mv_does_not_set_a_codex_thread_to_work_on_its_goal(codex, monkeypatch):
    session = codex.new_session("say zzone")
    for name, value in codex.home.env.items():
        monkeypatch.setenv(name, value)
    account = Account(AGENT, str(codex.home.codex))
    app_server.call(account, "thread/goal/set", {"threadId": session["id"], "objective": "say zzgoal"})
    before = Path(session["path"]).read_bytes()
    codex.ccr("mv", codex.project, codex.other, "-y")
    added = Path(session["path"]).read_bytes().removeprefix(before).splitlines()
    assert [json.loads(line)["payload"]["type"] for line in added] == ["thread_settings_applied"]


def test_after_mv_claude_finds_it_under_a_long_name_with_emoji(claude):
    claude.new_session("say zzone")
    new = claude.home.folder(f"other/{'é🙂' * 20}/{'x' * 150}")
    claude.ccr("mv", claude.project, new, "-y")
    command = [claude.home.bin / "claude", "-p", "--continue", "say zztwo"]
    subprocess.run(command, env=claude.home.env, cwd=new, stdin=subprocess.DEVNULL, timeout=60, check=True)
    assert claude.model.conversations[-1] == ["zzone", "zztwo"]


def test_a_fork_is_unpacked_whole_in_another_home_and_can_come_back(agent, elsewhere):
    parent = agent.new_session("say zzone")["id"]
    agent.converse(agent.resume(parent, "--fork"), "say zztwo")
    (fork,) = agent.sessions().keys() - {parent}
    agent.ccr("rename", fork, "Carried name")
    assert "remembers" not in carry(agent, elsewhere, fork)
    row = elsewhere.sessions()[fork]
    assert (row["title"], row["cwd"]) == ("Carried name", str(elsewhere.project))
    assert continue_latest(elsewhere, "say zzthree") == ["zzone", "zztwo", "zzthree"]

    wait_until(lambda: not elsewhere.sessions()[fork]["live"])
    assert "Replaced" in carry(elsewhere, agent, fork)
    agent.converse(agent.resume(fork), "create zzfour")
    assert agent.model.conversations[-1] == ["zzone", "zztwo", "zzthree", "zzfour"]
    assert (agent.project / "zzfour").exists()


def test_a_rewound_session_is_unpacked_without_its_discarded_turn(agent, elsewhere):
    id = agent.new_session("say zzone")["id"]
    agent.converse(agent.resume(id), "say zzgone")
    rewind(agent, id, "say zztwo")
    assert agent.model.conversations[-1] == ["zzone", "zztwo"]
    carry(agent, elsewhere, id)
    elsewhere.converse(elsewhere.resume(id), "say zzthree")
    assert agent.model.conversations[-1] == ["zzone", "zztwo", "zzthree"]


def test_a_rewind_that_arrives_later_is_followed(agent, elsewhere):
    id = agent.new_session("say zzone")["id"]
    agent.converse(agent.resume(id), "say zzgone")
    carry(agent, elsewhere, id)
    rewind(agent, id, "say zztwo")
    carry(agent, elsewhere, id)
    elsewhere.converse(elsewhere.resume(id), "say zzthree")
    assert agent.model.conversations[-1] == ["zzone", "zztwo", "zzthree"]
