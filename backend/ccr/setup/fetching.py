"""Getting fzf and ripgrep into ccr's own folder, and taking them out again."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ccr import atomic, paths, tools
from ccr.errors import CcrError
from ccr.render import units
from ccr.render.messages import t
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

    def describe(self, path: str) -> str:
        return t("setup.tool", tool=self.package, version=dotted(tools.version_of(path)), path=units.folder(path))


TOOLS = (
    Tool("fzf", "fzf", tools.FZF_FLOOR, tools.fzf, Level.BROKEN),
    Tool("ripgrep", "rg", (0,), tools.ripgrep, Level.NOTE),
)


def provide(tool: Tool) -> Iterator[Finding]:
    """Download a tool, unless there is one that runs and is new enough."""
    if found := tool.find():
        yield Finding(Level.GOOD, tool.describe(found))
        return
    for old in tools.find_programs(tool.program)[:1]:
        yield Finding(Level.NOTE, t("setup.too_old", tool=tool.describe(old), floor=dotted(tool.floor)))
    from ccr.setup import releases

    yield Finding(Level.NOTE, t("setup.fetching", tool=tool.package))
    try:
        _discard(tool)
        paths.make_private_dir(paths.tools_dir())
        atomic.write(tool.path, releases.download(tool.program), mode=0o700)
        if tools.version_of(tool.path) < tool.floor:
            raise CcrError("setup.fetched_unfit")
    except (CcrError, OSError) as error:
        _discard(tool)
        yield Finding(Level.NOTE, t("setup.fetch_failed", reason=reason(error)))
        text = t(f"setup.no_{tool.package}", floor=dotted(tool.floor))
        yield Finding(tool.if_missing, text, t(f"setup.get_{tool.package}"))
    else:
        yield Finding(Level.GOOD, t("setup.fetched", tool=tool.describe(tool.path)))


def take_back(tool: Tool) -> Iterator[Finding]:
    # ccr 0.1 left this file when it had Homebrew install the package.
    if os.path.exists(receipt := os.path.join(paths.tools_dir(), f"{tool.package}.brew")):
        os.unlink(receipt)
        yield Finding(Level.NOTE, t("setup.brew_stays", tool=tool.package), f"brew uninstall {tool.package}")
    if os.path.lexists(tool.path):
        yield Finding(Level.GOOD, t("setup.removed", path=units.folder(tool.path)))
    _discard(tool)


def _discard(tool: Tool) -> None:
    # ccr 0.1 could make a conda environment here.
    shutil.rmtree(os.path.join(paths.tools_dir(), f"{tool.package}.conda"), ignore_errors=True)
    for path in (tool.path, tool.path + atomic.DRAFT_SUFFIX):
        with suppress(OSError):
            os.unlink(path)
