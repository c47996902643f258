"""`setup` and its reverse, step by step."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress

from ccr import paths, sources
from ccr.errors import CcrError, MisuseError
from ccr.manage import archive
from ccr.render import units
from ccr.render.messages import t
from ccr.setup import block, executables, fetching, shells
from ccr.setup.report import Finding, Level, reason, shell_path
from ccr.setup.shells import Choices, RcFile

_SPARE_NAME = "ccrs"
# A function of one of these names would be a syntax error, or would call itself.
_SHELL_WORDS = """
    _ and argparse begin break builtin case cd command continue coproc do done elif else end esac eval exec fi for
    foreach function fzf if in local nocorrect not or printf read repeat return select set sh source status string
    switch test then time until while
"""
_RESERVED = {*_SHELL_WORDS.split(), shells.SPARE_CCC, *executables.NAMES[1:], *sources.AGENTS}


def check_name(name: str) -> None:
    if not re.fullmatch(shells.NAME_PATTERN, name) or name in _RESERVED:
        raise MisuseError("setup.bad_name", name=name)


def choose(name: str | None, tip: bool | None) -> Choices:
    """What was asked for, else what was chosen last time, else a name that hides no other program."""
    saved = shells.saved_choices(shells.every_rc_file())
    if name is None:
        is_taken = saved.name == shells.DEFAULT_NAME and executables.foreign(saved.name)
        name = _SPARE_NAME if is_taken else saved.name
    return Choices(name, saved.tip if tip is None else tip, spares_ccc=bool(executables.foreign("ccc")))


def add_blocks(choices: Choices) -> Iterator[Finding]:
    if other := executables.foreign(choices.name):
        yield Finding(Level.WARNING, t("setup.shadows", name=choices.name, other=units.folder(other)))
    elif choices.name != shells.DEFAULT_NAME and (other := executables.foreign(shells.DEFAULT_NAME)):
        text = t("setup.renamed", other=units.folder(other), name=choices.name)
        yield Finding(Level.WARNING, text, t("setup.choose_name", name=choices.name))
    if other := executables.foreign("ccc"):
        yield Finding(Level.WARNING, t("setup.renamed", other=units.folder(other), name=shells.SPARE_CCC))
    if not (files := shells.rc_files()):
        yield Finding(Level.WARNING, t("setup.no_shell"))
        return
    folder = executables.backend_folder() or executables.link_backend_privately()
    for file in files:
        yield _add_block(file, shells.body(file.shell, choices, folder))


def _add_block(file: RcFile, body: str) -> Finding:
    values = {"shell": file.shell, "path": units.folder(file.path)}
    try:
        had_block = block.read(file.path)[0] is not None
        if not had_block and shells.is_loaded_otherwise(file):
            return Finding(Level.GOOD, t("setup.loaded_otherwise", **values))
        key = "updated" if had_block else "added" if os.path.exists(file.path) else "created"
        return Finding(Level.GOOD, t(f"setup.block_{key if block.write(file.path, body) else 'current'}", **values))
    except (OSError, CcrError) as error:
        remedy = t("setup.add_by_hand", lines=body.partition("\n")[2]) if isinstance(error, OSError) else ""
        return Finding(Level.BROKEN, t("setup.cannot_change", reason=reason(error), **values), remedy)


def provide_tools() -> Iterator[Finding]:
    for tool in fetching.TOOLS:
        yield from fetching.provide(tool)


def uninstall(with_links: bool) -> Iterator[Finding]:
    """Removes only what is named here: the data folder also holds deleted sessions, which cannot be rebuilt."""
    # Last first, since one file may lie in a folder that was made for an earlier one.
    for file in reversed(shells.every_rc_file()):
        values = {"shell": file.shell, "path": units.folder(file.path)}
        try:
            if block.remove(file.path):
                key = "setup.block_removed" if os.path.exists(file.path) else "setup.file_removed"
                yield Finding(Level.GOOD, t(key, **values))
        except (OSError, CcrError) as error:
            text = t("setup.cannot_change", reason=reason(error), **values)
            yield Finding(Level.BROKEN, text, t("setup.remove_by_hand", start=block.START, end=block.END))
    for tool in fetching.TOOLS:
        yield from fetching.take_back(tool)
    for link in executables.links() if with_links else ():
        os.unlink(link)
        yield Finding(Level.GOOD, t("setup.removed", path=units.folder(link)))
    shutil.rmtree(executables.private_link_dir(), ignore_errors=True)
    for folder in (paths.tools_dir(), paths.data_dir()):
        with suppress(OSError):
            os.rmdir(folder)


def leftovers(with_program: bool) -> Iterator[Finding]:
    """What an uninstall leaves, and how to remove it."""
    if os.path.isdir(paths.cache_dir()):
        yield Finding(Level.NOTE, t("setup.cache_stays", path=units.folder(paths.cache_dir())))
    if os.path.isdir(archive.folder()):
        yield Finding(Level.NOTE, t("keep.archive_stays", path=units.folder(archive.folder())))
    if with_program:
        is_from_script = paths.is_within(os.path.realpath(sys.prefix), os.path.realpath(paths.data_dir()))
        command = " ".join(["rm -r", *map(shell_path, [sys.prefix, *executables.links()])])
        yield Finding(Level.NOTE, t("setup.program_stays"), command if is_from_script else t("setup.use_installer"))
