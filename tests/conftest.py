import os
import time

import pytest
from hypothesis import HealthCheck, settings

from ccr.pricing import lookup
from ccr.pricing.price_list import PriceList
from support.home import Home
from support.tmux import Terminal

settings.register_profile(
    "ccr", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("ccr")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a scratch home and an emptied environment, for code that it calls directly too."""
    scratch = Home(tmp_path.resolve() / "home")
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in scratch.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(scratch.path)
    time.tzset()
    return scratch


@pytest.fixture(autouse=True)
def prices_in_this_process(monkeypatch):
    """Property tests build hundreds of caches, each of which would start a child. Commands still do."""
    monkeypatch.setattr(PriceList, "tariff_for", staticmethod(lookup.tariff_for))


@pytest.fixture
def terminal(home):
    """Opens terminals on a command, and closes them after the test."""
    opened = []

    def open_terminal(*command, **options):
        opened.append(Terminal(home, command, **options))
        return opened[-1]

    yield open_terminal
    for one in opened:
        one.close()
