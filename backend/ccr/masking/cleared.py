"""Digests of the texts and sessions in which nothing was found, so that showing them again need not look again."""

import os
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder

from xxhash import xxh3_128_digest

from ccr import paths

_MOST_BYTES = 1 << 20


@cache
def _rules_version() -> bytes:
    spec, ours = PathFinder.find_spec("kingfisher_sdk"), os.scandir(os.path.dirname(__file__))
    files = [spec.origin or "" if spec else "", *(file.path for file in ours if file.name.endswith(".py"))]
    return repr(sorted((status.st_ino, status.st_ctime_ns) for status in map(os.stat, files))).encode()


@cache
def _known(path: str) -> bytearray:
    with suppress(OSError), open(path, "rb") as file:
        if len(data := file.read(_MOST_BYTES)) < _MOST_BYTES:
            return bytearray(data)
        os.unlink(path)
    return bytearray()


def has(text: bytes) -> bool:
    return xxh3_128_digest(_rules_version() + text) in _known(paths.cleared_texts_file())


def add(text: bytes) -> None:
    digest, path = xxh3_128_digest(_rules_version() + text), paths.cleared_texts_file()
    if len(known := _known(path)) < _MOST_BYTES:
        known += digest
        with suppress(OSError), open(path, "ab", opener=paths.open_private) as file:
            file.write(digest)
