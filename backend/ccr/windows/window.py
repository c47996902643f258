"""One new window, and whether the agent came up in it."""

import os
import time
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread

import psutil

from ccr.errors import CcrError
from ccr.launch import Plan
from ccr.windows import startup, terminals
from ccr.windows.terminals import Terminal

# Long enough to answer macOS, which asks for permission the first time.
PATIENCE = 45
# How long an agent must last to count as started. One that the shell does not know may yet come from direnv.
_SETTLES_IN = {"found": 0.7, "missing": 5.0}
_NOT_FOUND = "127"


class Window:
    def __init__(self, terminal: Terminal, plan: Plan, title: str) -> None:
        """Opens it. Raises CcrError if the terminal fails at once."""
        self.terminal = terminal
        self.plan = plan
        self.outcome: Future[float] = Future()
        """When the agent started, by the monotonic clock; or a CcrError."""
        self._script = startup.write_script(plan)
        self._log = startup.log_of(self._script)
        try:
            terminals.run(terminal, self._script, title)
        except CcrError:
            _remove(self._script, self._log)
            raise
        Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        try:
            failure = self._failure()
        except OSError:
            failure = CcrError("windows.no_sign", command=self.plan.command[0], terminal=self.terminal.label)
        _remove(self._log)
        if failure:
            self.outcome.set_exception(failure)
        else:
            self.outcome.set_result(time.monotonic())

    def _failure(self) -> CcrError | None:
        values = {"command": self.plan.command[0], "terminal": self.terminal.label}
        deadline, notes = time.monotonic() + PATIENCE, dict[str, str]()
        while time.monotonic() < deadline:
            time.sleep(0.05)
            # Before the notes are read, since the shell makes its last one and then gives way to a prompt.
            is_lost = "pid" in notes and not self._is_still_ours(int(notes["pid"]))
            was_ready, notes = "agent" in notes, startup.read_notes(self._log)
            if status := notes.get("status"):
                key = "windows.not_found" if status == _NOT_FOUND else "windows.agent_failed"
                return None if status == "0" else CcrError(key, status=status, **values)
            if "agent" in notes and not was_ready:
                deadline = time.monotonic() + _SETTLES_IN[notes["agent"]]
            elif is_lost and not was_ready:
                return CcrError("windows.never_ran", **values)
        return None if "agent" in notes else CcrError("windows.no_sign", **values)

    def _is_still_ours(self, pid: int) -> bool:
        """Not once a start-up file has ended the shell, or put another in its place."""
        try:
            arguments = psutil.Process(pid).cmdline()
        except (psutil.Error, OSError) as error:
            return not isinstance(error, psutil.NoSuchProcess)
        # There are none for a moment during an exec.
        return not arguments or os.path.basename(self._script) in " ".join(arguments)


def _remove(*paths: str) -> None:
    for path in paths:
        with suppress(OSError):
            os.unlink(path)
