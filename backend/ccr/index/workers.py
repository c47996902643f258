"""Runs a function over a list on all cores.

Plain forks, because multiprocessing takes longer to import and start than a small index takes to build, and its pool
hangs when a worker is killed. Workers end by themselves when the parent does.
"""

import marshal
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import NoReturn, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MAX_WORKERS = 8
_MAX_TICKETS = 2048  # two bytes each, so that all fit in the smallest pipe
_SECONDS_PER_BATCH = 0.04


def in_parallel(work: Callable[[T], R], items: Sequence[T]) -> Generator[list[tuple[int, R]], None, None]:
    """Yield batches of (position, result), started in the order of `items`. Results must suit `marshal`.

    A batch comes at short intervals, even if it is empty, so that the caller can do other things. An item whose worker
    died has no result.
    """
    per_ticket = len(items) // _MAX_TICKETS + 1
    tickets, ticket_writer = os.pipe()
    os.write(ticket_writer, b"".join(n.to_bytes(2) for n in range(-(-len(items) // per_ticket))))
    os.close(ticket_writer)
    buffers: dict[int, bytearray] = {}
    pids = []
    try:
        for _ in range(min(_cores(), _MAX_WORKERS, len(items))):
            reader, writer = _roomy_pipe()
            buffers[reader] = bytearray()
            if (pid := os.fork()) == 0:
                for descriptor in buffers:
                    os.close(descriptor)
                _serve(work, items, per_ticket, tickets, writer)
            pids.append(pid)
            os.close(writer)
        while buffers:
            results: list[tuple[int, R]] = []
            deadline = time.monotonic() + _SECONDS_PER_BATCH
            while buffers and (remaining := deadline - time.monotonic()) > 0:
                for reader in select.select(list(buffers), [], [], remaining)[0]:
                    if data := os.read(reader, 1 << 16):
                        buffers[reader] += data
                        results += _take_messages(buffers[reader])
                    else:
                        del buffers[reader]
                        os.close(reader)
            yield results
    finally:
        for descriptor in (tickets, *buffers):
            os.close(descriptor)
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _roomy_pipe() -> tuple[int, int]:
    """A worker should not stall while the parent is busy with earlier results."""
    reader, writer = os.pipe()
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 1 << 20)
    return reader, writer


def _serve(work: Callable[[T], R], items: Sequence[T], per_ticket: int, tickets: int, writer: int) -> NoReturn:
    try:
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        with open(writer, "wb") as results:
            while ticket := os.read(tickets, 2):
                start = int.from_bytes(ticket) * per_ticket
                for position in range(start, min(start + per_ticket, len(items))):
                    message = marshal.dumps((position, work(items[position])))  # type: ignore[arg-type]
                    results.write(len(message).to_bytes(8) + message)
                    results.flush()
    finally:
        os._exit(0)


def _take_messages(buffer: bytearray) -> list[tuple[int, R]]:
    messages = []
    while len(buffer) >= 8 and len(buffer) >= (end := 8 + int.from_bytes(buffer[:8])):
        messages.append(marshal.loads(buffer[8:end]))
        del buffer[:end]
    return messages
