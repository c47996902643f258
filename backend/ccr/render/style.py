"""Colours. The terminal's own, so that they suit a light theme as well as a dark one."""

import os
from typing import IO

BOLD, DIM, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = "1", "2", "31", "32", "33", "34", "35", "36"
# Some themes make their own grey the colour of the background.
GREY = "38;5;244"
MATCH = "1;31"
ALARM = "1;7;31"


class Palette:
    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled and not os.environ.get("NO_COLOR")

    @classmethod
    def for_stream(cls, stream: IO[str]) -> Palette:
        return cls(stream.isatty() and os.environ.get("TERM") != "dumb")

    def __call__(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[m" if self.enabled and style and text else text
