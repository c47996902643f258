"""What ccr relies on, proved against the real claude and codex. A change of format shows up here first."""

import json
import shutil
import subprocess
import uuid

import pytest

from contract.mock_model import CACHED, FRESH, OUTPUT, TITLE
from support.codex import LEGACY
from support.home import FIXTURES, snapshot
from support.tmux import wait_until

pytestmark = pytest.mark.contract


def spent(responses):
    return {
        "input": FRESH * responses,
        "output": OUTPUT * responses,
        "cache_read": CACHED * responses,
        "cache_write": 0,
    }


def turns(agent, id):
    viewed = json.loads(agent.ccr("view", id, "--all", "--json").stdout)
    return [(turn["prompt"], turn["reply"]) for turn in viewed["turns"]]


def test_a_session_is_listed_with_its_title_folder_turns_tokens_and_edits(agent):
    screen = agent.start()
    agent.ask(screen, "say zzone")
    agent.converse(screen, "create zzfile")
    session = agent.only_session()
    assert (session["agent"], session["title"], session["cwd"]) == (agent.name, TITLE, str(agent.project))
    assert turns(agent, session["id"]) == [("say zzone", "heard zzone"), ("create zzfile", "heard zzfile")]
    assert (session["tokens"], session["live"]) == (spent(3), False)
    assert (agent.project / "zzfile").exists()
    assert session["id"] in agent.ccr("search", "file:zzfile", "--json").stdout


def test_it_resumes_and_forks_through_ccr(agent):
    id = agent.new_session("say zzone")["id"]
    agent.converse(agent.resume(id), "create zztwo")
    assert agent.model.conversations[-1] == ["zzone", "zztwo"]
    assert (agent.project / "zztwo").exists()
    assert agent.only_session()["prompts"] == 2

    agent.converse(agent.resume(id, "--fork"), "say zzthree")
    assert agent.model.conversations[-1] == ["zzone", "zztwo", "zzthree"]
    sessions = agent.sessions()
    parent, (fork,) = sessions.pop(id), sessions.values()
    assert (parent["prompts"], parent["tokens"]) == (2, spent(3))
    assert (fork["prompts"], fork["tokens"], fork["forked_from"]) == (3, spent(1), id)


@pytest.mark.parametrize(("name", "options"), [("claude", ()), ("claude", ("--fork",)), ("codex", ())])
def test_it_opens_in_another_folder_without_a_question(request, name, options):
    agent = request.getfixturevalue(name)
    id = agent.new_session("say zzone")["id"]
    agent.project.rmdir()
    agent.converse(agent.resume(id, *options, "--in", agent.other), "create zztwo")
    assert agent.model.conversations[-1] == ["zzone", "zztwo"]
    assert (agent.other / "zztwo").exists()


def test_codex_forks_in_another_folder_only_once_it_has_resumed_there(codex):
    id = codex.new_session("say zzone")["id"]
    codex.project.rmdir()
    codex.resume(id, "--fork", "--in", codex.other).wait_for("forking into another directory")
    codex.converse(codex.resume(id, "--in", codex.other), "say zztwo")
    codex.converse(codex.resume(id, "--fork", "--in", codex.other), "create zzthree")
    assert codex.model.conversations[-1] == ["zzone", "zztwo", "zzthree"] and (codex.other / "zzthree").exists()


def test_a_new_name_shows_in_the_agents_own_picker(agent):
    id = agent.new_session("say zzone")["id"]
    agent.ccr("rename", id, "Named by ccr, café")
    assert agent.only_session()["title"] == "Named by ccr, café"
    agent.start(*agent.picker).wait_for("Named by ccr, café")


def test_it_is_locked_while_running_and_resumes_after_trash_and_restore(agent):
    screen = agent.start()
    agent.ask(screen, "say zzone")
    session = agent.only_session()
    id = session["id"]
    assert session["live"]
    assert "running" in agent.ccr("rm", "-y", id, status=1).stderr
    agent.quit(screen)
    wait_until(lambda: not agent.sessions()[id]["live"])

    agent.ccr("rename", id, "Kept name")
    agent.ccr("rm", "-y", id)
    assert id not in agent.ccr("list", "--all", "--expired", "--json").stdout
    agent.ccr("restore")
    agent.converse(agent.resume(id), "say zztwo")
    assert agent.model.conversations[-1] == ["zzone", "zztwo"]
    session = agent.only_session()
    assert (session["id"], session["title"], session["prompts"]) == (id, "Kept name", 2)


def test_a_headless_run_is_hidden(agent):
    command = [agent.home.bin / agent.name, *agent.headless, "say zzone"]
    subprocess.run(command, env=agent.home.env, cwd=agent.project, stdin=subprocess.DEVNULL, timeout=60, check=True)
    assert [session["first_prompt"] for session in agent.sessions().values()] == ["say zzone"]
    assert json.loads(agent.ccr("list", "--json").stdout) == []


def test_a_codex_thread_in_the_older_shape_resumes_and_forks(codex):
    id, older = next(iter(LEGACY.items()))
    shutil.copy(FIXTURES / "codex" / older["file"], codex.home.folder(".codex/sessions/2027/01/02"))
    codex.converse(codex.resume(id, "--in", codex.project), "say zzone")
    codex.converse(codex.resume(id, "--fork"), "say zztwo")
    sessions = codex.sessions()
    parent, (fork,) = sessions.pop(id), sessions.values()
    assert parent["tokens"]["output"] == older["tokens_served"]["output"] + OUTPUT
    assert (fork["tokens"], fork["cwd"]) == (spent(1), str(codex.project))
    assert turns(codex, fork["id"])[1:] == [("say zzone", "heard zzone"), ("say zztwo", "heard zztwo")]


def test_a_deleted_claude_session_is_listed_as_expired(claude):
    id = claude.new_session("say zzone")["id"]
    shutil.rmtree(claude.home.projects)
    (session,) = claude.home.json("list", "--expired")
    assert (session["id"], session["origin"], session["title"]) == (id, "expired", "say zzone")


def test_a_claude_transcript_in_desktops_folder_forks_without_being_written(claude):
    id = claude.new_session("say zzone")["id"]
    account = claude.home.folder(f".config/Claude/local-agent-mode-sessions/{uuid.uuid4()}/{uuid.uuid4()}")
    (account / "local_a.json").write_text(json.dumps({"cliSessionId": id, "userSelectedFolders": [str(claude.other)]}))
    shutil.move(claude.home.projects, account / "local_a/.claude/projects")
    before = snapshot(account)
    claude.converse(claude.resume(id), "say zztwo")
    assert claude.model.conversations[-1] == ["zzone", "zztwo"]
    assert snapshot(account) == before
    assert sorted((one["origin"], one["prompts"]) for one in claude.sessions().values()) == [("cli", 2), ("desktop", 1)]
