"""Parsing changed sessions into the values that the database stores, on all cores when there is enough to do."""

from array import array
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

from msgspec import MsgspecError, msgpack

from ccr.index.text import CacheWriteError, TextWriter
from ccr.model import Problem, Request
from ccr.sources.base import Progress, Scan, Source, StartOverError, Unit, bad_file

_WORTH_FORKING = 6 << 20
_BYTES_PER_FILE = 50_000  # what opening a session and creating its text files costs, as bytes parsed


class Saved(NamedTuple):
    """What the database holds from a session's last scan."""

    problems: bytes
    requests: bytes
    state: bytes
    folded_size: int
    original_size: int


class Job(NamedTuple):
    source: Source
    store: str
    unit: Unit
    text_stem: str | None
    saved: Saved | None
    """None unless the last scan can be continued."""

    @property
    def cost(self) -> int:
        """Roughly how many bytes there are to parse."""
        return _BYTES_PER_FILE + (0 if self.saved else sum(file.size for file in self.unit.files))


class Encoded(NamedTuple):
    summary: bytes
    details: bytes
    problems: bytes
    requests: bytes
    state: bytes
    request_keys: bytes
    generation: int
    started_at: float
    last_active: float
    folded_size: int
    original_size: int


def scan_all(jobs: list[Job]) -> Generator[list[tuple[Job, Encoded | Problem]], None, None]:
    """Batches of outcomes. A bad file costs only its own job."""
    if sum(job.cost for job in jobs) < _WORTH_FORKING:
        yield [(job, _outcome(_run(job))) for job in jobs]
        return

    from ccr.index.workers import in_parallel

    for source in {job.source for job in jobs}:
        source.prepare_to_scan()
    unfinished = dict(enumerate(jobs))
    with closing(in_parallel(_run, jobs)) as batches:
        for batch in batches:
            yield [(unfinished.pop(position), _outcome(result)) for position, result in batch]
    # The system kills a worker that takes too much memory. Give each of its leftovers a process of its own.
    for job in unfinished.values():
        results = [result for batch in in_parallel(_run, [job]) for _, result in batch]
        yield [(job, _outcome(results[0]) if results else bad_file(job.unit.files[0].path, MemoryError()))]


def _outcome(result: tuple[str, tuple[object, ...]]) -> Encoded | Problem:
    kind, values = result
    if kind == "cache":
        raise CacheWriteError(*values)
    return Encoded._make(values) if kind == "scanned" else Problem("bad_file", str(values[0]), detail=str(values[1]))


def _run(job: Job) -> tuple[str, tuple[object, ...]]:
    """Only plain tuples can cross from a worker."""
    try:
        return "scanned", tuple(_encode(*_scan(job)))
    except CacheWriteError as error:
        return "cache", error.args
    except Exception as error:
        problem = bad_file(job.unit.files[0].path, error)
        return "failed", (problem.path, problem.detail)


def _scan(job: Job) -> tuple[Scan, tuple[int, int]]:
    if saved := job.saved:
        try:
            progress = Progress(
                saved.state,
                msgpack.decode(saved.requests, type=list[Request]),
                msgpack.decode(saved.problems, type=list[Problem]),
            )
            writer = TextWriter(job.text_stem, (saved.folded_size, saved.original_size))
            return job.source.scan(job.unit, progress, writer.add), writer.finish()
        except (StartOverError, MsgspecError):
            pass
    writer = TextWriter(job.text_stem)
    return job.source.scan(job.unit, None, writer.add), writer.finish()


def _encode(scan: Scan, text_sizes: tuple[int, int]) -> Encoded:
    return Encoded(
        msgpack.encode(scan.session),
        msgpack.encode(scan.details),
        msgpack.encode(scan.problems),
        msgpack.encode(scan.requests),
        scan.state,
        array("q", [request.key for request in scan.requests]).tobytes(),
        scan.generation,
        scan.session.started_at,
        scan.session.last_active,
        *text_sizes,
    )
