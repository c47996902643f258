"""Asks ripgrep which files match."""

import os
from collections.abc import Iterator, Sequence

from ccr import tools

# Left to itself, ripgrep reads the user's config, stops at binary-looking bytes, and transcodes after a BOM.
_OPTIONS = ("--no-config", "--text", "--encoding=none", "--no-messages", "--files-with-matches", "--null")


def files_matching(pattern: str, files: Sequence[str]) -> set[str] | None:
    """None if there is no ripgrep or it failed, in which case the caller must look at every file."""
    program = tools.ripgrep()
    if program is None:
        return None

    import subprocess

    found: set[str] = set()
    for batch in _batches(files):
        try:
            result = subprocess.run(
                [program, *_OPTIONS, "--regexp", pattern, "--", *batch], stdin=subprocess.DEVNULL, capture_output=True
            )
        except OSError:
            return None
        if result.returncode not in (0, 1):
            return None
        found.update(os.fsdecode(result.stdout).split("\0")[:-1])
    return found


def _batches(files: Sequence[str]) -> Iterator[Sequence[str]]:
    longest = max(map(len, files), default=0)
    count = max(os.sysconf("SC_ARG_MAX") // 3 // (longest + 9), 1)
    return (files[start : start + count] for start in range(0, len(files), count))
