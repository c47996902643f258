import sys

import pytest

from contract.agents import Claude, Codex
from contract.mock_model import MockModel


@pytest.fixture
def model():
    if sys.platform == "linux":
        with open("/proc/net/route") as routes:
            assert len(routes.readlines()) <= 1, "there is a network here; run scripts/contract-tests"
    with MockModel() as server:
        yield server
        server.shutdown()


@pytest.fixture
def claude(home, terminal, model):
    return Claude(home, terminal, model)


@pytest.fixture
def codex(home, terminal, model):
    return Codex(home, terminal, model)


@pytest.fixture(params=["claude", "codex"])
def agent(request):
    return request.getfixturevalue(request.param)
