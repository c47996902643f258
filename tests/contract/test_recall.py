"""The real claude and codex, given ccr's server and skill."""

import json
import re
import subprocess

import pytest

from support.secrets import API_KEY, DATABASE, PASSWORD
from support.transcripts import Transcript

pytestmark = pytest.mark.contract


def search_then_read(sent):
    if "call_search" not in sent:
        return "search", {"query": "zzwebhook"}
    if "call_read" not in sent:
        found = re.search(r"quoted-history>.*?([0-9a-f-]{36}) ", sent)
        return "read", {"session": found[1] if found else "none"}
    return None


def listed_servers(agent):
    command = [agent.home.bin / agent.name, "mcp", "list"]
    return subprocess.run(command, env=agent.home.env, cwd=agent.other, capture_output=True, text=True).stdout


def test_the_agent_searches_and_reads_its_past_masked(agent):
    past = Transcript(agent.home, agent.project).turn(f"Mend the zzwebhook with {API_KEY}", "On it.")
    past.turn("And the pool?", f"The zzanswer was {DATABASE}").write()
    agent.ccr("setup", "--agents")
    agent.ccr("setup", "--agents")
    screen = agent.start(*(["--allowedTools=mcp__ccr"] if agent.name == "claude" else []))
    for number in range(20):  # It connects in the background.
        agent.ask(screen, f"say zzwait{number}")
        if any("mcp__ccr" in request for request in agent.model.requests):
            break
    agent.model.next_call = search_then_read
    agent.converse(screen, "say zzwebhook")
    sent = next(request for request in reversed(agent.model.requests) if "call_read" in request)
    assert "Mend the zzwebhook with [masked]" in sent and "zzanswer was postgres://app:[masked]@" in sent
    assert not any(secret in request for secret in (API_KEY, PASSWORD) for request in agent.model.requests)
    assert re.search(r"ccr/SKILL\.md|ccr: Look up the user's past", sent)
    assert "user: say zzwebhook" not in sent
    assert "user: say zzwebhook" in agent.ccr("mcp", "search", "zzwebhook").stdout

    assert "ccr-backend" in listed_servers(agent)
    agent.ccr("setup", "--uninstall")
    assert "ccr-backend" not in listed_servers(agent)


def test_blame_finds_what_the_agent_wrote(agent):
    id = agent.new_session("create zzfile")["id"]
    (row,) = json.loads(agent.ccr("blame", agent.project / "zzfile:1", "--json").stdout)
    assert (row["id"], row["evidence"][0]["prompt"]) == (id, "create zzfile")
