"""The real Goose."""

import json

import pytest

from contract.agents import PACKAGES, Agent
from contract.mock_model import CACHED, FRESH, OUTPUT

pytestmark = pytest.mark.contract


class Goose(Agent):
    name, program = "goose", "ccc"
    options = ()
    ready = "Enter to send"

    def configure(self):
        self.link("goose", next(PACKAGES.glob("goose/node_modules/@aaif/goose-binary-*/bin/goose"), None))
        self.home.env |= {
            "GOOSE_PROVIDER": "openai",
            "GOOSE_MODEL": "mock",
            "OPENAI_HOST": self.model.url,
            "OPENAI_API_KEY": "none",
            "GOOSE_DISABLE_KEYRING": "1",
            "GOOSE_TELEMETRY_ENABLED": "false",
        }


@pytest.fixture
def goose(home, terminal, model):
    return Goose(home, terminal, model)


def test_goose_is_listed_resumed_and_forked(goose, model):
    goose.converse(goose.start("session"), "now say zzone")
    row = goose.only_session()
    assert (row["first_prompt"], row["cwd"], row["tokens"]["output"]) == ("now say zzone", str(goose.project), OUTPUT)
    assert row["tokens"]["input"] + row["tokens"]["cache_read"] == FRESH + CACHED

    screen = goose.resume(row["id"])
    goose.ask(screen, "now say zztwo")
    assert model.conversations[-1] == ["zzone", "zztwo"]
    assert goose.only_session()["live"]
    goose.quit(screen)

    goose.converse(goose.resume(row["id"], "--fork"), "now say zzthree")
    assert model.conversations[-1] == ["zzone", "zztwo", "zzthree"]
    rows = goose.sessions()
    assert rows.pop(row["id"])["tokens"]["output"] == 2 * OUTPUT
    assert [(one["forked_from"], one["tokens"]["output"]) for one in rows.values()] == [(row["id"], OUTPUT)]


def test_goose_resumes_an_older_file_only_if_it_imported_it(home, goose, model):
    def write(id):
        lines = [
            {"description": "Early work", "working_dir": str(goose.project)},
            {"role": "user", "created": 1750000000, "content": [{"type": "text", "text": "say zzold"}]},
            {"role": "assistant", "created": 1750000001, "content": [{"type": "text", "text": "heard zzold"}]},
        ]
        folder = home.folder(".local/share/goose/sessions")
        (folder / f"{id}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return id

    imported = write("20250615_150640")
    goose.wait_for_exit(goose.start("session", "list"))
    goose.converse(goose.resume(imported), "now say zznew")
    assert model.conversations[-1] == ["zzold", "zznew"]

    late = write("20250616_150640")
    goose.start("session", "--resume", "--session-id", late).wait_for("ended with status 1")
    assert "early format" in goose.ccr("resume", late, status=1).stderr
