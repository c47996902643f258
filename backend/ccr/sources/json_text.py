"""An agent's settings file: reading it, and changing one member but no other character of its text."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from ccr.errors import CcrError
from ccr.sources.discovery import stat_file

_BLANK = " \t\r\n"
_PUNCTUATION = re.compile(f"[{_BLANK},:]*")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_LINE_COMMENT = re.compile(r"[ \t]*//[^\r\n]*")


class _Member(NamedTuple):
    key: str
    key_start: int
    key_end: int
    value_start: int
    value_end: int


def without_comments(text: str) -> str:
    """They become spaces, so that every position stays."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def load_settings(path: str, has_comments: bool = False) -> tuple[str, dict[str, Any]]:
    """A file's exact text, and its settings. A missing or blank file has none."""
    try:
        with open(stat_file(path).path, "rb") as file:
            text = file.read().decode()
        plain = (without_comments(text) if has_comments else text).removeprefix("\ufeff").strip(_BLANK)
        return text, msgspec.json.decode(plain or "{}", type=dict[str, Any])
    except FileNotFoundError:
        return "", {}
    except OSError as error:
        raise CcrError("keep.unreadable", path=path, reason=error.strerror or error) from error
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise CcrError("keep.not_json", path=path, reason=error) from error


def with_member(text: str, key: str, value: object, inside: Sequence[str] = ()) -> str:
    """`text` must be a valid object, or blank, but for comments. A new member goes last, laid out like the one before.

    `inside` names the objects that hold the member, from the outermost. Any that is missing is made.
    """
    newline = "\r\n" if "\r\n" in text else "\n"
    if "{" not in without_comments(text):
        text = text.rstrip(_BLANK) + (newline if "/" in text else "") + "{}" + newline
    plain = without_comments(text)
    start, (key, *below) = plain.index("{"), (*inside, key)
    while below:
        holder = {member.key: member.value_start for member in _members(plain, start)}.get(key)
        if holder is None or plain[holder] != "{":
            break
        start, (key, *below) = holder, below
    for name in reversed(below):
        value = {name: value}
    written, members = json.dumps(value), list(_members(plain, start))
    if not members:
        line, end = plain[plain.rfind("\n", 0, start) + 1 :], plain.index("}", start)
        indent = newline + line[: len(line) - len(line.lstrip(" \t"))]
        return f'{text[:end].rstrip(_BLANK)}{indent}  "{key}": {written}{indent}{text[end:]}'
    if all(member.key != key for member in members):
        last = members[-1]
        indent = plain[len(plain[: last.key_start].rstrip(_BLANK)) : last.key_start]
        indent = indent[max(indent.rfind(newline), 0) :]
        colon, end = plain[last.key_end : last.value_start], last.value_end
        comment = found[0] if newline in indent and (found := _LINE_COMMENT.match(text, end)) else ""
        return f'{text[:end]},{comment}{indent}"{key}"{colon}{written}{text[end + len(comment) :]}'
    for member in reversed(members):
        if member.key == key:
            text = f"{text[: member.value_start]}{written}{text[member.value_end :]}"
    return text


def _members(text: str, start: int) -> Iterator[_Member]:
    def skip(position: int) -> int:
        return _PUNCTUATION.match(text, position).end()  # type: ignore[union-attr]

    decode = json.JSONDecoder().raw_decode
    end = start + 1
    while text[key_start := skip(end)] != "}":
        key, key_end = decode(text, key_start)
        _, end = decode(text, value_start := skip(key_end))
        yield _Member(key, key_start, key_end, value_start, end)
