"""When ccr cannot tell whether a session is running."""

import os
import sys
from pathlib import Path

import psutil
import pytest

from ccr.errors import CcrError
from ccr.manage import trash
from support.changes import mark_running, needs_private_trash, refreshed, without_privileges
from support.transcripts import session

pytestmark = needs_private_trash
NO_SUCH_PID = 2**30


def own_domain():
    machine = Path("/etc/machine-id")
    return f"linux:{machine.read_text().strip() if machine.exists() else ''}:{os.readlink('/proc/self/ns/pid')}"


@pytest.mark.parametrize("domain", ["linux::pid:[1]", "darwin"])
def test_a_session_from_a_container_goes_only_by_force(home, domain):
    one, idle = session(home, "boxed"), session(home, "idle")
    registration = mark_running(home, one.id, pid=NO_SUCH_PID, procStart="1", pidDomain=domain)
    assert home.sessions()[one.id]["live"]
    refusal = home.run("rm", "-y", one.id, status=1).stderr
    assert str(registration) in refusal and f"ccr rm --force {one.id}" in refusal
    assert "may be running" in home.run("prune", "-y", "--older-than", "0d").stderr
    assert one.path.exists() and not idle.path.exists()
    home.run("rm", "-y", "--force", one.id)
    assert not one.path.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_our_own_domain_is_checked_and_force_spares_what_is_known_to_run(home):
    one = session(home, "here")
    mark_running(home, one.id, pidDomain=own_domain())
    assert "is running" in home.run("rm", "-y", "--force", one.id, status=1).stderr
    mark_running(home, one.id, pid=NO_SUCH_PID, pidDomain=own_domain())
    home.run("rm", "-y", one.id)


@pytest.mark.parametrize("closed", ["file", "folder"])
def test_a_registry_that_cannot_be_read_may_name_any_session(home, closed):
    one = session(home, "one")
    registration = mark_running(home, one.id)
    path = registration if closed == "file" else registration.parent
    path.chmod(0)
    assert str(path) in home.run("rm", "-y", one.id, status=1, preexec_fn=without_privileges).stderr
    home.run("rm", "-y", "--force", one.id, preexec_fn=without_privileges)
    path.chmod(0o700)


@pytest.mark.parametrize("error", [SystemError, RuntimeError, psutil.AccessDenied])
def test_a_process_that_psutil_fails_on_may_be_running(home, monkeypatch, error):
    def fail(process):
        raise error

    mark_running(home, session(home, "one").id)
    monkeypatch.setattr(psutil.Process, "status", fail)
    with refreshed() as catalog, pytest.raises(CcrError, match="may_be_running"):
        trash.check(catalog.index, catalog.sessions, [])
