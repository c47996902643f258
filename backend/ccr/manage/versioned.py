"""The JSON files that ccr stores. Each has a version, and a newer one is refused."""

import os
from contextlib import suppress

import msgspec

from ccr.errors import CcrError

VERSION = 1


def check_paths(*paths: str) -> None:
    """For a `__post_init__`. JSON can spell a NUL or a lone surrogate, and no call to the system takes either."""
    for path in paths:
        if b"\0" in os.fsencode(path):
            raise ValueError(f"impossible path {path!r}")


def encode(value: object) -> bytes:
    # Unlike msgspec, json can handle a file name that is not valid UTF-8.
    import json

    return json.dumps(msgspec.to_builtins(value), indent=2).encode() + b"\n"


def _loaded(content: bytes) -> object:
    """Every command reads the pins, and importing json takes 3 ms."""
    with suppress(ValueError, msgspec.MsgspecError):
        return msgspec.json.decode(content)
    import json

    return json.loads(content)


def decode[T](content: bytes, kind: type[T], path: str, if_damaged: str) -> T:
    """`if_damaged` is the key of the error to raise."""
    try:
        fields = _loaded(content)
        if msgspec.convert(msgspec.convert(fields, dict).get("version"), int) > VERSION:
            raise CcrError("changes.newer_format", path=path)
        return msgspec.convert(fields, kind)
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise CcrError(if_damaged, path=path, reason=error) from error
