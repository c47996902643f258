"""What ccr relies on, proved against the real cline."""

import subprocess

import pytest

from contract.agents import PACKAGES, Agent
from contract.test_real_agents import spent, turns
from support.tmux import wait_until

pytestmark = pytest.mark.contract


class Cline(Agent):
    name, program, options, ready = "cline", "ccc", (), "Auto-approve"

    def configure(self):
        self.link("cline", next(PACKAGES.glob("cline/node_modules/@cline/cli-*/bin/cline"), None))
        self.run("auth", "-p", "openai-compatible", "-k", "none", "-m", "mock-1", "-b", f"{self.model.url}/v1")
        self.home.env["CLINE_DISABLE_CLINE_PASS_NOTICE"] = "1"

    def run(self, *args):
        command = [self.home.bin / "cline", *args]
        return subprocess.check_output(command, env=self.home.env, stdin=subprocess.DEVNULL, text=True, timeout=60)


@pytest.fixture
def cline(home, terminal, model):
    agent = Cline(home, terminal, model)
    yield agent
    agent.run("hub", "stop")


def test_it_is_listed_renamed_and_resumed(cline):
    screen = cline.start()
    cline.ask(screen, "say zzone")
    wait_until(lambda: cline.only_session()["tokens"] == spent(1))
    assert cline.only_session()["live"]
    assert cline.home.json("ps", program="ccc") == []
    cline.quit(screen)
    session = cline.only_session()
    id = session["id"]
    assert (session["title"], session["cwd"], session["live"]) == ("say zzone", str(cline.project), False)

    cline.ccr("rename", id, "--", "-n named by ccr, café")
    assert "-n named by ccr, café" in cline.run("history", "--json")
    assert cline.only_session()["title"] == "-n named by ccr, café"
    screen = cline.resume(id, "--yolo")
    screen.wait_for("heard zzone")
    cline.converse(screen, "say zztwo")
    assert cline.model.conversations[-1] == ["zzone", "zztwo"]
    assert turns(cline, id) == [("say zzone", "heard zzone"), ("say zztwo", "heard zztwo")]
    assert (cline.sessions()[id]["tokens"], cline.sessions()[id]["live"]) == (spent(2), False)
