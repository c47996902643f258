"""Requests from fzf's bindings, and the answers. `shell/picker.sh` has the other end."""

import os
import select
from contextlib import suppress
from typing import NamedTuple

_REQUESTS = 7


class Request(NamedTuple):
    client: str
    fzf_pid: int
    verb: str
    argument: str
    row: str
    """The id under the cursor; for some actions, a file with the marked ids."""
    position: int
    selected: int
    query: str


class Channel:
    def __init__(self, fifo_prefix: str) -> None:
        self.is_closed = False
        """fzf has ended."""
        self.fzf_failed = False
        self._fifo_prefix = fifo_prefix
        self._unread = b""
        self._alarm, self._alarm_writer = os.pipe()
        os.set_inheritable(_REQUESTS, False)

    def receive(self, timeout: float | None) -> list[Request]:
        ready = select.select([_REQUESTS, self._alarm], [], [], timeout)[0]
        if self._alarm in ready:
            os.read(self._alarm, 64)
        if _REQUESTS not in ready:
            return []
        data = os.read(_REQUESTS, 1 << 16)
        self.is_closed = not data
        *lines, self._unread = (self._unread + data).split(b"\n")
        self.fzf_failed |= b"failed" in lines
        return [request for line in lines if (request := _parse(line))]

    def wake(self) -> None:
        """Make `receive` return. Any thread may call this."""
        os.write(self._alarm_writer, b".")

    def accept(self, request: Request) -> "Answer | None":
        """None if the client has gone, as fzf kills a preview or a reload when a newer one starts."""
        path = f"{self._fifo_prefix}.{request.client}"
        try:
            return Answer(os.open(path, os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW))
        except OSError:
            return None
        finally:
            with suppress(OSError):
                os.unlink(path)


class Answer:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        os.set_blocking(descriptor, True)
        # The client starts `cat` on this, while the answer is still being worked out.
        self._write(b"\n")

    def is_awaited(self) -> bool:
        """A FIFO's writing end becomes readable, with an error, once nobody has it open for reading."""
        return not select.select([self._descriptor], [], [], 0)[0]

    def send(self, text: str) -> None:
        self._write(text.encode(errors="replace"))
        os.close(self._descriptor)

    def _write(self, data: bytes) -> None:
        remaining = memoryview(data)
        with suppress(BrokenPipeError):
            while remaining:
                remaining = remaining[os.write(self._descriptor, remaining) :]


def _parse(line: bytes) -> Request | None:
    try:
        client, fzf_pid, verb, argument, row, position, selected, query = line.decode(errors="replace").split("\x1f", 7)
        return Request(
            str(int(client)), int(fzf_pid), verb, argument, row, int(position or 0), int(selected or 0), query
        )
    except ValueError:
        return None
