"""A pseudo-terminal that notes when each piece of output arrived, and works out the screens afterwards."""

import fcntl
import os
import queue
import re
import select
import signal
import struct
import subprocess
import termios
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Self

import psutil
import pyte

from benchmarks.stores import BenchmarkError, Store

COLUMNS, LINES = 160, 48
ENTER, ESCAPE, DOWN, PAGE_DOWN = "\r", "\x1b", "\x1b[B", "\x1b[6~"

_TIMEOUT = 180.0
_PAUSE = 0.08
_IDLE = 0.1
# A program that gets no answer to one of these waits for a second or more.
_ANSWERS = {
    b"\x1b[6n": b"\x1b[2;1R",
    b"\x1b[5n": b"\x1b[0n",
    b"\x1b[c": b"\x1b[?62;22c",
    b"\x1b[0c": b"\x1b[?62;22c",
    b"\x1b]10;?": b"\x1b]10;rgb:dddd/dddd/dddd\x1b\\",
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
}
_QUESTION = re.compile(b"|".join(map(re.escape, _ANSWERS)))
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b[P_].*?\x1b\\|\x1b\[[<=>][\d;]*[a-zA-Z]|\x1b\[\?[\d;]*(?:[mnu]|\$p)", re.DOTALL)
_SWITCH_SCREENS = re.compile(rb"\x1b\[\?1049[hl]")


def control(letter: str) -> str:
    return chr(ord(letter.upper()) - 64)


def alt(letter: str) -> str:
    return ESCAPE + letter


def session_members(leader: int) -> Iterator[psutil.Process]:
    """Unlike a process's descendants, these include the ones whose parents have ended."""
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == leader:
                yield psutil.Process(pid)


class Terminal:
    def __init__(self, store: Store, *command: str, env: dict[str, str] | None = None) -> None:
        self._screen = pyte.Screen(COLUMNS, LINES)
        self._stream = pyte.ByteStream(self._screen)
        self._arrivals: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
        self._is_closing = False
        self.text = ""
        """The screen, as far as it has been worked out."""
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", LINES, COLUMNS, 0, 0))
        self.process = subprocess.Popen(
            [store.which(command[0]), *command[1:]],
            env=store.env | (env or {}),
            cwd=store.home,
            preexec_fn=lambda: os.login_tty(slave),
        )
        os.close(slave)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Hang up, as closing a window does."""
        self._is_closing = True
        self._reader.join()
        os.close(self._master)
        self.process.send_signal(signal.SIGHUP)
        self.process.wait()
        # fast-resume spins for ever without its terminal, which would slow every later row.
        for left in session_members(self.process.pid):
            with suppress(psutil.Error):
                if left.name() == "fr":
                    left.kill()

    def _read(self) -> None:
        with suppress(OSError):
            while not self._is_closing:
                if select.select([self._master], [], [], 0.1)[0]:
                    output = os.read(self._master, 1 << 16)
                    self._arrivals.put((time.perf_counter(), output))
                    for question in _QUESTION.findall(output):
                        os.write(self._master, _ANSWERS[question])

    def _screens(self, pause: float) -> Iterator[float]:
        """Wait for a pause in the output, so as not to compete with the program; then step through its screens."""
        arrived, deadline = [], time.monotonic() + 1
        with suppress(queue.Empty):
            while time.monotonic() < deadline:
                arrived.append(self._arrivals.get(timeout=pause))
        for moment, output in arrived:
            self._stream.feed(_SWITCH_SCREENS.sub(b"\x1b[2J\x1b[H", _UNKNOWN_TO_PYTE.sub(b"", output)))
            rows = (self._screen.buffer[y] for y in range(LINES))
            self.text = "\n".join("".join([row[x].data for x in range(COLUMNS)]).rstrip() for row in rows)
            yield moment

    def _press(self, keys: str) -> float:
        pressed_at = time.perf_counter()
        os.write(self._master, keys.encode())
        return pressed_at

    def time_until(self, keys: str, holds: Callable[[str], object]) -> float:
        """Seconds from the keys to the first screen of which something holds."""
        pressed_at = self._press(keys)
        while time.perf_counter() - pressed_at < _TIMEOUT:
            if moments := [moment for moment in self._screens(_PAUSE) if moment > pressed_at and holds(self.text)]:
                return moments[0] - pressed_at
        raise BenchmarkError(f"{keys!r} did not lead to the screen expected:\n{self.text}")

    def time_to_settle(self, keys: str = "", view: Callable[[str], object] = str) -> float | None:
        """Seconds from the keys until a view of the screen is first as it ends up; None if it ends as it began."""
        before = view(self.text)
        pressed_at = self._press(keys)
        self._wait_until_idle()
        seen = [(moment, view(self.text)) for moment in self._screens(pause=0)]
        if not seen or seen[-1][1] == before:
            return None
        return next(moment for moment, one in seen if one == seen[-1][1]) - pressed_at

    def _wait_until_idle(self) -> None:
        """A still screen proves nothing, since an answer may be on its way. Processes that do nothing do."""
        before, deadline = None, time.monotonic() + _TIMEOUT
        while time.monotonic() < deadline:
            time.sleep(_IDLE)
            used, is_busy = {}, False
            for process in session_members(self.process.pid):
                with suppress(psutil.Error):
                    used[process.pid] = sum(process.cpu_times()[:2])
                    is_busy |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            if used == before and not is_busy:
                return
            before = used
        raise BenchmarkError(f"the terminal's processes never came to rest:\n{self.text}")
