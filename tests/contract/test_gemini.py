"""What ccr relies on, proved against the real Gemini CLI."""

import json
import re
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from contract.agents import NODE, PACKAGES, Agent
from contract.mock_model import CACHED, FRESH, OUTPUT
from support.home import BIN

pytestmark = pytest.mark.contract


class Gemini(Agent):
    name, program = "gemini", "ccc"
    options = ("--yolo",)

    def configure(self):
        self.link("gemini", PACKAGES / "gemini/node_modules/.bin/gemini")
        self.link("node", NODE)
        self.home.env |= {
            "GEMINI_API_KEY": "not-a-real-key",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_SYSTEM_SETTINGS_PATH": str(self.home.path / "system/settings.json"),
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (self.home.folder(".gemini") / "settings.json").write_text(json.dumps(settings))

    def run(self, *command, cwd=None):
        options = {"env": self.home.env, "input": "", "capture_output": True, "text": True, "timeout": 120}
        done = subprocess.run(command, cwd=cwd or self.project, check=False, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def carry_on(self, id, prompt):
        self.run(BIN / "ccc", "resume", id, "--", "--yolo", "-p", prompt, cwd=self.home.path)


@pytest.fixture
def gemini(home, terminal, model):
    return Gemini(home, terminal, model)


def test_a_session_is_listed_resumed_renamed_trashed_and_restored(gemini):
    gemini.run("gemini", "-p", "say zzone")
    id = gemini.only_session()["id"]
    gemini.carry_on(id, "create zzfile")
    assert gemini.model.conversations[-1] == ["zzone", "zzfile"]
    session = gemini.only_session()
    assert (session["cwd"], session["prompts"], session["live"]) == (str(gemini.project), 2, False)
    assert list(session["tokens"].values()) == [FRESH * 3, OUTPUT * 3, CACHED * 3, 0]
    assert id in gemini.ccr("search", "file:zzfile", "--json").stdout

    gemini.ccr("rename", id, "Named by ccr")
    gemini.ccr("rm", "-y", id)
    assert id not in gemini.run("gemini", "--list-sessions")
    gemini.ccr("restore", id)
    assert "Named by ccr" in gemini.run("gemini", "--list-sessions")
    gemini.carry_on(id, "say zzthree")
    assert gemini.model.conversations[-1] == ["zzone", "zzfile", "zzthree"]
    assert (gemini.only_session()["title"], gemini.only_session()["prompts"]) == ("Named by ccr", 3)


def test_an_open_session_is_not_trashed(gemini):
    gemini.start("-i", "say zzone").wait_for("heard zzone")
    session = gemini.only_session()
    assert session["live"]
    assert "may be running" in gemini.ccr("rm", "-y", session["id"], status=1).stderr


@pytest.mark.parametrize("is_kept", [False, True])
def test_keep_stops_the_sweep(gemini, is_kept):
    gemini.run("gemini", "-p", "say zzone")
    path = Path(gemini.only_session()["path"])
    then = (datetime.now(UTC) - timedelta(days=31)).isoformat()
    path.write_text(re.sub(r'"lastUpdated":"[^"]+"', f'"lastUpdated":"{then}"', path.read_text()))
    if is_kept:
        gemini.ccr("keep")
    gemini.run("gemini", "-p", "say zztwo")
    assert path.exists() == is_kept
