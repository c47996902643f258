"""Runs a function over a list on all cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import closing, suppress
from typing import Any, cast

_MAX_WORKERS = 8
_SECONDS_PER_BATCH = 0.04
_WEIGHT_PER_TASK = 4 << 20
_STOP = signal.SIGUSR1
_work: Callable[[Any], Any]
"""Set in a worker."""
_is_stopped = False


def in_parallel[T, R](
    work: Callable[[T], R], items: Sequence[T], weigh: Callable[[T], int] = lambda item: _WEIGHT_PER_TASK
) -> Generator[list[tuple[T, R | None]]]:
    """Yield batches of items with their results, started in order. `weigh` gives about how many bytes one reads.

    A batch comes at short intervals, even if it is empty, so that the caller can do other things. The result is None
    for an item that ran out of memory.
    """
    tasks: list[list[T]] = []
    weights = list(map(weigh, items))
    room, given, total = 0, 0, sum(weights)
    for item, weight in zip(items, weights, strict=True):
        if room <= 0:
            # Small tasks bring the first results soon, and end evenly. In between, fewer cost less.
            tasks.append([])
            room = min(max(min(given, total - given) // _MAX_WORKERS, _WEIGHT_PER_TASK), 3 * _WEIGHT_PER_TASK)
        tasks[-1].append(item)
        room, given = room - weight, given + weight
    unfinished = yield from _run(work, tasks)
    # The system kills a worker that takes too much memory, which ends the whole pool. Find the culprit by halves.
    suspects = [[item for task in unfinished for item in task]] if unfinished else []
    while suspects:
        group = suspects.pop()
        if left := [task[0] for task in (yield from _run(work, [[item] for item in group]))]:
            if len(group) == 1:
                yield [(group[0], None)]
            else:
                suspects += filter(None, (left[len(left) // 2 :], left[: len(left) // 2]))


def in_order[T, R](work: Callable[[T], R], items: Sequence[T], per_task: int) -> Generator[R]:
    """`map`, for work that leans on what this process has in memory. Only a fork can share in that."""
    if not _may_fork():
        yield from map(work, items)
        return
    finished: dict[int, R | None] = {}
    weight = _WEIGHT_PER_TASK // per_task
    with closing(in_parallel(lambda n: work(items[n]), range(len(items)), lambda n: weight)) as batches:
        for position, item in enumerate(items):
            while position not in finished:
                finished.update(next(batches))
            yield finished.pop(position) or work(item)


def most_workers() -> int:
    return min(os.process_cpu_count() or 1, _MAX_WORKERS)


def _may_fork() -> bool:
    """Forking is much quicker than spawning, but not safe beside another thread."""
    return threading.active_count() == 1


def _run[T, R](
    work: Callable[[T], R], tasks: list[list[T]]
) -> Generator[list[tuple[T, R | None]], None, list[list[T]]]:
    """Returns the tasks that a dying worker left undone."""
    context = multiprocessing.get_context("fork" if _may_fork() else "spawn")
    workers = min(most_workers(), len(tasks))
    try:
        pool = ProcessPoolExecutor(workers, context, _prepare_worker, (os.getpid(), work))
    except OSError, NotImplementedError:  # a sandbox without semaphores, or a full disk
        for task in tasks:
            yield list(zip(task, _each(work, task), strict=True))
        return []
    waiting = tasks[::-1]
    running: dict[Future[list[R | None]], list[T]] = {}
    others = multiprocessing.active_children()
    try:
        while waiting or running:
            # A few at a time, so that results do not pile up in memory.
            while waiting and len(running) < 4 * workers:
                running[pool.submit(_do, waiting[-1])] = waiting[-1]
                waiting.pop()
            done = wait(running, _SECONDS_PER_BATCH, FIRST_COMPLETED).done
            batch = [pair for future in done for pair in zip(running[future], future.result(), strict=True)]
            running = {future: task for future, task in running.items() if future not in done}
            yield batch
        return []
    except BrokenExecutor:
        return [*running.values(), *reversed(waiting)]
    finally:
        # Stopping early must not wait for a worker that is in the middle of a huge file.
        for worker in set(multiprocessing.active_children()).difference(others) if running else ():
            with suppress(ProcessLookupError):
                os.kill(cast(int, worker.pid), _STOP)
        pool.shutdown(cancel_futures=True)


def _do(task: list[Any]) -> list[Any]:
    """A worker may die only in here: the pool would wait for ever for the rest of a result that is half sent."""
    signal.signal(_STOP, signal.SIG_DFL)
    if _is_stopped:
        os._exit(1)
    try:
        return _each(_work, task)
    finally:
        signal.signal(_STOP, _stop_at_next_task)


def _stop_at_next_task(number: int, frame: object) -> None:
    global _is_stopped
    _is_stopped = True


def _each[T, R](work: Callable[[T], R], task: list[T]) -> list[R | None]:
    results: list[R | None] = []
    for item in task:
        try:
            results.append(work(item))
        except MemoryError:
            results.append(None)
    return results


def _prepare_worker(parent: int, work: Callable[[Any], Any]) -> None:
    """The parent deals with the terminal's signals, and a worker ends soon after it, however that ends."""
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(1))
    signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
