"""Which files each shell reads when it starts, and the lines that load ccr from them."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from typing import NamedTuple

from ccr import paths
from ccr.errors import CcrError
from ccr.launch import quote
from ccr.render.messages import t
from ccr.setup import block
from ccr.setup.report import shell_path

ENTRY_FILES = {"bash": "bash/ccr.bash", "zsh": "zsh/ccr.plugin.zsh", "fish": "fish/conf.d/ccr.fish"}
DEFAULT_NAME = "ccr"
NAME_PATTERN = r"[A-Za-z_][A-Za-z0-9_-]*"

# In the order that bash tries them. It reads only the first that exists.
_BASH_LOGIN_FILES = (".bash_profile", ".bash_login", ".profile")
_LOADS_CCR = re.compile(
    r"^[^#\n]*(\bcc[rc](-backend)? init\b|\bccr\.(bash|fish|plugin\.zsh)\b|\b(zinit|antidote|antigen|zplug) .*\bccr\b)"
    r"|^\s*plugins\+?=\([^)]*(?<![\w-])ccr(?![\w-])",
    re.M,
)
SPARE_CCC = "cccs"


class RcFile(NamedTuple):
    shell: str
    path: str


class Choices(NamedTuple):
    """What the user may choose about the block. The block itself remembers it for the next `setup`."""

    name: str = DEFAULT_NAME
    tip: bool = False
    spares_ccc: bool = False
    """Another program is named ccc, so that function is `cccs`."""


def entry_file(shell: str) -> str:
    return os.path.join(paths.shell_dir(), ENTRY_FILES[shell])


def login_shell() -> str:
    return os.path.basename(os.environ.get("SHELL", ""))


def _in_home(name: str) -> str:
    return os.path.join(paths.home(), name)


def _zsh_folder() -> str:
    """ZDOTDIR is often set in ~/.zshenv and not exported, so only zsh knows it."""
    with suppress(OSError, subprocess.SubprocessError):
        command = ["zsh", "-c", r'printf "\0%s\0" "${ZDOTDIR:-$HOME}"']
        printed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10).stdout
        if found := re.search(rb"\0(/[^\0]*)\0", printed):
            return os.fsdecode(found[1])
    return paths.from_env("ZDOTDIR", "~")


def _text_outside_block(path: str) -> str:
    with suppress(OSError, CcrError):
        return block.read(path)[1]
    return ""


def _files_of(shell: str) -> list[str]:
    if shell == "zsh":
        return [os.path.join(_zsh_folder(), ".zshrc")]
    if shell == "fish":
        return [os.path.join(paths.from_env("XDG_CONFIG_HOME", "~/.config"), "fish/config.fish")]
    files = [_in_home(".bashrc")]
    if sys.platform == "darwin":
        # Its terminals start login shells, which skip .bashrc.
        profiles = [_in_home(name) for name in _BASH_LOGIN_FILES]
        profile = next(filter(os.path.exists, profiles), profiles[0])
        if not re.search(r"^[^#\n]*\.bashrc", _text_outside_block(profile), re.M):
            files.append(profile)
    return files


def rc_files() -> list[RcFile]:
    """The files of the shells that are installed."""
    shells = (shell for shell in ENTRY_FILES if shutil.which(shell) or shell == login_shell())
    return _distinct([RcFile(shell, path) for shell in shells for path in _files_of(shell)])


def every_rc_file() -> list[RcFile]:
    """Wherever a block may be, even if its shell or the variable that placed it has gone since."""
    usual = [RcFile("bash", _in_home(name)) for name in (".bashrc", *_BASH_LOGIN_FILES)]
    usual += [RcFile("zsh", _in_home(".zshrc")), RcFile("fish", _in_home(".config/fish/config.fish"))]
    return _distinct([RcFile(shell, path) for shell in ENTRY_FILES for path in _files_of(shell)] + usual)


def _distinct(files: list[RcFile]) -> list[RcFile]:
    by_target: dict[str, RcFile] = {}
    for file in files:
        by_target.setdefault(os.path.realpath(file.path), file)
    return list(by_target.values())


def is_loaded_otherwise(file: RcFile) -> bool:
    """Whether a plugin manager, or a line of the user's own, loads ccr already."""
    folder = os.path.dirname(file.path)
    if file.shell == "fish" and os.path.exists(os.path.join(folder, "conf.d/ccr.fish")):
        return True
    antidote_list = _text_outside_block(os.path.join(folder, ".zsh_plugins.txt")) if file.shell == "zsh" else ""
    return bool(
        re.search(r"^[^#\s]*/ccr(\s|$)", antidote_list, re.M) or _LOADS_CCR.search(_text_outside_block(file.path))
    )


def saved_choices(files: list[RcFile]) -> Choices:
    for file in files:
        with suppress(OSError, CcrError):
            if body := block.read(file.path)[0]:
                name = re.search(rf"CCR_CMD[= ]({NAME_PATTERN})", body)
                return Choices(name[1] if name else DEFAULT_NAME, "printf" in body, "CCC_CMD" in body)
    return Choices()


def word(path: str, shell: str) -> str:
    """A path in a block. Starting from $HOME lets one rc file serve several machines."""
    return shell_path(path, shell, home='"$HOME"')


def body(shell: str, choices: Choices, backend_folder: str) -> str:
    """The block's lines. They use builtins only, so no process starts with the shell."""
    entry, folder = word(entry_file(shell), shell), word(backend_folder, shell)
    tip = quote(t("setup.tip", name=choices.name), shell)
    is_renamed = choices.name != DEFAULT_NAME
    # The folder goes last on PATH, where it can shadow nothing.
    if shell == "fish":
        opening, closing = f"if test -r {entry}", "end"
        lines = [
            f"command -q ccr-backend; or set -gx PATH $PATH {folder}",
            f"set -g CCR_CMD {choices.name}" if is_renamed else "",
            f"set -g CCC_CMD {SPARE_CCC}" if choices.spares_ccc else "",
            f"set -ga fish_function_path {word(os.path.join(paths.shell_dir(), 'fish/functions'), shell)}",
            f"source {entry}",
            f"if status is-interactive; printf '%s\\n' {tip}; end" if choices.tip else "",
        ]
    else:
        # Other shells read ~/.profile too, and some people source one shell's rc file from another's.
        opening, closing = f'if [ -n "${{{shell.upper()}_VERSION-}}" ] && [ -r {entry} ]; then', "fi"
        show_tip = f"printf '%s\\n' {tip}"
        if shell == "zsh":
            # powerlevel10k's instant prompt warns of any output before the real prompt, so the tip goes under that.
            later = (
                f"__ccr_tip() {{ add-zle-hook-widget -d line-init __ccr_tip; zle -M {tip}; }};"
                " autoload -Uz add-zle-hook-widget; add-zle-hook-widget line-init __ccr_tip"
            )
            show_tip = f'if [ -n "${{__p9k_instant_prompt_active-}}" ]; then {later}; else {show_tip}; fi'
        lines = [
            f'command -v ccr-backend >/dev/null || export PATH="$PATH":{folder}',
            f"CCR_CMD={choices.name}" if is_renamed else "",
            f"CCC_CMD={SPARE_CCC}" if choices.spares_ccc else "",
            f". {entry}",
            f"case $- in *i*) {show_tip} ;; esac" if choices.tip else "",
        ]
    heading = f"# `{choices.name} setup` rewrites these lines, and `{choices.name} setup --uninstall` removes them."
    return "".join(f"{line}\n" for line in (heading, opening, *(f"    {line}" for line in lines if line), closing))
