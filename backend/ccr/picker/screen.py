"""The first screen: saved by one run, so that the next can paint before Python has started."""

import os
from contextlib import suppress

from ccr import paths
from ccr.picker import fzf
from ccr.picker.fzf import Fzf
from ccr.picker.view import View

_ROWS = 80
_PLACES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")
_LOOKS = ("HOME", "CCR_LANG", "LC_ALL", "LC_MESSAGES", "LANG", "NO_COLOR", "FZF_DEFAULT_OPTS", "FZF_DEFAULT_OPTS_FILE")


def script() -> str:
    return os.path.join(paths.shell_dir(), "picker.sh")


def first_screen(view: View, fzf_program: Fzf) -> tuple[str, str]:
    """fzf's options, and the rows to show until the backend has fresh ones."""
    query = view.state.query
    options = fzf.picker_options(fzf_program, view.has_several_agents, view.prompt(), view.header(), query)
    return options, view.first_rows(0 if query else _ROWS)


def save(view: View, program: str, fzf_program: Fzf) -> None:
    """`view` must be in the default state. `screen_is_current` in picker.sh reads what this writes."""
    stores = view.catalog.stores
    places = dict.fromkeys((*_PLACES, *(name for store in stores for name in store.agent.variables)))
    values = [os.environ.get(name, "") for name in places]
    if not all(os.path.isabs(value) for value in values if value):
        return
    links = [(store.root, os.path.realpath(store.root)) for store in stores if os.path.exists(store.root)]
    options, rows = first_screen(view, fzf_program)
    lines = [
        fzf_program.path,
        " ".join((".".join(map(str, fzf_program.version)), *places, *_LOOKS)),
        *values,
        *(os.environ.get(name, "") for name in _LOOKS),
        "--",
        *(path for link, target in links if link != target for path in (link, target)),
        "--",
        rows,
    ]
    files = {"picker": script() + "\n", f"{program}.options": options, f"{program}.rows": "\n".join(lines)}
    view.catalog.cache_files(paths.saved_screens_dir(), {name: os.fsencode(text) for name, text in files.items()})


def find_fzf(program: str) -> Fzf:
    return _saved_fzf(program) or fzf.find()


def _saved_fzf(program: str) -> Fzf | None:
    """The fzf that the last run found new enough, which saves asking for its version again."""
    path = os.path.join(paths.saved_screens_dir(), f"{program}.rows")
    with suppress(OSError, ValueError), open(path, "rb") as file:
        found = os.fsdecode(file.readline(4096).rstrip(b"\n"))
        is_unchanged = os.path.basename(found) == "fzf" and os.stat(found).st_ctime <= os.stat(path).st_mtime
        version = tuple(map(int, file.readline(4096).partition(b" ")[0].split(b".")))
        return Fzf(found, version) if is_unchanged and os.access(found, os.X_OK) else None
    return None


def discard(program: str) -> None:
    with suppress(OSError):
        os.unlink(os.path.join(paths.saved_screens_dir(), f"{program}.rows"))
