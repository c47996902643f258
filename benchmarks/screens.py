"""Reading the list off the screen of ccr's picker or of fast-resume's."""

import re
from collections.abc import Callable

from benchmarks.stores import Landmark

# The agent or the age, then the title as far as both programs show it. Previews and spinners are left out.
_ROW = re.compile(r"^(?:│[▸ ] (?:claude|codex) +|[^│\n]{0,24}(?:ago|now|-\d\d) │ )(.{1,40})", re.MULTILINE)
_TITLE_SHOWN = 24


def rows(screen: str) -> list[str]:
    return _ROW.findall(screen)


def showing(*sessions: Landmark) -> Callable[[str], bool]:
    return lambda screen: all(session.title[:_TITLE_SHOWN] in "\n".join(rows(screen)) for session in sessions)
