from types import SimpleNamespace

import pytest

from support.home import BIN
from support.shells import SETUPS, Shell, is_available
from support.transcripts import Transcript, session


def _shell(setup, home, terminal):
    if not is_available(setup):
        pytest.skip(f"{setup} is not installed")
    return Shell(home, terminal, setup)


@pytest.fixture(params=SETUPS)
def shell(request, home, terminal):
    """Each scenario runs in every shell."""
    return _shell(request.param, home, terminal)


@pytest.fixture(params=["bash", "bash4.4-fzf0.60"])
def picker(request, home, terminal):
    """For what happens inside the picker, where only fzf and `sh` can matter."""
    return _shell(request.param, home, terminal)


@pytest.fixture
def store(home):
    """Three sessions, newest first."""
    bakery = Transcript(home, home.folder("src/bakery"), age=100).title("Pause a subscription")
    bakery.turn("Let customers pause", "I added a **pause** button.").write()
    ledger = Transcript(home, home.folder("src/ledger"), age=2 * 86400, branch="fix/n+1").title(
        "Trace the slow invoice"
    )
    ledger.turn("Why is it slow", "The defaultRetryPolicy waits.").turn("Fix it", "Done with a zebra index.").write()
    notes = session(home, "Arrange the onboarding week", cwd=home.folder("notes"), age=9 * 86400)
    return SimpleNamespace(bakery=bakery, ledger=ledger, notes=notes)


@pytest.fixture
def held_backend(picker, store, home):
    """The picker has saved its rows, and its next backend does not start until this file is removed."""
    slow = home.bin / "ccr-backend"
    slow.write_text(f'#!/bin/sh\nwhile [ -e ~/hold ]; do sleep 0.05; done\nexec {BIN}/ccr-backend "$@"\n')
    slow.chmod(0o755)
    picker.start().open()
    picker.press("Escape")
    picker.wait_for_prompt()
    (home.path / "hold").touch()
    return home.path / "hold"
