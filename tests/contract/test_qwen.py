"""What ccr relies on, proved against the real Qwen Code."""

import json
import subprocess

import pytest

from contract.agents import NODE, PACKAGES, Agent
from support.home import BIN
from support.tmux import wait_until

pytestmark = pytest.mark.contract


class Qwen(Agent):
    name, program = "qwen", "ccc"
    options = ("--yolo",)
    ready = "Type your message"

    def configure(self):
        self.link("qwen", PACKAGES / "qwen/node_modules/.bin/qwen")
        self.link("node", NODE)
        self.home.env |= {"OPENAI_BASE_URL": f"{self.model.url}/v1", "OPENAI_API_KEY": "none", "OPENAI_MODEL": "mock"}
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "ui": {"enableFollowupSuggestions": False},  # one would take the place of `ready`
            "memory": {"enableManagedAutoMemory": False},
        }
        (self.home.folder(".qwen") / "settings.json").write_text(json.dumps(settings))

    def run(self, *command, cwd=None):
        options = {"env": self.home.env, "input": "", "capture_output": True, "text": True, "timeout": 120}
        done = subprocess.run(command, cwd=cwd or self.project, check=False, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def carry_on(self, id, prompt, *options):
        self.run(BIN / "ccc", "resume", id, *options, "--", "-p", prompt, cwd=self.home.path)


@pytest.fixture
def qwen(home, terminal, model):
    return Qwen(home, terminal, model)


def test_a_session_is_listed_renamed_restored_resumed_and_forked(qwen):
    qwen.run("qwen", "-p", "say zzone")
    first = qwen.only_session()
    id, once = first["id"], first["tokens"]["output"]
    assert (first["cwd"], first["prompts"], first["live"], once > 0) == (str(qwen.project), 1, False, True)

    qwen.ccr("rename", id, "Named by ccr")
    qwen.ccr("rm", "-y", id)
    assert id not in qwen.run("qwen", "sessions", "list")
    qwen.ccr("restore", id)
    assert "Named by ccr" in qwen.run("qwen", "sessions", "list")
    qwen.carry_on(id, "say zztwo")
    assert qwen.model.conversations[-1] == ["zzone", "zztwo"]

    qwen.carry_on(id, "say zzthree", "--fork")
    assert qwen.model.conversations[-1] == ["zzone", "zztwo", "zzthree"]
    sessions = qwen.sessions()
    parent, (fork,) = sessions.pop(id), sessions.values()
    assert (parent["title"], parent["prompts"], parent["tokens"]["output"]) == ("Named by ccr", 2, 2 * once)
    assert (fork["forked_from"], fork["prompts"], fork["tokens"]["output"]) == (id, 3, once)


def test_an_open_session_is_neither_trashed_nor_renamed(qwen):
    screen = qwen.start()
    qwen.ask(screen, "say zzone")
    session = qwen.only_session()
    assert session["live"]
    assert "running" in qwen.ccr("rm", "-y", "--force", session["id"], status=1).stderr
    assert "/rename" in qwen.ccr("rename", session["id"], "No", status=1).stderr
    qwen.quit(screen)
    wait_until(lambda: not qwen.only_session()["live"])
