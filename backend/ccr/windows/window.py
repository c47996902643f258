"""One new window, and whether the agent came up in it."""

import os
import time
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread

import psutil

from ccr.errors import CcrError
from ccr.launch import Plan
from ccr.sources.pids import SYSTEM_ERRORS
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
        self._pid = 0
        self._script = startup.write_script(plan)
        self._log = startup.log_of(self._script)
        try:
            self._launcher = terminals.run(terminal, self._script, title)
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

    def _failure(self) -> BaseException | None:
        values = {"command": self.plan.command[0], "terminal": self.terminal.label}
        deadline, notes = time.monotonic() + PATIENCE, dict[str, str]()
        while time.monotonic() < deadline:
            time.sleep(0.05)
            # Before the notes are read, since the shell makes its last one and then gives way to a prompt.
            is_lost = self.has_ended()
            was_ready, notes = "agent" in notes, startup.read_notes(self._log)
            self._pid = int(notes.get("pid", 0))
            if status := notes.get("status"):
                key = "windows.not_found" if status == _NOT_FOUND else "windows.agent_failed"
                return None if status == "0" else CcrError(key, status=status, **values)
            if not notes and self._launcher.done() and (refusal := self._launcher.exception()):
                _remove(self._script)
                return refusal  # as when the user denies macOS that permission
            if "agent" in notes and not was_ready:
                deadline = time.monotonic() + _SETTLES_IN[notes["agent"]]
            elif is_lost and not was_ready:
                return CcrError("windows.never_ran", **values)
        return None if "agent" in notes else CcrError("windows.no_sign", **values)

    def has_ended(self) -> bool:
        """Whether the shell is gone or another has its place: after the agent, or because of a start-up file."""
        try:
            arguments = psutil.Process(self._pid).cmdline() if self._pid else []
        except (psutil.Error, *SYSTEM_ERRORS) as error:
            return isinstance(error, psutil.NoSuchProcess)
        # There are none for a moment during an exec.
        return bool(arguments) and os.path.basename(self._script) not in " ".join(arguments)


def _remove(*paths: str) -> None:
    for path in paths:
        with suppress(OSError):
            os.unlink(path)
