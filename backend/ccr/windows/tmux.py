"""Asking tmux where the user is, and where a process is."""

import os
import shlex
import subprocess
from typing import NamedTuple

from ccr.errors import CcrError
from ccr.launch import Plan
from ccr.sources.pids import SYSTEM_ERRORS
from ccr.windows import desktop

_VARIABLES = ("TMUX", "TMUX_PANE", "TMUX_TMPDIR")


class Pane(NamedTuple):
    socket: str
    id: str
    session_id: str
    is_attached: bool
    """Whether anybody is looking at its session."""
    session: str
    window: str

    @property
    def name(self) -> str:
        return f"{self.session}:{self.window}"


def _ask(*words: str) -> list[str]:
    """Nothing if there is no tmux, or no server."""
    try:
        variables = desktop.environment(*_VARIABLES)
        done = subprocess.run(["tmux", "-u", *words], env=variables, capture_output=True, timeout=5, check=True)
    except OSError, subprocess.SubprocessError:
        return []
    return os.fsdecode(done.stdout).split("\n")[:-1]


def _panes(*server: str) -> dict[int, Pane]:
    """By the pid of each one's first process. Those of the session that was last used come first."""
    fields = "session_activity pane_pid pane_id session_id session_attached window_index session_name socket_path"
    # tmux allows no colon in a session's name.
    lines = _ask(*server, "list-panes", "-a", "-F", ":".join(f"#{{{field}}}" for field in fields.split()))
    panes: dict[int, Pane] = {}
    for _, pid, id, session_id, clients, window, session, socket in sorted(
        (line.split(":", 7) for line in lines), key=lambda row: (row[4] == "0", -int(row[0]))
    ):
        panes.setdefault(int(pid), Pane(socket, id, session_id, clients != "0", session, window))
    return panes


def where_the_user_is() -> Pane | None:
    """A pane of the attached session that was last used; failing that, of ccr's own session, or any."""
    panes = list(_panes().values())
    own = [pane for pane in panes if pane.id == os.environ.get("TMUX_PANE")]
    return next(iter([pane for pane in panes if pane.is_attached] or own or panes), None)


def start_server() -> None:
    """With the user's whole environment, as if they had typed `tmux`."""
    desktop.start("tmux", ["tmux", "new-session", "-d"], dict(os.environ))


def pane_of(pid: int) -> Pane | None:
    """By ancestry, since an editor that was started in a pane passes TMUX_PANE on to its own terminals."""
    import psutil

    try:
        process = psutil.Process(pid)
        socket = _socket_in(process.environ().get("TMUX", ""))
        on_its_terminal = [one for one in (process, *process.parents()) if one.terminal() == process.terminal()]
    except (psutil.Error, *SYSTEM_ERRORS):
        return None
    panes = _panes(*(("-S", socket) if socket else ()))
    pane = next((panes[one.pid] for one in on_its_terminal if one.pid in panes), None)
    # One that was suspended in ccr's own pane leaves nowhere to go.
    return None if pane and is_inside(pane) and pane.id == os.environ.get("TMUX_PANE") else pane


def _socket_in(variable: str) -> str:
    return variable.rsplit(",", 2)[0]


def is_inside(pane: Pane) -> bool:
    """Whether ccr itself runs in that pane's server."""
    return _socket_in(os.environ.get("TMUX", "")) == pane.socket


def go_to(pane: Pane) -> Plan | None:
    """Inside that tmux, this is done at once. Anywhere else it takes the terminal, so it is left to the caller."""
    if not is_inside(pane):
        return attach(pane.socket, pane.id)
    if not _ask("switch-client", "-t", pane.id, ";", "display-message", "-p", "done"):
        raise CcrError("windows.cannot_switch", pane=pane.name)
    return None


def attach(socket: str, target: str) -> Plan:
    here = os.environ.get("PWD", "")
    return Plan(here if os.path.isdir(here) else "/", ["tmux", "-S", socket, "attach", "-t", target], {"TMUX": ""})


def attach_line(pane: Pane) -> str:
    """For the user to type."""
    server = () if pane.socket.endswith(f"/tmux-{os.getuid()}/default") else ("-S", pane.socket)
    return shlex.join(["tmux", *server, "attach", "-t", pane.session])
