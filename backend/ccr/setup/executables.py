"""ccr's own executables: where they are, links to them, and other programs that have the same names."""

import filecmp
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress

from ccr import paths, tools
from ccr.render import units
from ccr.render.messages import t
from ccr.setup.report import Finding, Level

BACKEND = "ccr-backend"
NAMES = ("ccr", "ccc", BACKEND)


def own(name: str) -> str:
    """An executable of the installation that is running."""
    folder, running = os.path.split(os.path.realpath(sys.argv[0]))
    # Under `python -m ccr`, what is running is not one of them.
    return os.path.join(folder if running in NAMES else os.path.realpath(sysconfig.get_path("scripts")), name)


def is_own(path: str) -> bool:
    return os.path.realpath(path) == own(os.path.basename(path))


def _is_ccr(path: str) -> bool:
    """Whether an executable starts any installation of this program."""
    with suppress(OSError), open(path, "rb") as file:
        # The shims of pyenv and mise are the same file under every name.
        twin = os.path.join(os.path.dirname(path), BACKEND)
        return b"ccr.cli.entry" in file.read(4096) or (path != twin and filecmp.cmp(path, twin, shallow=False))
    return False


def foreign(name: str) -> str | None:
    """Another program of that name on PATH, such as claude-code-router's `ccr`."""
    return next((path for path in tools.find_programs(name) if not _is_ccr(path)), None)


def install_dir() -> str:
    return paths.from_env("CCR_INSTALL_DIR", "~/.local/bin")


def private_link_dir() -> str:
    return os.path.join(paths.data_dir(), "path")


def backend_folder() -> str | None:
    """A folder that holds this `ccr-backend` and is fit for PATH. A virtual environment's would add its python too."""
    for folder in (os.path.dirname(os.path.abspath(sys.argv[0])), install_dir(), *os.get_exec_path()):
        is_environment = os.path.exists(os.path.join(folder, "../pyvenv.cfg"))
        if os.path.isabs(folder) and not is_environment and is_own(os.path.join(folder, BACKEND)):
            return folder
    return None


def link_backend_privately() -> str:
    folder = paths.make_private_dir(private_link_dir())
    replace_link(os.path.join(folder, BACKEND), own(BACKEND))
    return folder


def replace_link(link: str, target: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(link)
    os.symlink(target, link)


def links() -> list[str]:
    """The links to this installation in the install folder."""
    candidates = (os.path.join(install_dir(), name) for name in NAMES)
    return [path for path in candidates if os.path.islink(path) and is_own(path)]


def link_all() -> Iterator[Finding]:
    os.makedirs(install_dir(), exist_ok=True)
    linked = []
    for name in NAMES:
        link = os.path.join(install_dir(), name)
        is_taken = os.path.lexists(link) and not (os.path.islink(link) and _is_replaceable(link))
        if other := link if is_taken else name != BACKEND and foreign(name):
            if not is_taken and os.path.lexists(link):
                os.unlink(link)
            yield Finding(Level.NOTE, t("setup.not_linked", name=name, other=units.folder(other)))
        else:
            replace_link(link, own(name))
            linked.append(name)
    if linked:
        yield Finding(Level.GOOD, t("setup.linked", names=", ".join(linked), folder=units.folder(install_dir())))


def _is_replaceable(link: str) -> bool:
    """A link to another installation of ccr, or to one that is gone."""
    if os.path.exists(link):
        return _is_ccr(link)
    return bool({"ccr", "ccr-sessions"} & set(os.path.dirname(os.readlink(link)).split(os.sep)))
