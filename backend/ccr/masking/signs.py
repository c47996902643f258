"""Finding, at the speed of reading, the few places in a session where something may be called a secret."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import batched

import hyperscan

from ccr import atomic, paths

BLOCK_SIZE = 256 << 10
_REACH = 400
"""Bytes on each side of a sign that hold the whole name and value."""
# Each rule that tells a secret by what goes before it needs one of these, in plain text and in JSON alike.
_NAME, _SPACE = r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key)(?:_\w+)?", r"[\\\"'`*\] \tt]"
_MIXED = r"[^\s\"'`\\<]*(?:\d[a-z]|[a-z]\d)"
_SIGNS = (
    rf"{_NAME}[\\\"'`*\] \t:=,>]+(?:(?:is|t|u003e|\w+ ?=)[\\\"'`* =]*)?{_MIXED}",
    rf"(?:pass(?:word|wd|phrase)|[_;-](?:pass|pwd?)|secret){_SPACE}*(?:[:=]|is [\\\"'`])",
    rf"{_NAME}[\\\"'`*\] \t:=,>]*[\"'`](?:[^\s\"'\\]+ )+{_MIXED}",
    r"pass(?:word|wd)?[\\\",\srnt]+value",
    r"://[^\s/@\"]*:[^\s\"]+@",
    r"://[\w-]+\d[\w-]*@",
    *("bearer ", "ion: basic ", "ion: token "),
)
# In JSON a command may be a list or hold backslashes, and a line may end with its string.
_SIGNS_TO_DECODE = (
    r"(?:[\snt\"]-u|--user)[ \\\"',]+[\w.@-]+:",
    r"m(?:ysql|ariadb)[a-z-]*[ \\\"][^|;&]*[ \"]-p",
    r"://[^\s/@\"]*:[^\s\"@]*\\\\[nrt][^\s\"]*@",
    r"login \S+[\\\srnt]+password ",
    *("sshpass", "redis-cli", ":5432:", "requirepass ", "(?-i)IDENTIFIED BY ", "temporary password "),
)


class NeedsDecodingError(Exception):
    """The raw text is not enough to tell what the secret is."""


def are_in(text: str) -> bool:
    return bool(_signs_in(text.encode(errors="replace")))


def passages_in(path: str) -> Iterator[str]:
    """The text around the signs in a file of JSON or plain text, without JSON's escapes."""
    for some in batched(_surroundings(path), 100, strict=False):
        yield _unescaped(b"\n\n".join(dict.fromkeys(some)).decode(errors="replace"))


def _surroundings(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        for position in range(0, os.fstat(file.fileno()).st_size, BLOCK_SIZE):
            lead = min(position, _REACH)
            block = os.pread(file.fileno(), lead + BLOCK_SIZE + _REACH, position - lead)
            stretches: list[list[int]] = []
            found = _signs_in(block)
            if any(number >= len(_SIGNS) for number, _ in found):
                raise NeedsDecodingError
            for end in (end for _, end in found if lead < end <= lead + BLOCK_SIZE):
                if not stretches or end - _REACH > stretches[-1][1]:
                    stretches.append([max(end - _REACH, 0), 0])
                stretches[-1][1] = end + _REACH
            for start, end in stretches:
                yield block[start:end]


def _signs_in(data: bytes) -> list[tuple[int, int]]:
    """The number of each, and where it ends."""
    found: list[tuple[int, int]] = []
    _patterns().scan(data, lambda number, start, end, flags, context: found.append((number, end)))
    return found


@cache
def _patterns() -> hyperscan.Database:
    """Compiling them takes longer than most scans, so they are kept in the cache, after their source."""
    signs = [sign.encode() for sign in (*_SIGNS, *_SIGNS_TO_DECODE)]
    source, path = b"\n".join(signs) + b"\0", paths.secret_signs_file()
    with suppress(OSError, hyperscan.error), open(path, "rb") as file:
        if file.read(len(source)) == source:
            patterns = hyperscan.loadb(file.read(), hyperscan.HS_MODE_BLOCK)
            patterns.scratch = hyperscan.Scratch(patterns)
            return patterns
    patterns = hyperscan.Database()
    patterns.compile(signs, list(range(len(signs))), flags=hyperscan.HS_FLAG_CASELESS)
    with suppress(OSError):
        atomic.write(path, source + hyperscan.dumpb(patterns))
    return patterns


def _unescaped(text: str) -> str:
    """JSON may be inside JSON, with its escapes doubled."""
    text = re.sub(r"\\\\+", r"\\", text)
    for escape, character in (("\\n", "\n"), ("\\r", "\n"), ("\\t", "\t"), ('\\"', '"'), ("\\/", "/")):
        text = text.replace(escape, character)
    return re.sub(r"\\u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*", lambda found: json.loads(f'"{found[0]}"'), text)
