"""Hands a plan to the shell function, or carries it out when there is none."""

import os
import sys
import time
from contextlib import suppress

from ccr import paths
from ccr.errors import CcrError
from ccr.launch import Plan
from ccr.render import units
from ccr.render.messages import t
from ccr.terminal import output
from ccr.terminal.caller import Caller

_ARMED_SECONDS = 30


def hand_over(plan: Plan, caller: Caller) -> None:
    if caller.reply:
        _create(caller.reply, b"".join(os.fsencode(field) + b"\0" for field in plan.fields))
    elif plan.command:
        _become(plan)
    else:
        output.print_lines([plan.folder if not sys.stdout.isatty() else units.folder(plan.folder)])
        output.say(t("resume.no_function"))


def take_reply(path: str) -> Plan | None:
    """What `hand_over` left for a shell function, for a ccr that stands in for one."""
    data = _take(path)
    if not data:
        return None
    return Plan.from_fields(list(map(os.fsdecode, data.split(b"\0")[:-1])))


def _become(plan: Plan) -> None:
    from ccr.terminal import hooks

    sys.stdout.flush()
    os.chdir(plan.folder)
    environment = {**os.environ, "PWD": plan.folder}
    # Python sets this by itself in the C locale, and ignores SIGPIPE. The agent should inherit neither.
    if sys.flags.utf8_mode and "PYTHONUTF8" not in environment and environment.get("LC_CTYPE") == "C.UTF-8":
        del environment["LC_CTYPE"]
    environment = hooks.applied_to(environment) | dict(plan.variables)
    environment = {name: value for name, value in environment.items() if value or name not in plan.variables}
    import signal

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execvpe(plan.command[0], plan.command, environment)
    except FileNotFoundError as error:
        raise CcrError("resume.no_agent", command=plan.command[0]) from error


def _armed_path(caller: Caller) -> str:
    return os.path.splitext(caller.reply)[0] + ".armed"


def arm(caller: Caller, session_id: str) -> None:
    """Let the command line that the widget submits skip permissions once, without saying so in the history."""
    _take(_armed_path(caller))
    _create(_armed_path(caller), f"{session_id} {time.time()}".encode())


def take_armed(caller: Caller, session_id: str | None) -> bool:
    armed_id, _, moment = (_take(_armed_path(caller)) if caller.reply else b"").decode().rpartition(" ")
    return armed_id == session_id and time.time() - float(moment) < _ARMED_SECONDS


def _create(path: str, content: bytes) -> None:
    try:
        with open(path, "xb", opener=paths.open_private) as file:
            file.write(content)
    except OSError as error:
        _take(path)  # half a command must never run
        raise CcrError("sessions.no_temporary", folder=os.path.dirname(path), reason=error.strerror) from error


def _take(path: str) -> bytes:
    """Read and delete a file in the shared temporary folder, unless someone else put it there."""
    with suppress(OSError):
        if os.lstat(path).st_uid == os.getuid():
            with open(path, "rb") as file:
                os.unlink(path)
                return file.read()
    return b""
