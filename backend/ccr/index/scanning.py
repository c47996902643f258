"""Decoding changed sessions into the values that the database stores, on all cores when there is enough to do."""

import os
from array import array
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from msgspec import MsgspecError, Struct, msgpack
from xxhash import xxh3_64

from ccr.model import Passage, Problem, session_key
from ccr.sources import titles
from ccr.sources.builder import Builder, Saved
from ccr.sources.discovery import Location, bad_file, digest, stamp_of
from ccr.sources.store import Store
from ccr.sources.summary import summarise

# A smaller session decodes in about 10 ms, so nothing is kept to carry on from.
WORTH_CONTINUING = 4 << 20
_WORTH_A_POOL = 24 << 20
_BYTES_PER_SESSION = 40_000  # what opening and summing up one costs, as bytes decoded


class Earlier(NamedTuple):
    """What the database holds from a session's last scan. The blobs are empty unless it can be continued."""

    passage_count: int
    checksum: int
    saved: bytes
    passages: bytes


class Job(NamedTuple):
    store: Store
    location: Location
    earlier: Earlier | None
    wants_lines: bool = False


class Scanned(Struct, gc=False):
    """The names are those of the database's columns."""

    store: str
    id: str
    key: str
    version: int
    path: bytes
    stamp: int
    cwd: str
    project: str
    title: str
    spare_title: str | None
    opening: int | None
    started_at: float
    last_active: float
    hidden: str | None
    summary: bytes
    details: bytes
    problems: bytes | None
    generation: int
    request_keys: bytes
    requests: bytes
    passage_count: int
    checksum: int
    outline: bytes
    passages: bytes
    saved: bytes
    marks: bytes
    work: bytes
    has_lost_text: bool
    row: int = 0
    """0 for a session that has none yet."""


def weight(job: Job) -> int:
    """Roughly how many bytes there are to decode. Checking those that were read before takes a twentieth as long."""
    return _BYTES_PER_SESSION + job.location.size // (20 if job.earlier and job.earlier.saved else 1)


def scan_all(jobs: list[Job]) -> Generator[list[tuple[Job, Scanned | Problem]]]:
    """Batches of outcomes. A bad file costs only its own job."""
    if sum(map(weight, jobs)) < _WORTH_A_POOL:
        yield [(job, _attempt(job)) for job in jobs]
        return
    from ccr.parallel import in_parallel

    with closing(in_parallel(_attempt, jobs, weight)) as batches:
        for batch in batches:
            yield [(job, outcome or bad_file(job.location.path, MemoryError())) for job, outcome in batch]


def _attempt(job: Job) -> Scanned | Problem:
    try:
        try:
            return _scan(job)
        except MsgspecError:  # what was saved is damaged
            return _scan(job._replace(earlier=job.earlier and job.earlier._replace(saved=b"")))
    except Exception as error:
        return bad_file(job.location.path, error)


def _scan(job: Job) -> Scanned:
    store, location, earlier, wants_lines = job
    stamp = stamp_of(location.path)
    out = Builder()
    out.wants_lines = wants_lines
    if earlier and earlier.saved:
        out.earlier = msgpack.decode(earlier.saved, type=Saved), msgpack.decode(earlier.passages, type=list[Passage])
    elif location.size >= WORTH_CONTINUING:
        out.earlier = Saved(), []
    store.decode(location, out)
    session, details, spare_title, requests, problems, work = summarise(store, location, out)
    session.key, session.store = session_key(store.id, location.id), store.id

    earlier_checksum, checksum = _checksums(out.passages, earlier.passage_count if earlier else 0)
    return Scanned(
        store.id,
        location.id,
        session.key,
        location.version,
        os.fsencode(location.path),
        stamp,
        session.cwd,
        session.repository or session.cwd,
        session.title,
        None if spare_title == session.title else spare_title,
        digest(titles.opening_of(session.title)) if spare_title else None,
        session.started_at,
        session.last_active,
        session.hidden,
        msgpack.encode(session),
        msgpack.encode(details),
        msgpack.encode(problems) if problems else None,
        out.facts.generation,
        array("q", requests).tobytes(),
        msgpack.encode(list(requests.values())),
        len(out.passages),
        checksum,
        msgpack.encode(([node.parent for node in out.draft.nodes], out.draft.current)),
        msgpack.encode(out.passages),
        msgpack.encode(out.saved) if out.earlier else b"",
        work.marks(),
        msgpack.encode(work),
        has_lost_text=earlier is not None and earlier_checksum != earlier.checksum,
    )


def _checksums(passages: list[Passage], count: int) -> Iterator[int]:
    """Of the first so many, and then of all."""
    running = xxh3_64()
    for part in (passages[:count], passages[count:]):
        running.update(b"".join([passage.text.encode() + b"\xff" for passage in part]))
        yield running.intdigest() >> 1
