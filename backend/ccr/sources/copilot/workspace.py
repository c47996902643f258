"""A session's `workspace.yaml`: one flat mapping, whose values may be quoted or span lines."""

import json
import re
from contextlib import suppress

from ccr import atomic
from ccr.sources.discovery import stat_file

_FIELD = re.compile(r"^(\w+):(.*(?:\n(?:[ \t].*|$))*)\n?", re.MULTILINE)


def _text(path: str) -> str:
    with open(stat_file(path).path, encoding="utf-8", errors="replace") as file:
        return file.read()


def read(path: str) -> dict[str, str]:
    """Each value on one line."""
    return {name: _scalar(value) for name, value in _FIELD.findall(_text(path))}


def _scalar(source: str) -> str:
    text = " ".join(filter(None, map(str.strip, source.split("\n"))))
    if text.startswith(("|", ">")):
        return text.partition(" ")[2]
    if text.startswith("'"):
        return text[1:-1].replace("''", "'")
    if text.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(text, strict=False)).encode(errors="replace").decode()
        return text[1:-1]
    return "" if text in ("null", "~") else text


def rename(path: str, name: str) -> None:
    """Write what `/rename` does."""
    rest = _FIELD.sub(lambda field: "" if field[1] in ("name", "user_named") else field[0], _text(path))
    atomic.edit(path, f"{rest.rstrip()}\nname: {json.dumps(name, ensure_ascii=False)}\nuser_named: true\n".encode())
