"""Asks ripgrep what matches. An answer is None if there is no ripgrep or it failed."""

import os
from collections.abc import Iterator, Sequence
from itertools import batched

from ccr import tools

# Left to itself, ripgrep reads the user's config, and transcodes after a BOM.
_OPTIONS = ("--no-config", "--encoding=none")


def files_matching(pattern: str, files: Sequence[str]) -> set[str] | None:
    found: set[str] = set()
    for batch in _batches(files):
        if (printed := _run(["--files-with-matches", "--null"], pattern, batch)) is None:
            return None
        found.update(os.fsdecode(printed).split("\0")[:-1])
    return found


def records_matching(pattern: str, files: Sequence[str]) -> list[tuple[str, int]] | None:
    """Each matching record's file and start, in files of records that end in NUL."""
    options = ["--null-data", "--with-filename", "--null", "--byte-offset", "--no-line-number", "--max-columns=1"]
    if (printed := _run(options, pattern, files)) is None:
        return None
    fields = os.fsdecode(printed).split("\0")
    return [(path, int(rest.partition(":")[0])) for path, rest in zip(fields[::2], fields[1::2], strict=False)]


def _run(options: list[str], pattern: str, files: Sequence[str]) -> bytes | None:
    if (program := tools.ripgrep()) is None:
        return None
    import subprocess

    command = [program, *_OPTIONS, *options, "--regexp", pattern, "--", *files]
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return None
    return result.stdout if result.returncode in (0, 1) else None


def _batches(files: Sequence[str]) -> Iterator[Sequence[str]]:
    longest = max(map(len, files), default=0)
    count = max(os.sysconf("SC_ARG_MAX") // 3 // (longest + 9), 1)
    return batched(files, count, strict=False)
