"""The terminals that can be told to run a script in a new window."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from ccr.errors import CcrError
from ccr.windows import desktop


class Terminal(NamedTuple):
    id: str
    label: str
    command: tuple[str, ...]
    """The script's path goes after this."""
    variables: tuple[str, ...] = ()
    """What it needs from the dashboard's environment besides the usual."""
    option: str = ""
    """For one that takes a command line as an option's value: that option, up to the script's quoted path."""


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
_TMUX = Terminal("tmux", "tmux", ("tmux", "new-window", "--", "/bin/sh"), ("TMUX", "TMUX_TMPDIR"))


def _windowed() -> Iterator[Terminal]:
    yield from (terminal for name, terminal in _MAC.items() if desktop.has_mac_application(name))
    if distribution := os.environ.get("WSL_DISTRO_NAME"):
        yield Terminal("wt", "Windows Terminal", ("wt.exe", "wsl.exe", "-d", distribution, "-e", "/bin/sh"))
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        yield from (Terminal(command[0], label, (*command, "/bin/sh")) for label, command in _EMULATORS.items())


def _is_tmux_running() -> bool:
    try:
        variables = desktop.environment(*_TMUX.variables)
        return subprocess.run(["tmux", "has-session"], env=variables, capture_output=True, timeout=5).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def available(chosen: str = "") -> list[Terminal]:
    """The likeliest first: the one chosen last time, then tmux if the dashboard was started in it."""
    found = [terminal for terminal in _windowed() if shutil.which(terminal.command[0])]
    if _is_tmux_running():
        found.insert(0 if os.environ.get("TMUX") else len(found), _TMUX)
    return sorted(found, key=lambda terminal: terminal.id != chosen)


def named(terminal_id: str, chosen: str = "") -> Terminal:
    """An empty id means the likeliest."""
    for terminal in available(chosen):
        if terminal_id in ("", terminal.id):
            return terminal
    raise CcrError("windows.terminal_gone" if terminal_id else "windows.no_terminal")


def run(terminal: Terminal, script: str) -> None:
    last = terminal.option + shlex.quote(script) if terminal.option else script
    try:
        desktop.start(terminal.label, [*terminal.command, last], desktop.environment(*terminal.variables))
    except CcrError:
        os.unlink(script)
        raise
