"""The terminals that can be told to run a script in a new window."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from concurrent.futures import Future
from typing import NamedTuple

from ccr.errors import CcrError
from ccr.windows import desktop, tmux


class Terminal(NamedTuple):
    id: str
    label: str
    command: tuple[str, ...]
    """The script's path goes after this."""
    option: str = ""
    """For one that takes a command line as an option's value: that option, up to the script's quoted path."""
    beside: tmux.Pane | None = None
    """For tmux: a pane of the session that gets the window."""

    @property
    def is_detached(self) -> bool:
        return self.beside is not None and not self.beside.is_attached


def _apple_script(application: str, action: str) -> tuple[str, ...]:
    lines = (
        "on run argv",
        'set ccrCommand to "/bin/sh " & quoted form of item 1 of argv',
        f'tell application "{application}"',
        action,
        "activate",
        "end tell",
        "end run",
    )
    return ("osascript", *(word for line in lines for word in ("-e", line)))


# A second Ghostty would otherwise reopen the first one's tabs, and stay in the Dock afterwards.
_GHOSTTY_OPTIONS = ("--window-save-state=never", "--quit-after-last-window-closed=true")
_MAC = {
    "Ghostty": Terminal(
        "ghostty-mac",
        "Ghostty",
        ("open", "-na", "Ghostty", "--args", *_GHOSTTY_OPTIONS),
        # Ghostty 1.3.1 takes a path after -e for a document to open.
        option="--initial-command=/bin/sh ",
    ),
    "iTerm": Terminal(
        "iterm", "iTerm2", _apple_script("iTerm", "create window with default profile command ccrCommand")
    ),
    "Terminal": Terminal("terminal", "Terminal", _apple_script("Terminal", 'do script "exec " & ccrCommand')),
}
# Those that people install on purpose come before those that a desktop brings along.
_EMULATORS = {
    "Ghostty": ("ghostty", "-e"),
    "kitty": ("kitty",),
    "WezTerm": ("wezterm", "start", "--"),
    "Alacritty": ("alacritty", "-e"),
    "foot": ("foot",),
    "Terminator": ("terminator", "-x"),
    "Ptyxis": ("ptyxis", "--new-window", "--"),
    "GNOME Terminal": ("gnome-terminal", "--"),
    "GNOME Console": ("kgx", "--"),
    "Konsole": ("konsole", "-e"),
    "Xfce Terminal": ("xfce4-terminal", "-x"),
    "MATE Terminal": ("mate-terminal", "-x"),
    "x-terminal-emulator": ("x-terminal-emulator", "-e"),
    "xterm": ("xterm", "-e"),
}
# What each sets for the programs in it: a variable, or a value of TERM_PROGRAM or TERM.
_SIGNS = {
    "Ghostty": "ghostty",
    "iTerm2": "iTerm.app",
    "Terminal": "Apple_Terminal",
    "Windows Terminal": "WT_SESSION",
    "kitty": "KITTY_WINDOW_ID",
    "WezTerm": "WEZTERM_PANE",
    "Alacritty": "ALACRITTY_WINDOW_ID",
    "foot": "foot",
    "Terminator": "TERMINATOR_UUID",
    "Ptyxis": "PTYXIS_VERSION",
    "GNOME Terminal": "GNOME_TERMINAL_SCREEN",
    "GNOME Console": "kgx",
    "Konsole": "KONSOLE_VERSION",
    "xterm": "XTERM_VERSION",
}
_TITLE_LENGTH = 24


def _windowed() -> Iterator[Terminal]:
    if not os.environ.get("SSH_CONNECTION"):  # or the window would open on a screen that the user is not at
        yield from (terminal for name, terminal in _MAC.items() if desktop.has_mac_application(name))
    if distribution := os.environ.get("WSL_DISTRO_NAME"):
        yield Terminal("wt", "Windows Terminal", ("wt.exe", "wsl.exe", "-d", distribution, "-e", "/bin/sh"))
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        yield from (Terminal(command[0], label, (*command, "/bin/sh")) for label, command in _EMULATORS.items())


def _is_ccr_in(terminal: Terminal) -> bool:
    if terminal.beside:
        return bool(os.environ.get("TMUX"))
    sign = _SIGNS.get(terminal.label, terminal.id)
    return sign in os.environ or sign in (os.environ.get("TERM_PROGRAM"), os.environ.get("TERM"))


def available(chosen: str = "") -> list[Terminal]:
    """The likeliest first: the chosen one, the one that ccr runs in, then tmux. A tmux that nobody sees comes last."""
    found = [terminal for terminal in _windowed() if shutil.which(terminal.command[0])]
    if pane := tmux.where_the_user_is():
        command = ("tmux", "-S", pane.socket, "new-window", "-t", f"{pane.session_id}:")
        found.insert(0, Terminal("tmux", f"tmux ({pane.session})", command, beside=pane))
    return sorted(found, key=lambda one: (one.is_detached, one.id != chosen, not _is_ccr_in(one)))


def named(terminal_id: str, chosen: str = "") -> Terminal:
    """An empty id means the likeliest."""
    for terminal in available(chosen):
        if terminal_id in ("", terminal.id):
            return terminal
    raise CcrError("windows.terminal_gone" if terminal_id else "windows.no_terminal")


def run(terminal: Terminal, script: str, title: str) -> Future[None]:
    words = [terminal.option + shlex.quote(script) if terminal.option else script]
    if terminal.beside:
        # Words only, since tmux would expand a format in it.
        name = " ".join(re.findall(r"\w+", title))[:_TITLE_LENGTH].strip()
        words = [*(("-n", name) if name else ()), "--", "/bin/sh", script]
    return desktop.start(terminal.label, [*terminal.command, *words], desktop.environment())
