"""Getting fzf and ripgrep into ccr's own folder, and taking them out again."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ccr import atomic, paths, tools
from ccr.errors import CcrError
from ccr.render import units
from ccr.render.messages import t
from ccr.setup.executables import replace_link
from ccr.setup.report import Finding, Level, dotted, reason


class Tool(NamedTuple):
    package: str
    program: str
    floor: tuple[int, ...]
    find: Callable[[], str | None]
    if_missing: Level

    @property
    def path(self) -> str:
        return os.path.join(paths.tools_dir(), self.program)

    @property
    def conda_prefix(self) -> str:
        return os.path.join(paths.tools_dir(), f"{self.package}.conda")

    @property
    def brew_receipt(self) -> str:
        """Exists if it was ccr that asked Homebrew for the package."""
        return os.path.join(paths.tools_dir(), f"{self.package}.brew")

    def describe(self, path: str) -> str:
        return t("setup.tool", tool=self.package, version=dotted(tools.version_of(path)), path=units.folder(path))


TOOLS = (
    Tool("fzf", "fzf", tools.FZF_FLOOR, tools.fzf, Level.BROKEN),
    Tool("ripgrep", "rg", (0,), tools.ripgrep, Level.NOTE),
)


def provide(tool: Tool) -> Iterator[Finding]:
    """Try each way of getting a tool until one gives a program that runs and is new enough."""
    if found := tool.find():
        yield Finding(Level.GOOD, tool.describe(found))
        return
    for old in tools.find_programs(tool.program)[:1]:
        yield Finding(Level.NOTE, t("setup.too_old", tool=tool.describe(old), floor=dotted(tool.floor)))
    for origin, fetch in _ways():
        yield Finding(Level.NOTE, t("setup.fetching", tool=tool.package, origin=origin))
        try:
            paths.make_private_dir(paths.tools_dir())
            fetch(tool)
            if tools.version_of(tool.path) < tool.floor:
                raise CcrError("setup.fetched_unfit")
        except (CcrError, OSError) as error:
            _discard(tool)
            yield Finding(Level.NOTE, t("setup.fetch_failed", origin=origin, reason=reason(error)))
        else:
            yield Finding(Level.GOOD, t("setup.fetched", tool=tool.describe(tool.path)))
            return
    floor = dotted(tool.floor)
    yield Finding(tool.if_missing, t(f"setup.no_{tool.package}", floor=floor), t(f"setup.get_{tool.package}"))


def take_back(tool: Tool) -> Iterator[Finding]:
    if os.path.exists(tool.brew_receipt):
        try:
            _run(["brew", "uninstall", tool.package])
            yield Finding(Level.GOOD, t("setup.brew_removed", tool=tool.package))
        except (CcrError, OSError) as error:
            text = t("setup.fetch_failed", origin="Homebrew", reason=reason(error))
            yield Finding(Level.WARNING, text, f"brew uninstall {tool.package}")
        os.unlink(tool.brew_receipt)
    if os.path.lexists(tool.path):
        yield Finding(Level.GOOD, t("setup.removed", path=units.folder(tool.path)))
    _discard(tool)


def _discard(tool: Tool) -> None:
    shutil.rmtree(tool.conda_prefix, ignore_errors=True)
    with suppress(OSError):
        os.unlink(tool.path)


def _ways() -> Iterator[tuple[str, Callable[[Tool], None]]]:
    if shutil.which("brew"):
        yield "Homebrew", _from_homebrew
    # `conda init` leaves only a shell function and one of these variables.
    names = ("micromamba", os.environ.get("MAMBA_EXE"), "mamba", "conda", os.environ.get("CONDA_EXE"))
    if conda := next(filter(None, map(shutil.which, filter(None, names))), None):
        yield "conda-forge", partial(_from_conda_forge, conda)
    yield t("setup.makers_release"), _from_release


def _run(command: list[str], **variables: str) -> str:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", env=os.environ | variables
    )
    if done.returncode:
        last_words = " ".join((done.stderr.strip() or done.stdout.strip()).splitlines()[-2:])
        raise CcrError("setup.command_failed", status=done.returncode, output=last_words)
    return done.stdout.strip()


def _from_homebrew(tool: Tool) -> None:
    executable = os.path.join(_run(["brew", "--prefix", tool.package]), "bin", tool.program)
    was_installed = os.path.exists(executable)
    _run(["brew", "upgrade" if was_installed else "install", tool.package], HOMEBREW_NO_INSTALL_CLEANUP="1")
    if not was_installed:
        atomic.write(tool.brew_receipt, b"")
    replace_link(tool.path, executable)


def _from_conda_forge(conda: str, tool: Tool) -> None:
    _discard(tool)
    command = [conda, "create", "--yes", "--prefix", tool.conda_prefix, "--override-channels", "--channel"]
    # With a package cache of its own, and off the user's list of environments, it leaves nothing to clean up.
    with tempfile.TemporaryDirectory(dir=paths.tools_dir()) as scratch:
        caches = dict.fromkeys(("CONDA_PKGS_DIRS", "MAMBA_ROOT_PREFIX", "XDG_CACHE_HOME"), scratch)
        _run([*command, "conda-forge", f"{tool.package}>={dotted(tool.floor)}"], **caches)
    _unlist(tool.conda_prefix)
    replace_link(tool.path, os.path.join(tool.conda_prefix, "bin", tool.program))


def _unlist(prefix: str) -> None:
    """micromamba 2.9 has no setting that stops it from listing a new environment."""
    listing = Path(paths.home(), ".conda/environments.txt")
    with suppress(OSError):
        if others := listing.read_bytes().replace(os.fsencode(os.path.realpath(prefix)) + b"\n", b""):
            listing.write_bytes(others)
        else:
            listing.unlink()
            listing.parent.rmdir()


def _from_release(tool: Tool) -> None:
    from ccr.setup import releases

    atomic.write(tool.path, releases.download(tool.program))
    os.chmod(tool.path, 0o700)
