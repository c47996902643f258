"""Questions, asked on stderr so that stdout stays data."""

import sys

_YES = ("y", "yes", "是")


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(prompt: str) -> str | None:
    """A line from the user; None if they pressed Ctrl-C or Ctrl-D."""
    try:
        print(prompt, end=" ", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
    except KeyboardInterrupt:
        line = ""
    if not line:
        print(file=sys.stderr)
    return line.strip() if line else None


def is_yes(answer: str | None) -> bool:
    return answer is not None and answer.strip().lower() in _YES


def confirm(question: str) -> bool:
    return is_yes(ask(f"{question} [y/N]"))
