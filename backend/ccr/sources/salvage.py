"""The slow path for a line that msgspec rejects: keep every part of it that makes sense."""

import json
import re
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin

import msgspec

from ccr.sources.jsonl import Count

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_UNUSABLE = object()


def salvage(data: bytes, record_type: Any) -> Any:
    """A value of that type, or None."""
    try:
        # A crash can leave NULs in front of the next record.
        value = json.loads(data.decode(errors="replace").strip("\0\ufeff\n"), strict=False)
        record = _fit(_without_surrogates(value), record_type)
    except ValueError, RecursionError, MemoryError:  # this path takes several times a line's size
        return None
    return None if record is _UNUSABLE else record


def _without_surrogates(value: Any) -> Any:
    if isinstance(value, str):
        return _LONE_SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_without_surrogates(item) for item in value]
    if isinstance(value, dict):
        return {_without_surrogates(key): _without_surrogates(item) for key, item in value.items()}
    return value


@cache
def _fields(struct: type[msgspec.Struct]) -> tuple[msgspec.structs.FieldInfo, ...]:
    return msgspec.structs.fields(struct)


def _fit(value: Any, expected: Any) -> Any:
    """`value` as the expected type, leaving out the fields and items that are of another."""
    if expected is msgspec.Raw:
        return msgspec.Raw(msgspec.json.encode(value))
    for option in get_args(expected) if get_origin(expected) in (Union, UnionType) else (expected,):
        if isinstance(value, dict) and isinstance(option, type) and issubclass(option, msgspec.Struct):
            present = (field for field in _fields(option) if field.encode_name in value)
            fitted = ((field.name, _fit(value[field.encode_name], field.type)) for field in present)
            return option(**{name: item for name, item in fitted if item is not _UNUSABLE})
        if isinstance(value, list) and get_origin(option) is list:
            items = (_fit(item, get_args(option)[0]) for item in value)
            return [item for item in items if item is not _UNUSABLE]
    try:
        # Agents record usage as the server sent it, and a gateway may send "12" or 12.0.
        return msgspec.convert(value, expected, strict=expected not in (Count, Count | None))
    except msgspec.ValidationError:
        return _UNUSABLE
