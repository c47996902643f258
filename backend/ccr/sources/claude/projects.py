"""The folder under `projects` in which Claude Code looks for a project's sessions and memory."""

import os
import re
import sys
from unicodedata import normalize

_LONGEST_NAME = 200


def name_for(folder: str) -> str:
    """It is worked out in JavaScript, so over UTF-16 code units."""
    if chosen := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
        return os.path.basename(chosen)
    text = os.fsencode(folder).decode(errors="replace")
    units = memoryview((normalize("NFC", text) if sys.platform == "darwin" else text).encode("utf-16-le")).cast("H")
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_NAME:
        return name
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number or not digits:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_NAME]}-{digits}"
