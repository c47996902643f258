"""The real opencode."""

import json

import pytest

from ccr.sources.opencode import AGENT
from contract.agents import PACKAGES, Agent
from contract.mock_model import CACHED, FRESH, OUTPUT, TITLE
from support.tmux import wait_until

pytestmark = pytest.mark.contract


class Opencode(Agent):
    name, program = "opencode", "ccc"
    options = AGENT.skip_permissions
    ready = "Build · "

    def configure(self):
        self.link("opencode", min(PACKAGES.glob("opencode/node_modules/opencode-*-*/bin/opencode"), default=None))
        self.home.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": "none"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        settings = {"model": "mock/m", "provider": {"mock": provider}}
        (self.home.folder(".config/opencode") / "opencode.json").write_text(json.dumps(settings))

    def ask(self, screen, prompt):
        super().ask(screen, prompt)
        screen.wait_for(absent=["esc interrupt"])


def test_opencode_is_listed_resumed_and_forked(home, terminal, model, monkeypatch):
    monkeypatch.setattr("support.tmux.TIMEOUT", 90)
    agent = Opencode(home, terminal, model)
    agent.wait_for_exit(agent.start("run", "say zzone"))
    row = agent.only_session()
    assert (row["title"], row["first_prompt"], row["cwd"]) == (TITLE, "say zzone", str(agent.project))
    assert list(row["tokens"].values()) == [FRESH, OUTPUT, CACHED, 0]

    screen = agent.resume(row["id"])
    screen.wait_for("heard zzone")
    agent.ask(screen, "say zztwo")
    assert model.conversations[-1] == ["zzone", "zztwo"]
    assert (agent.only_session()["prompts"], agent.only_session()["live"]) == (2, True)
    agent.quit(screen)

    screen = agent.resume(row["id"], "--fork")
    wait_until(lambda: len(agent.sessions()) == 2)
    screen.wait_for("heard zztwo")
    agent.converse(screen, "say zzthree")
    assert model.conversations[-1] == ["zzone", "zztwo", "zzthree"]
    rows = agent.sessions()
    assert rows.pop(row["id"])["tokens"]["output"] == 2 * OUTPUT
    assert [(one["forked_from"], one["tokens"]["output"]) for one in rows.values()] == [(row["id"], OUTPUT)]
