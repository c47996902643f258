"""What `setup` and `doctor` have to say, and how it looks."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from ccr import paths
from ccr.errors import CcrError
from ccr.launch import quote
from ccr.render import style
from ccr.render.messages import t
from ccr.render.text import clean, one_line


class Level(Enum):
    GOOD = ("✓", style.GREEN)
    NOTE = ("·", style.DIM)
    WARNING = ("!", style.YELLOW)
    BROKEN = ("✗", style.RED)


class Finding(NamedTuple):
    level: Level
    text: str
    remedy: str = ""

    def lines(self, paint: style.Palette) -> Iterator[str]:
        yield f"{paint(*self.level.value)} {clean(self.text)}"
        for number, line in enumerate(clean(self.remedy).splitlines()):
            yield f"  {' ' if number else paint('→', style.CYAN)} {line}"


def reason(error: Exception) -> str:
    """Why something failed, short enough to go inside a sentence."""
    if isinstance(error, CcrError):
        return one_line(t(error.key, **error.values))
    return one_line(str(getattr(error, "strerror", None) or error) or type(error).__name__)


def shell_path(path: str, shell: str = "", home: str = "~") -> str:
    """A path as one shell word that starts from the home folder where it can."""
    prefix = paths.home().rstrip("/") + "/"
    return f"{home}/{quote(path.removeprefix(prefix), shell)}" if path.startswith(prefix) else quote(path, shell)


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version)) or "?"
