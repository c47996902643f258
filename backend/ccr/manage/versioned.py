"""The JSON files that ccr stores. Each has a version, and a newer one is refused."""

from typing import TypeVar

import msgspec

from ccr.errors import CcrError

VERSION = 1
T = TypeVar("T")


def encode(value: object) -> bytes:
    # Unlike msgspec, json can handle a file name that is not valid UTF-8.
    import json

    return json.dumps(msgspec.to_builtins(value), indent=2).encode() + b"\n"


def decode(content: bytes, kind: type[T], path: str, if_damaged: str) -> T:
    """`if_damaged` is the key of the error to raise."""
    import json

    try:
        fields = json.loads(content)
        if msgspec.convert(msgspec.convert(fields, dict).get("version"), int) > VERSION:
            raise CcrError("changes.newer_format", path=path)
        return msgspec.convert(fields, kind)
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise CcrError(if_damaged, path=path, reason=error) from error
