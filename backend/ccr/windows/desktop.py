"""Starting the user's other programs, without the variables of whatever started ccr."""

import os
import shutil
import subprocess
import tempfile
import threading
from concurrent.futures import Future
from contextlib import suppress

from ccr import paths
from ccr.errors import CcrError

# Who the user is, their language, and the way to their desktop. Their login shell sets up the rest.
_KEPT = frozenset(
    {
        *("HOME", "USER", "LOGNAME", "SHELL", "PATH", "TMPDIR", "TZ", "LANG", "LANGUAGE", "ZDOTDIR", "SSH_AUTH_SOCK"),
        *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "WSL_DISTRO_NAME", "WSL_INTEROP"),
        *("XMODIFIERS", "GTK_IM_MODULE", "QT_IM_MODULE", "__CF_USER_TEXT_ENCODING"),
    }
)
DEMO_VARIABLE = "CCR_DEMO"
_KEPT_PREFIXES = ("LC_", "XDG_")
_APPLICATION_FOLDERS = ("~/Applications", "/Applications", "/System/Applications/Utilities")
# A program that has not failed by now is taken to be showing its window.
_FAILS_WITHIN = 0.8


def environment(*also: str) -> dict[str, str]:
    kept = _KEPT.union(also)
    return {name: value for name, value in os.environ.items() if name in kept or name.startswith(_KEPT_PREFIXES)}


def has_mac_application(name: str) -> bool:
    return any(os.path.isdir(os.path.expanduser(f"{folder}/{name}.app")) for folder in _APPLICATION_FOLDERS)


def start(label: str, command: list[str], variables: dict[str, str]) -> Future[None]:
    """Start a program that may outlive ccr. Raises CcrError if it fails at once; the future has a later failure."""
    if os.environ.get(DEMO_VARIABLE):  # A window would have the user's own home, and their real agent.
        raise CcrError("demo.no_windows")
    ending: Future[None] = Future()

    def run() -> None:
        try:
            # A file, because a pipe that nobody reads would stall the program, and a closed one would kill it.
            with tempfile.TemporaryFile() as complaints:
                status = subprocess.call(
                    command,
                    env=variables,
                    cwd=paths.home(),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=complaints,
                    start_new_session=True,
                )
                complaints.seek(0)
                reason = complaints.read(400).decode(errors="replace").strip() or f"exit {status}"
        except OSError as error:
            status, reason = 1, error.strerror or ""
        if status:
            ending.set_exception(CcrError("windows.cannot_start", name=label, reason=reason))
        else:
            ending.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    with suppress(TimeoutError):
        ending.result(_FAILS_WITHIN)
    return ending


def open_in_editor(folder: str) -> None:
    if has_mac_application("Visual Studio Code"):
        command = ["open", "-a", "Visual Studio Code", folder]
    elif shutil.which("code"):
        command = ["code", folder]
    else:
        raise CcrError("web.no_editor")
    start("VS Code", command, environment())
