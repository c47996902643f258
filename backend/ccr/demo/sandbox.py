"""Runs ccr in a temporary home folder that holds the demo's sessions and nothing of the user's."""

import fcntl
import os
import shlex
import signal
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ccr import atomic, launch, paths, sources
from ccr.demo import showcase
from ccr.errors import CcrError
from ccr.render import messages, text
from ccr.sources.script import DEMO_AGENTS
from ccr.terminal import handoff, output
from ccr.terminal.caller import Caller
from ccr.windows.desktop import DEMO_VARIABLE

# Without these, everything falls back to its place under HOME.
_REDIRECTS = (
    "CCR_CACHE",
    "CCR_MANAGED_SETTINGS_DIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "LESSHISTFILE",
)
_PACKAGE = os.path.dirname(os.path.abspath(__file__))
_CLEANUP_SECONDS = 5
_BEYOND_SHELL_DESCRIPTORS = 30


def run(caller: Caller, arguments: list[str]) -> int:
    """Run ccr on the invented sessions, and return its exit status.

    This process plays the shell function: it is handed the folder and the command, and only says what they are.
    """
    with _temporary_folder() as (home, lease):
        folder = showcase.write(home)[0].cwd
        env = {**_environment(home), "PWD": folder}
        caller = Caller(caller.program, caller.name, reply=os.path.join(env["TMPDIR"], "reply"))
        command = [sys.executable, "-P", "-m", "ccr", *caller.as_arguments(), *arguments]
        server = [sys.executable, "-I", "-S", os.path.join(_PACKAGE, "dev_server.py")]
        with subprocess.Popen(server, cwd=folder, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL):
            status = _wait_for(subprocess.Popen(command, cwd=folder, env=env, pass_fds=[lease]))
        if plan := handoff.take_reply(caller.reply):
            output.say(_described(plan, home))
        return status


def _described(plan: launch.Plan, home: str) -> str:
    folder = text.one_line("~" + plan.folder.removeprefix(home) if paths.is_within(plan.folder, home) else plan.folder)
    command = " ".join(map(launch.quote, plan.command))
    return messages.t("demo.would_run" if command else "demo.would_enter", folder=folder, command=command)


@contextmanager
def _temporary_folder() -> Iterator[tuple[str, int]]:
    """A folder, and a descriptor that keeps it alive.

    A shell outside the terminal's reach removes the folder once no process holds the descriptor. So it goes even when
    we are killed, and only after the picker's backend has stopped writing to it.
    """
    folder = os.path.realpath(tempfile.mkdtemp(prefix="ccr-demo-"))
    released, held = os.pipe()
    lease = fcntl.fcntl(held, fcntl.F_DUPFD_CLOEXEC, _BEYOND_SHELL_DESCRIPTORS)
    os.close(held)
    remove = ["/bin/sh", "-c", 'read -r line; exec rm -rf -- "$0"', folder]
    janitor = subprocess.Popen(remove, stdin=released, cwd="/", start_new_session=True)
    os.close(released)
    try:
        yield folder, lease
    finally:
        os.close(lease)
        with suppress(subprocess.TimeoutExpired):
            janitor.wait(_CLEANUP_SECONDS)


def _wait_for(child: subprocess.Popen[bytes]) -> int:
    # The terminal sends its own interrupts to the child too.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for request in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(request, lambda number, _: _pass_on(number, child.pid))
    status = child.wait()
    return 128 - status if status < 0 else status


def _pass_on(number: int, pid: int) -> None:
    """To fzf as well, which would otherwise keep the terminal."""
    import psutil

    with suppress(psutil.Error, SystemError, RuntimeError):
        root = psutil.Process(pid)
        for process in (*root.children(recursive=True), root):
            with suppress(psutil.Error):
                process.send_signal(number)


def _environment(home: str) -> dict[str, str]:
    dropped = {*_REDIRECTS, *(name for agent in sources.AGENTS for name in sources.agent_named(agent).variables)}
    env = {name: value for name, value in os.environ.items() if name not in dropped}
    # These are found through the real HOME: packages from `pip install --user`, and the key to the X clipboard.
    env["PYTHONUSERBASE"] = site.getuserbase()
    env.setdefault("XAUTHORITY", os.path.join(paths.home(), ".Xauthority"))
    stand_ins = _write_stand_ins(home)
    return env | {
        "HOME": home,
        "TMPDIR": paths.make_private_dir(os.path.join(home, "tmp")),
        "PATH": os.pathsep.join((stand_ins, *os.get_exec_path(), paths.tools_dir())),
        "PYTHONPATH": os.pathsep.join(filter(None, (stand_ins, env.get("PYTHONPATH")))),
        DEMO_VARIABLE: "1",
        "CCR_LANG": messages.language(),
    }


def _write_stand_ins(home: str) -> str:
    folder = paths.make_private_dir(os.path.join(home, "stand-ins"))
    atomic.write(os.path.join(folder, "send2trash.py"), b"from ccr.demo.stand_in import send2trash\n")
    for agent in DEMO_AGENTS:
        path = os.path.join(folder, agent)
        command = shlex.join([sys.executable, "-P", "-m", "ccr.demo.stand_in", agent])
        atomic.write(path, os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
        os.chmod(path, 0o700)
        # PATH skips a file that cannot run, as on a noexec mount, and the real agent would be next.
        if not os.access(path, os.X_OK) or os.pathsep in folder:
            raise CcrError("demo.cannot_run", folder=os.path.dirname(home))
    return folder
