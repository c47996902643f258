"""Transport: requests from fzf's bindings, and the answers. `shell/picker.sh` has the other end."""

import os
import select
import signal
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_REQUESTS = 7
_FAILURES = {b"no_fzf": "picker.fzf_failed", b"no_fifo": "picker.no_fifo"}


class Request(NamedTuple):
    verb: str
    argument: str
    rows: list[str]
    """First fields: of the row under the cursor or, for a key, of the marked rows if there are any."""
    position: int
    marks: int
    height: int
    query: str
    made_at: float
    """When fzf asked, which is long before the backend reads it if that is starting or busy."""


class Answer:
    def __init__(self, descriptor: int, client_pid: int) -> None:
        self._descriptor = descriptor
        self._client_pid = client_pid
        os.set_blocking(descriptor, True)
        # The client starts `cat` on this, while the answer is still being worked out.
        self._write(b"\n")

    def is_awaited(self) -> bool:
        """Asks about the process, because on macOS `select` cannot tell that a FIFO has lost its reader."""
        return _signal(self._client_pid, 0)

    def send(self, text: str | Iterator[str]) -> None:
        for piece in [text] if isinstance(text, str) else text:
            self._write(piece.encode(errors="replace"))
        os.close(self._descriptor)

    def _write(self, data: bytes) -> None:
        remaining = memoryview(data)
        with suppress(BrokenPipeError):
            while remaining:
                remaining = remaining[os.write(self._descriptor, remaining) :]


class Channel:
    def __init__(self, fifo_prefix: str) -> None:
        self.is_closed = False
        """fzf has ended."""
        self.failure: str | None = None
        """Why it ended, as a key of the message catalogue, if that was not the user's doing."""
        self.typed: str | None = None
        """A query whose rows fzf is about to ask for."""
        self._fifo_prefixes = (fifo_prefix, f"/tmp/{os.path.basename(fifo_prefix)}")
        self._fzf_pid = 0
        self._unread = b""
        self._alarm, self._alarm_writer = os.pipe()
        os.set_inheritable(_REQUESTS, False)

    def receive(self, timeout: float | None) -> list[tuple[Request, Answer]]:
        self.typed = None
        ready = select.select([_REQUESTS, self._alarm], [], [], timeout)[0]
        if self._alarm in ready:
            os.read(self._alarm, 64)
        if _REQUESTS not in ready:
            return []
        data = os.read(_REQUESTS, 1 << 16)
        self.is_closed = not data
        *lines, self._unread = (self._unread + data).split(b"\n")
        self.failure = next((_FAILURES[line] for line in lines if line in _FAILURES), self.failure)
        self.typed = next((one[1:].decode(errors="replace") for one in lines[::-1] if one[:1] == b"\x1e"), None)
        return [accepted for line in lines if (accepted := self._accept(line.decode(errors="replace")))]

    def wake(self) -> None:
        """Make `receive` return. Any thread may call this."""
        os.write(self._alarm_writer, b".")

    def poke(self) -> None:
        """Have fzf ask for news. A resize is the one event that another process can cause without a socket."""
        if self._fzf_pid and not self.is_closed:
            _signal(self._fzf_pid, signal.SIGWINCH)

    def _accept(self, line: str) -> tuple[Request, Answer] | None:
        """None if the client has gone, as fzf kills a preview or a reload when a newer one starts."""
        try:
            *numbers, words, query = line.split("\x1f", 6)
            client_pid, self._fzf_pid, position, marks, height = (int(number or 0) for number in numbers)
            verb, argument, *rows = words.split("\t")
        except ValueError:
            return None
        descriptor = self._open_fifo(client_pid)
        if descriptor is None:
            return None
        made_at = os.fstat(descriptor).st_mtime
        rows = list(filter(None, rows))
        request = Request(verb, argument, rows, position, marks, height, query, made_at)
        return request, Answer(descriptor, client_pid)

    def _open_fifo(self, client_pid: int) -> int | None:
        paths = [f"{prefix}.{client_pid}" for prefix in self._fifo_prefixes]
        if client_pid > 0 and not any(map(os.path.lexists, paths)):
            # Something has cleared the temp folder. No answer can reach the client, which would wait for ever.
            _signal(client_pid, signal.SIGTERM)
        for path in paths:
            with suppress(OSError):
                try:
                    if os.lstat(path).st_uid == os.getuid():
                        return os.open(path, os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
                finally:
                    os.unlink(path)
        return None


def _signal(pid: int, number: int) -> bool:
    try:
        os.kill(pid, number)
    except OSError:
        return False
    return True
