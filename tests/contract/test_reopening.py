"""What the real CLIs leave behind for `reopen`, and finding their panes."""

import json
import signal
from contextlib import suppress

import psutil
import pytest

from support.tmux import wait_until

pytestmark = pytest.mark.contract


def end(screen, number):
    """The agent alone, which this test started."""
    processes = psutil.Process(int(screen.tmux("display", "-p", "#{pane_pid}"))).children(recursive=True)
    for process in reversed(processes):
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
    screen.wait_for("ended with status")


def offered(agent):
    return [session["id"] for session in json.loads(agent.ccr("reopen", "--json").stdout)]


def test_a_killed_session_is_reopened_with_its_history_and_then_offered_no_more(agent, terminal):
    agent.home.with_login_profiles()
    agent.ask(screen := agent.start(), "say zzone")
    id = agent.only_session()["id"]
    wait_until(lambda: agent.only_session()["messages"] == 2)
    assert offered(agent) == []
    end(screen, signal.SIGKILL)
    assert wait_until(lambda: offered(agent)) == [id]

    with (agent.home.path / ".profile").open("a") as profile:
        profile.write(f"alias {agent.name}='{agent.name} {' '.join(agent.options)}'\n")
    tmux = terminal("/bin/sh")
    agent.ccr("reopen", "-y", env={"TMUX": f"{tmux.socket},0,0", "SHELL": "/bin/sh"})
    agent.ask(tmux, "say zztwo")
    assert agent.model.conversations[-1] == ["zzone", "zztwo"]
    agent._submit(tmux, "/exit")
    wait_until(lambda: not agent.only_session()["live"])
    assert offered(agent) == []


def test_claude_writes_to_its_transcript_when_a_shutdown_ends_it(claude):
    claude.ask(screen := claude.start(), "say zzone")
    wait_until(lambda: claude.only_session()["messages"] == 2)
    end(screen, signal.SIGTERM)
    (transcript,) = claude.home.projects.glob("*/*.jsonl")
    assert json.loads(transcript.read_text().splitlines()[-1])["type"] == "cost-state"


def test_resuming_a_running_session_goes_to_its_pane(agent):
    agent.ask(agent.start(), "say zzone")
    other = agent.resume(agent.only_session()["id"])
    other.wait_for("running in tmux, in 0:0", "Go there")
    other.press("Enter")
    other.wait_for("heard zzone")
