"""What ccr relies on, proved against the real vibe."""

import shutil

import pytest

from contract.agents import PACKAGES, Agent
from contract.test_real_agents import spent, turns
from support.home import FIXTURES
from support.tmux import wait_until

pytestmark = pytest.mark.contract


class Vibe(Agent):
    name, program, options, ready = "vibe", "ccc", (), r"/200k tokens"

    def configure(self):
        self.link("vibe", PACKAGES / "vibe/venv/bin/vibe")
        self.home.env["MOCK_KEY"] = "none"
        (self.home.folder(".vibe") / "config.toml").write_text(f"""
active_model = "mock"
enable_telemetry = false
enable_update_checks = false
models = [{{name = "mock-1", provider = "mock", alias = "mock"}}]

[[providers]]
name = "mock"
api_base = "{self.model.url}/v1"
api_key_env_var = "MOCK_KEY"
api_style = "openai"
backend = "generic"
""")


@pytest.fixture
def vibe(home, terminal, model):
    return Vibe(home, terminal, model)


def test_it_is_locked_while_running_and_resumes_after_trash_and_restore(vibe):
    screen = vibe.start()
    vibe.ask(screen, "say zzone")
    id = vibe.only_session()["id"]
    assert "running" in vibe.ccr("rm", "-y", id, status=1).stderr
    assert vibe.home.json("ps", program="ccc") == []
    vibe.quit(screen)
    wait_until(lambda: not vibe.sessions()[id]["live"])

    vibe.ccr("rm", "-y", id)
    assert not vibe.sessions()
    vibe.ccr("restore")
    vibe.converse(vibe.resume(id), "say zztwo")
    assert vibe.model.conversations[-1] == ["zzone", "zztwo"]
    session = vibe.only_session()
    assert (session["id"], session["cwd"], session["tokens"]) == (id, str(vibe.project), spent(2))
    assert turns(vibe, id) == [("say zzone", "heard zzone"), ("say zztwo", "heard zztwo")]


def test_a_session_of_version_2_is_carried_on_in_a_copy(vibe):
    shutil.copytree(FIXTURES / "vibe/legacy/.vibe/logs", vibe.home.path / ".vibe/logs")
    id = "c9a5d256-2cfe-4e88-98c5-175253cb9cc1"
    vibe.converse(vibe.resume(id, "--in", vibe.project), "say zzone")
    (copy,) = (one for one in vibe.sessions().values() if one["forked_from"] == id)
    assert (copy["first_prompt"], copy["last_prompt"]) == ("Why does the login test fail?", "say zzone")
    assert copy["tokens"] == spent(1)
