"""Finding fzf and ripgrep."""

import os

from ccr import paths

FZF_FLOOR = (0, 60)


def find_programs(name: str) -> list[str]:
    """Every executable of that name: those on PATH, then ccr's own copy."""
    folders = (folder for folder in (*os.get_exec_path(), paths.tools_dir()) if os.path.isabs(folder))
    candidates = dict.fromkeys(os.path.join(folder, name) for folder in folders)
    return [path for path in candidates if os.path.isfile(path) and os.access(path, os.X_OK)]


def without_fzf_settings() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("FZF_")}


def version_of(program: str) -> tuple[int, ...]:
    """Empty if the program does not run. Distributions print versions such as `0.29 (devel)`."""
    import re
    import subprocess

    try:
        printed = subprocess.run([program, "--version"], capture_output=True, env=without_fzf_settings(), timeout=10)
    except OSError, subprocess.SubprocessError:
        return ()
    found = re.search(rb"\d+(?:\.\d+)+", printed.stdout)
    return tuple(map(int, found[0].split(b"."))) if found else ()


def fzf() -> str | None:
    """The first fzf that is new enough."""
    return next((path for path in find_programs("fzf") if version_of(path) >= FZF_FLOOR), None)


def ripgrep() -> str | None:
    return next(iter(find_programs("rg")), None)
