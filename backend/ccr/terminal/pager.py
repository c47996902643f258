"""The user's pager."""

import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import IO

from ccr.render.messages import t

_COULD_NOT_START = (126, 127)
_MOST_MATCHES = 40
_TOO_QUICK_TO_READ = 1.0


def page(lines: list[str]) -> None:
    """Show lines on stdout, which is a terminal. less steps aside for text that fits the screen."""
    sys.stdout.flush()
    _show(lines, sys.stdout.buffer, ["-R", "-F"] if _program() == "less" else [])


def page_and_wait(lines: list[str], opening: int, terminal: IO[bytes], matches: Collection[str] = ()) -> None:
    """Show lines from the one with that index until the user is done, however few. In less, `n` finds `matches`."""
    program = _program()
    options = [f"+{opening + 1}"] if opening and program in ("less", "more", "most") else []
    if program == "less":
        if words := sorted((word for word in matches if word.isprintable() and re.search(r"\w", word)), key=len)[
            :_MOST_MATCHES
        ]:
            # Any sign becomes a dot. To less, a $ would end this option and make more options of the rest.
            pattern = "|".join(re.sub(r"[^\w -]", ".", word) for word in words)
            # Ctrl-K sets the pattern without moving. ccr has done the highlighting.
            options = ["-G", f"+/\x0b({pattern})\n{opening + 1}g"]
        # Undo any setting that quits by itself or leaves the text on the screen.
        options = ["-R", "-+F", "-+e", "-+X", *options]
    started = time.monotonic()
    has_paged = _show(lines, terminal, options)
    if not has_paged or (program != "less" and time.monotonic() - started < _TOO_QUICK_TO_READ):
        _write(terminal, ["", t("reader.press_enter")])
        with suppress(KeyboardInterrupt):
            os.read(terminal.fileno(), 1024)


def _command() -> str:
    return os.environ.get("PAGER", "less").strip() or "cat"


def _program() -> str:
    words = (word for word in _command().split() if "=" not in word)
    return os.path.basename(next(words, "").strip("'\""))


def _show(lines: list[str], terminal: IO[bytes], options: list[str]) -> bool:
    """False if the pager could not be started, and the lines were printed instead."""
    # LESS reaches a less that another pager starts.
    variables = {"LESS": "R", **os.environ}
    if sys.platform != "linux":
        # There, more is less under another name and reads MORE instead. Linux's own more refuses -R.
        variables["MORE"] = f"-R {os.environ.get('MORE', '')}".strip()
    # PAGER is shell code by convention.
    pager = subprocess.Popen(
        f"{_command()} {shlex.join(options)}",
        shell=True,
        stdin=subprocess.PIPE,
        stdout=terminal,
        stderr=terminal,
        env=variables,
    )
    assert pager.stdin
    with suppress(BrokenPipeError, KeyboardInterrupt), pager.stdin:
        _write(pager.stdin, lines)
    while pager.returncode is None:
        # Ctrl-C is the pager's: less uses it to stop a search.
        with suppress(KeyboardInterrupt):
            pager.wait()
    if pager.returncode in _COULD_NOT_START:
        _write(terminal, lines)
    return pager.returncode not in _COULD_NOT_START


def _write(stream: IO[bytes], lines: Iterable[str]) -> None:
    stream.writelines(f"{line}\n".encode(errors="replace") for line in lines)
    stream.flush()
