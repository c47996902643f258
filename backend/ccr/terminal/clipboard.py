"""The clipboard of the machine that the user is sitting at."""

import os
import subprocess
from base64 import b64encode
from contextlib import suppress

import pyperclip


def copy(text: str) -> bool:
    """False if there is neither a clipboard program nor a terminal to ask."""
    if not (os.environ.get("SSH_TTY") or os.environ.get("SSH_CONNECTION")):
        with suppress(pyperclip.PyperclipException, OSError):
            pyperclip.copy(text)
            return True
    return _through_terminal(text.encode(errors="replace"))


def _through_terminal(data: bytes) -> bool:
    if os.environ.get("TMUX"):
        # By default tmux ignores OSC 52 from a pane, but sends its own buffers on.
        with suppress(OSError):
            subprocess.run(["tmux", "load-buffer", "-w", "-"], input=data, capture_output=True, check=False)
    try:
        with open("/dev/tty", "wb") as terminal:
            terminal.write(b"\x1b]52;c;" + b64encode(data) + b"\a")
    except OSError:
        return False
    return True
