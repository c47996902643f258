"""What searches derive from the database, in parts that are written once: folded text, and its word index.

Text cannot be taken out of a word index, so a trash deletes the shards that hold the session, and the rest stay.
A session that changes goes into a new shard. In the text, each session's title and passages are followed by a NUL.
"""

import os
from collections.abc import Iterator
from contextlib import closing
from math import ceil
from typing import IO

from msgspec import DecodeError, Struct, msgpack

from ccr import atomic, paths
from ccr.index.cache import Cache, mark_derived, names_in
from ccr.index.rows import Rows, TextVersion
from ccr.model import Passage
from ccr.search import word_index
from ccr.search.folding import fold_passages
from ccr.search.word_index import WordIndex
from ccr.sources.discovery import digest, stamp_of

_TEXT, _CONTENTS = "text", "contents"
SMALLEST = 1_500_000
"""The least that a full shard holds, in bytes."""
# More of them make a trash cheaper, and each key of a search dearer.
_FULL_SHARDS = 12
_START_BITS = 32


class Stretch(Struct, array_like=True, gc=False):
    version: int
    address: int
    """Its shard and where it starts there. The word index knows a session by this."""
    length: int


Stretches = dict[str, Stretch]
"""By key."""


class Contents(Struct):
    stamp: int
    """Of the files, as ccr left them."""
    stretches: Stretches
    state: bytes = b""


class Order(Struct):
    """A shard that is to be made."""

    number: int
    sessions: list[TextVersion]
    size: int = 0


def address_of(shard: int, start: int) -> int:
    return shard << _START_BITS | start


def place_of(address: int) -> tuple[int, int]:
    return divmod(address, 1 << _START_BITS)


def numbers_in(stretches: Stretches) -> set[int]:
    return {place_of(stretch.address)[0] for stretch in stretches.values()}


def version_of(session: TextVersion) -> int:
    return digest((session.title, session.checksum))


def passages_of(rows: Rows, key: str, title: str) -> list[Passage]:
    """As they were written, one for each line of the folded text."""
    return [Passage("title", title), *rows.passages(key)]


def _stamp(folder: str) -> int:
    """It follows links."""
    names = sorted(name for name in os.listdir(folder) if name != _CONTENTS and not name.startswith("."))
    return digest([stamp_of(f"{folder}/{name}") for name in names])


def seal(folder: str, stretches: Stretches, state: bytes = b"") -> None:
    atomic.write(f"{folder}/{_CONTENTS}", msgpack.encode(Contents(_stamp(folder), stretches, state)))


def is_as_sealed(folder: str, contents: Contents) -> bool:
    return contents.stamp == _stamp(folder)


def contents_of(folder: str) -> Contents | None:
    """None unless it was sealed, and every file is exactly as it was then."""
    try:
        with open(f"{folder}/{_CONTENTS}", "rb") as listing:
            contents = msgpack.decode(listing.read(), type=Contents)
        return contents if is_as_sealed(folder, contents) else None
    except OSError, DecodeError:
        return None


def found_in(root: str) -> dict[int, Stretches]:
    names = filter(str.isdigit, names_in(root))
    return {int(name): contents.stretches for name in names if (contents := contents_of(f"{root}/{name}"))}


def plan(shards: dict[int, Stretches], rows: Rows, may_tidy: bool) -> tuple[Stretches, list[Order]]:
    """The stretches that can stay, and the shards that will hold the other sessions, newest first.

    Tidying gives up each shard that is mostly stale, and the small ones that are not much larger than the new one.
    """
    sessions = rows.text_versions()
    versions = {session.key: version_of(session) for session in sessions}
    current = [{key: one for key, one in held.items() if versions.get(key) == one.version} for held in shards.values()]
    sizes = {key: one.length for held in current for key, one in held.items()}
    sizes |= (missing := rows.text_sizes(versions.keys() - sizes.keys()))
    full, due = max(ceil(sum(sizes.values()) / _FULL_SHARDS), SMALLEST), sum(missing.values())
    kept: Stretches = {}
    for held, all_held in sorted(zip(current, shards.values(), strict=True), key=lambda pair: _size(pair[0])):
        size = _size(held)
        if may_tidy and (2 * size < _size(all_held) or size <= min(2 * due, full // 2)):
            due += size
        else:
            kept |= held
    orders: list[Order] = []
    even_part = due / max(ceil(due / full), 1)
    for session in (session for session in sessions if session.key not in kept):
        if not orders or orders[-1].size > even_part:
            orders.append(Order(int.from_bytes(os.urandom(4)) >> 1, []))  # A number is never used again.
        orders[-1].sessions.append(session)
        orders[-1].size += sizes[session.key]
    return kept, orders


def _size(stretches: Stretches) -> int:
    return sum(one.length for one in stretches.values())


def fill(order: Order, rows: Rows, text: IO[bytes], folder: str | None) -> tuple[Stretches, WordIndex]:
    stretches: Stretches = {}

    def documents() -> Iterator[tuple[int, list[Passage]]]:
        for session in order.sessions:
            passages, address = passages_of(rows, session.key, session.title), address_of(order.number, text.tell())
            stretches[session.key] = Stretch(version_of(session), address, text.write(fold_passages(passages)))
            text.write(b"\0")
            yield address, passages

    return stretches, word_index.build(documents(), folder)


def write_in_worker(root: str, state: bytes | None, order: Order) -> Stretches:
    with closing(Cache.in_state(state)) as cache:
        return write(root, order, Rows(cache))


def write(root: str, order: Order, rows: Rows) -> Stretches:
    folder = paths.make_private_dir(f"{root}/{order.number}")
    mark_derived(folder, [session.row for session in order.sessions])
    with open(f"{folder}/{_TEXT}", "wb", opener=paths.open_private) as text:
        stretches, _ = fill(order, rows, text, folder)
    seal(folder, stretches)
    return stretches


def join(folders: list[str], into: str) -> None:
    """A folder of links, in which several shards are one word index. Each one's text is under its number."""
    word_index.join(folders, paths.make_private_dir(into))
    for folder in folders:
        os.symlink(f"{folder}/{_TEXT}", f"{into}/{os.path.basename(folder)}")
