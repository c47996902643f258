"""The windows that the dashboard has opened lately, so that a second press does not start a second agent."""

import threading
import time

from ccr.errors import CcrError
from ccr.launch import Plan
from ccr.windows.terminals import Terminal
from ccr.windows.window import Window

# By then an agent has registered its session, and a press leads to the question about a running one.
_SAME_PRESS_WITHIN = 10


class Launches:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._windows: list[Window] = []

    def open(self, terminal: Terminal, plan: Plan, title: str) -> int:
        """The window's number. It is an earlier one, if that is doing the same."""
        with self._lock:
            for number, window in enumerate(self._windows):
                if (window.terminal.id, window.plan) == (terminal.id, plan) and _is_fresh(window):
                    return number
            self._windows.append(Window(terminal, plan, title))
            return len(self._windows) - 1

    def wait_for(self, number: int) -> None:
        """Raises CcrError unless the agent starts."""
        if number >= len(self._windows):
            raise CcrError("windows.forgotten")
        self._windows[number].outcome.result()


def _is_fresh(window: Window) -> bool:
    outcome = window.outcome
    if not outcome.done():
        return True
    return not (outcome.exception() or window.has_ended()) and time.monotonic() < outcome.result() + _SAME_PRESS_WITHIN
