"""What ccr relies on, proved against the real pi."""

import json

import pytest

from contract.agents import NODE, PACKAGES, Agent
from contract.test_real_agents import spent, turns
from support.tmux import wait_until

pytestmark = pytest.mark.contract


class Pi(Agent):
    name, program = "pi", "ccc"
    options = ()
    ready = "mock-1"

    def configure(self):
        self.link("pi", PACKAGES / "pi/node_modules/.bin/pi")
        self.link("node", NODE)
        self.home.env["PI_OFFLINE"] = "1"
        mock = {"baseUrl": f"{self.model.url}/v1", "api": "openai-completions", "apiKey": "none"}
        models = {"providers": {"mock": mock | {"models": [{"id": "mock-1"}]}}}
        (self.home.folder(".pi/agent") / "models.json").write_text(json.dumps(models))
        self.set()

    def set(self, **settings):
        settings |= {"defaultProvider": "mock", "defaultModel": "mock-1"}
        (self.home.path / ".pi/agent/settings.json").write_text(json.dumps(settings))

    def ask(self, screen, prompt):
        self._submit(screen, prompt)
        screen.wait_for(f"heard {prompt.split()[-1]}", absent=["Working"])

    def quit(self, screen):
        screen.press("C-d")
        self.wait_for_exit(screen)


@pytest.fixture
def pi(home, terminal, model):
    return Pi(home, terminal, model)


@pytest.mark.parametrize("settings", [{}, {"sessionDir": "~/moved"}], ids=["usual", "moved"])
def test_it_is_listed_resumed_and_forked(pi, settings):
    pi.set(**settings)
    id = pi.new_session("say zzone")["id"]
    pi.converse(pi.resume(id), "say zztwo")
    assert pi.model.conversations[-1] == ["zzone", "zztwo"]
    assert turns(pi, id) == [("say zzone", "heard zzone"), ("say zztwo", "heard zztwo")]

    pi.converse(pi.resume(id, "--fork"), "say zzthree")
    assert pi.model.conversations[-1] == ["zzone", "zztwo", "zzthree"]
    sessions = pi.sessions()
    parent, (fork,) = sessions.pop(id), sessions.values()
    assert (parent["title"], parent["cwd"], parent["tokens"]) == ("say zzone", str(pi.project), spent(2))
    assert (fork["prompts"], fork["tokens"], fork["forked_from"]) == (3, spent(1), id)


def test_it_resumes_in_another_folder_when_its_own_is_gone(pi):
    id = pi.new_session("say zzone")["id"]
    pi.project.rmdir()
    screen = pi.resume(id, "--in", pi.other)
    screen.wait_for("Continue")
    screen.press("Enter")
    pi.converse(screen, "say zztwo")
    assert pi.model.conversations[-1] == ["zzone", "zztwo"]
    assert pi.only_session()["prompts"] == 2


def test_it_is_spared_while_running_and_resumes_after_rename_trash_and_restore(pi):
    screen = pi.start()
    pi.ask(screen, "say zzone")
    id = wait_until(lambda: [id for id, session in pi.sessions().items() if session["live"]])[0]
    assert "may be running" in pi.ccr("rm", "-y", id, status=1).stderr
    pi.quit(screen)

    pi.ccr("rename", id, "Named by ccr, café")
    pi.ccr("rm", "-y", id)
    assert not pi.sessions()
    pi.ccr("restore")
    screen = pi.resume(id)
    screen.wait_for("Named by ccr, café")
    pi.converse(screen, "say zztwo")
    assert pi.model.conversations[-1] == ["zzone", "zztwo"]
