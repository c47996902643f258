"""Digests of the texts in which the rule set found nothing, so that showing them again need not load it."""

import os
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder

from xxhash import xxh3_128_digest

from ccr import __version__, paths

_DIGEST_SIZE = 16
_MOST = 10_000


@cache
def _rule_set_version() -> bytes:
    spec = PathFinder.find_spec("kingfisher_sdk")
    status = os.stat(spec.origin or "" if spec else "")
    return f"{__version__} {status.st_ino} {status.st_ctime_ns} ".encode()


@cache
def _known(path: str) -> set[bytes]:
    with suppress(OSError), open(path, "rb") as file:
        if len(data := file.read(_MOST * _DIGEST_SIZE)) < _MOST * _DIGEST_SIZE:
            return {data[start : start + _DIGEST_SIZE] for start in range(0, len(data), _DIGEST_SIZE)}
        os.unlink(path)
    return set()


def has(text: bytes) -> bool:
    return xxh3_128_digest(_rule_set_version() + text) in _known(paths.cleared_texts_file())


def add(text: bytes) -> None:
    digest, path = xxh3_128_digest(_rule_set_version() + text), paths.cleared_texts_file()
    if len(known := _known(path)) < _MOST:
        known.add(digest)
        with suppress(OSError), open(path, "ab", opener=paths.open_private) as file:
            file.write(digest)
