"""Changing one member of a JSON object, and no other character of the text."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

_BLANK = " \t\r\n"
_PUNCTUATION = re.compile(f"[{_BLANK},:]*")


class _Member(NamedTuple):
    key: str
    key_start: int
    key_end: int
    value_start: int
    value_end: int


def with_member(text: str, key: str, value: int) -> str:
    """`text` must be a valid object, or blank. A new member goes last, laid out like the one before it."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if "{" not in text:
        text = text.rstrip(_BLANK) + "{}" + newline
    members = list(_members(text))
    if not members:
        return f'{text[: text.index("{") + 1]}{newline}  "{key}": {value}{newline}{text[text.index("}") :]}'
    if all(member.key != key for member in members):
        last = members[-1]
        indent = text[len(text[: last.key_start].rstrip(_BLANK)) : last.key_start]
        indent = indent[max(indent.rfind(newline), 0) :]
        colon = text[last.key_end : last.value_start]
        return f'{text[: last.value_end]},{indent}"{key}"{colon}{value}{text[last.value_end :]}'
    for member in reversed(members):
        if member.key == key:
            text = f"{text[: member.value_start]}{value}{text[member.value_end :]}"
    return text


def _members(text: str) -> Iterator[_Member]:
    def skip(position: int) -> int:
        return _PUNCTUATION.match(text, position).end()  # type: ignore[union-attr]

    decode = json.JSONDecoder().raw_decode
    end = text.index("{") + 1
    while text[key_start := skip(end)] != "}":
        key, key_end = decode(text, key_start)
        _, end = decode(text, value_start := skip(key_end))
        yield _Member(key, key_start, key_end, value_start, end)
