"""Questions, asked on stderr so that stdout stays data."""

import os
import sys
import termios

_ESCAPE = b"\x1b"
_YES = ("y", "yes", "是")


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(prompt: str) -> str | None:
    """A line from the user; None if they pressed Esc, Ctrl-C or Ctrl-D."""
    usual, ending_at_escape = termios.tcgetattr(0), termios.tcgetattr(0)
    ending_at_escape[-1][termios.VEOL] = _ESCAPE
    try:
        termios.tcsetattr(0, termios.TCSANOW, ending_at_escape)
        print(prompt, end=" ", file=sys.stderr, flush=True)
        line = os.read(0, 4096)
    except KeyboardInterrupt:
        line = b""
    finally:
        termios.tcsetattr(0, termios.TCSANOW, usual)
    if line.endswith(b"\n"):
        return os.fsdecode(line).strip()
    termios.tcflush(0, termios.TCIFLUSH)  # the rest of an arrow key must not reach the shell
    print(file=sys.stderr)
    return None


def is_yes(answer: str | None) -> bool:
    return answer is not None and answer.strip().lower() in _YES


def confirm(question: str) -> bool:
    return is_yes(ask(f"{question} [y/N]"))
