"""`doctor`'s look at the installation: the programs that ccr needs, the shells and the clipboard."""

import os
import platform
import shutil
from collections.abc import Iterator

from ccr import __version__, config, paths, sources, tools
from ccr.errors import CcrError
from ccr.render import units
from ccr.render.messages import t
from ccr.setup import block, executables, fetching, shells
from ccr.setup.report import Finding, Level, dotted, reason, shell_path


def config_file() -> list[Finding]:
    """Call it before anything reads that file. One that is bad is set aside, so that the other checks can run."""
    try:
        sources.listed_by("ccr")
    except CcrError as error:
        config.set_aside()
        return [Finding(Level.BROKEN, reason(error), t("doctor.without_config"))]
    return []


def programs() -> Iterator[Finding]:
    yield Finding(Level.GOOD, f"ccr {__version__}, Python {platform.python_version()}")
    for tool in fetching.TOOLS:
        if found := tool.find():
            yield Finding(Level.GOOD, tool.describe(found))
            continue
        text = t(f"setup.no_{tool.package}", floor=dotted(tool.floor))
        for old in tools.find_programs(tool.program)[:1]:
            text = t("doctor.only_old", need=text, tool=tool.describe(old))
        yield Finding(tool.if_missing, text, t("doctor.setup_gets_it"))
    yield _clipboard()


def _clipboard() -> Finding:
    import pyperclip

    if os.environ.get("SSH_TTY") or os.environ.get("SSH_CONNECTION"):
        return Finding(Level.NOTE, t("doctor.clipboard_remote"))
    # When pyperclip finds nothing, what it returns is false.
    copy: object = pyperclip.determine_clipboard()[0]
    if copy:
        return Finding(Level.GOOD, t("doctor.clipboard"))
    return Finding(Level.NOTE, t("doctor.no_clipboard"), t("doctor.get_clipboard"))


def shell_integration() -> Iterator[Finding]:
    files = shells.rc_files()
    if not files:
        yield Finding(Level.WARNING, t("setup.no_shell"))
    yield from map(_rc_file, files)
    yield _backend()
    choices = shells.saved_choices(files)
    functions = {choices.name, shells.SPARE_CCC if choices.spares_ccc else "ccc"}
    for name in dict.fromkeys((choices.name, *executables.NAMES[:2])):
        if other := executables.foreign(name):
            if name in functions:
                yield Finding(Level.WARNING, t("doctor.name_clash", other=units.folder(other)), t("doctor.rename"))
            else:
                yield Finding(Level.NOTE, t("doctor.other_program", other=units.folder(other)))


def _rc_file(file: shells.RcFile) -> Finding:
    values = {"shell": file.shell, "path": units.folder(file.path)}
    try:
        body = block.read(file.path)[0]
    except (OSError, CcrError) as error:
        return Finding(Level.WARNING, t("doctor.bad_rc", reason=reason(error), **values), t("doctor.mend_then_setup"))
    if body is None:
        if shells.is_loaded_otherwise(file):
            return Finding(Level.GOOD, t("setup.loaded_otherwise", **values))
        level = Level.WARNING if file.shell == shells.login_shell() else Level.NOTE
        return Finding(level, t("doctor.no_block", **values), t("doctor.run_setup"))
    if "\r" in body:
        return Finding(Level.BROKEN, t("doctor.block_crlf", **values), t("doctor.run_setup"))
    if shells.word(shells.entry_file(file.shell), file.shell) not in body:
        return Finding(Level.WARNING, t("doctor.block_stale", **values), t("doctor.run_setup"))
    if not os.path.isfile(shells.entry_file(file.shell)):
        text = t("doctor.no_shell_code", shell=file.shell, path=units.folder(paths.shell_dir()))
        return Finding(Level.BROKEN, text, t("doctor.reinstall"))
    return Finding(Level.GOOD, t("doctor.block", **values))


def _backend() -> Finding:
    found = shutil.which(executables.BACKEND)
    if not found:
        folder = shell_path(executables.backend_folder() or os.path.dirname(executables.own(executables.BACKEND)))
        return Finding(Level.WARNING, t("doctor.no_backend"), t("doctor.add_to_path", folder=folder))
    # A version manager's shim is no link, and may well lead here.
    if os.path.islink(found) and not executables.is_own(found):
        return Finding(Level.WARNING, t("doctor.other_backend", path=units.folder(found)), t("doctor.keep_one"))
    return Finding(Level.GOOD, t("doctor.backend", path=units.folder(found)))
