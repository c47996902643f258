"""What ccr relies on, proved against the real kimi."""

import hashlib
import json
import subprocess

import pytest

from contract.agents import NODE, PACKAGES, Agent
from contract.test_real_agents import spent, turns
from support.tmux import wait_until

pytestmark = pytest.mark.contract


class Kimi(Agent):
    name, program, options, ready = "kimi", "ccc", (), "context: "

    def configure(self):
        self.link("kimi", PACKAGES / "kimi/node_modules/.bin/kimi")
        self.link("node", NODE)
        (self.home.folder(".kimi-code") / "config.toml").write_text(f"""
default_model = "mock"
telemetry = false
prompt_prediction = {{enabled = false}}
providers.mock = {{type = "openai", base_url = "{self.model.url}/v1", api_key = "none"}}
models.mock = {{provider = "mock", model = "mock-1", max_context_size = 200000}}
""")
        key = f"wd_project_{hashlib.sha256(bytes(self.project)).hexdigest()[:12]}"
        trust = {"root": str(self.project), "trustedAt": 1}
        (self.home.folder(".kimi-code/workspace-trust") / key).write_text(json.dumps(trust))

    def own_list(self):
        command = [self.home.bin / "kimi", "session", "list"]
        return subprocess.check_output(command, env=self.home.env, cwd=self.project, text=True, timeout=60)


@pytest.fixture
def kimi(home, terminal, model):
    return Kimi(home, terminal, model)


def test_it_is_listed_resumed_and_forked(kimi):
    session = kimi.new_session("say zzone")
    id = session["id"]
    assert (session["cwd"], session["tokens"], session["live"]) == (str(kimi.project), spent(1), False)
    kimi.converse(kimi.resume(id), "say zztwo")
    assert kimi.model.conversations[-1] == ["zzone", "zztwo"]
    assert turns(kimi, id) == [("say zzone", "heard zzone"), ("say zztwo", "heard zztwo")]

    kimi.converse(kimi.resume(id, "--fork"), "say zzthree")
    assert kimi.model.conversations[-1] == ["zzone", "zztwo", "zzthree"]
    sessions = kimi.sessions()
    parent, (fork,) = sessions.pop(id), sessions.values()
    assert (parent["prompts"], parent["tokens"]) == (2, spent(2))
    assert (fork["prompts"], fork["tokens"], fork["forked_from"]) == (3, spent(1), id)


def test_it_is_locked_while_running_and_resumes_after_rename_trash_and_restore(kimi):
    screen = kimi.start()
    kimi.ask(screen, "say zzone")
    id = kimi.only_session()["id"]
    assert "running" in kimi.ccr("rm", "-y", id, status=1).stderr
    assert kimi.home.json("ps", program="ccc") == []
    kimi.quit(screen)
    wait_until(lambda: not kimi.sessions()[id]["live"])

    kimi.ccr("rename", id, "Named by ccr, café")
    assert "Named by ccr, café" in kimi.own_list()
    kimi.ccr("rm", "-y", id)
    assert id not in kimi.own_list()
    kimi.ccr("restore")
    assert id in kimi.own_list()
    kimi.converse(kimi.resume(id), "say zztwo")
    assert kimi.model.conversations[-1] == ["zzone", "zztwo"]
    assert kimi.only_session()["title"] == "Named by ccr, café"
