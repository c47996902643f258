"""What ccr relies on, proved against the real copilot."""

import json

import pytest

from contract.agents import PACKAGES, Agent
from contract.test_real_agents import spent, turns
from support.tmux import wait_until

pytestmark = pytest.mark.contract


class Copilot(Agent):
    name, program = "copilot", "ccc"
    options = ()
    ready = "mock-1"

    def configure(self):
        self.link("copilot", next(PACKAGES.glob("copilot/node_modules/@github/copilot-*/copilot"), None))
        self.home.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "none",
            "COPILOT_MODEL": "mock-1",
        }
        settings = {"trustedFolders": [str(self.project), str(self.other)]}
        (self.home.folder(".copilot") / "config.json").write_text(json.dumps(settings))


@pytest.fixture
def copilot(home, terminal, model):
    return Copilot(home, terminal, model)


def test_it_is_listed_and_resumed_and_its_own_fork_pays_for_itself(copilot):
    id = copilot.new_session("now say zzone")["id"]
    screen = copilot.resume(id)
    copilot.ask(screen, "now say zztwo")
    assert copilot.model.conversations[-1] == ["zzone", "zztwo"]
    copilot._submit(screen, "/fork")
    screen.wait_for("Forked from")
    copilot._submit(screen, "/exit")  # this closes only the fork
    screen.wait_for("Forked this session into")
    copilot.quit(screen)
    (fork_id,) = copilot.sessions().keys() - {id}
    copilot.converse(copilot.resume(fork_id), "now say zzthree")
    assert copilot.model.conversations[-1] == ["zzone", "zztwo", "zzthree"]

    parent, fork = map(copilot.sessions().get, (id, fork_id))
    assert turns(copilot, id) == [("now say zzone", "heard zzone"), ("now say zztwo", "heard zztwo")]
    assert (parent["cwd"], parent["tokens"], parent["live"]) == (str(copilot.project), spent(2), False)
    assert (fork["prompts"], fork["tokens"], fork["forked_from"]) == (3, spent(1), id)


def test_it_resumes_in_another_folder(copilot):
    id = copilot.new_session("now say zzone")["id"]
    copilot.converse(copilot.resume(id, "--in", copilot.other), "now say zztwo")
    assert copilot.model.conversations[-1] == ["zzone", "zztwo"]
    assert copilot.only_session()["cwd"] == str(copilot.other)


def test_it_remembers_skipped_permissions(copilot):
    copilot.converse(copilot.start("--yolo"), "now say zzone")
    screen = copilot.resume(copilot.only_session()["id"])
    assert "Allow All" in screen.wait_for("heard zzone", "Allow All|Manual Approval")
    copilot.quit(screen)


def test_it_is_locked_while_running_and_resumes_by_its_new_name_after_trash_and_restore(copilot):
    screen = copilot.start()
    copilot.ask(screen, "now say zzone")
    session = copilot.only_session()
    id, name = session["id"], "Named: Zoë's #1"
    assert session["live"]
    assert "is running" in copilot.ccr("rm", "-y", id, status=1).stderr
    copilot.quit(screen)
    wait_until(lambda: not copilot.sessions()[id]["live"])

    copilot.ccr("rename", id, name)
    copilot.ccr("rm", "-y", id)
    assert not copilot.sessions()
    copilot.ccr("restore")
    copilot.converse(copilot.start(f"--resume={name}"), "now say zztwo")
    assert copilot.model.conversations[-1] == ["zzone", "zztwo"]
    assert copilot.only_session()["title"] == name
