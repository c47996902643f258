"""The real Crush. conda-forge's build may be older than `--session` and `session rename`."""

import json
import subprocess

import pytest

from contract.agents import PACKAGES, Agent

pytestmark = pytest.mark.contract


class Crush(Agent):
    name, program = "crush", "ccc"
    options = ()
    ready = "ctrl\\+p"

    def configure(self):
        self.link("crush", PACKAGES / "crush/env/bin/crush")
        models = [{"id": "m", "name": "m", "context_window": 100000, "default_max_tokens": 1000}]
        provider = {"type": "openai-compat", "base_url": f"{self.model.url}/v1", "api_key": "none", "models": models}
        settings = {
            "providers": {"mock": provider},
            "models": {size: {"provider": "mock", "model": "m"} for size in ("large", "small")},
            "options": {"disable_provider_auto_update": True, "disable_metrics": True},
        }
        (self.home.folder(".config/crush") / "crush.json").write_text(json.dumps(settings))

    def offers(self, word):
        return word in subprocess.check_output([self.home.bin / "crush", "--help"], env=self.home.env, text=True)


@pytest.fixture
def crush(home, terminal, model):
    agent = Crush(home, terminal, model)
    agent.wait_for_exit(agent.start("run", "say zzone"))
    return agent


def test_crush_is_listed_and_read(crush):
    row = crush.only_session()
    assert (row["first_prompt"], row["cwd"], row["cost_usd"]) == ("say zzone", str(crush.project), None)
    assert "heard zzone" in crush.ccr("view", row["id"]).stdout


def test_crush_is_resumed(crush, model):
    if not crush.offers("--session"):
        pytest.skip("this release has no --session")
    crush.ask(crush.resume(crush.only_session()["id"]), "say zztwo")
    assert model.conversations[-1] == ["zzone", "zztwo"]


def test_crush_renames_or_its_refusal_is_passed_on(crush):
    row, can = crush.only_session(), crush.offers("--session")
    said = crush.ccr("rename", row["id"], "New name", status=0 if can else 1).stderr
    assert crush.only_session()["title"] == ("New name" if can else row["title"])
    assert can or "update Crush" in said
