"""The user's fzf theme, and none of their options that would change what keys do."""

import os
import re
import shlex
from contextlib import suppress
from functools import cache

from ccr import tools

# The terminal's own colours suit a light theme as well as a dark one; fzf's default suits only a dark one.
_OURS = "--color=16,fg+:-1:bold,bg+:-1,gutter:-1,header:-1,hl:1:bold,hl+:1:bold,info:-1:dim,border:-1:dim,pointer:4"
# As fzf reads its settings: `#` starts a comment only where it starts a word, so `fg:#ff0055` is whole.
_COMMENT_OR_WORD = r"""(?s)#[^\n]*|((?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s'"\\])+)"""


@cache
def options(fzf_path: str) -> list[str]:
    if os.environ.get("NO_COLOR"):
        return ["--no-color"]
    settings = ""
    with suppress(OSError), open(os.environ.get("FZF_DEFAULT_OPTS_FILE", ""), errors="replace") as file:
        settings = file.read()
    theirs = [*_colours_in(settings), *_colours_in(os.environ.get("FZF_DEFAULT_OPTS", ""))]
    # They may be meant for another version of fzf, or be mistyped.
    if theirs and not _accepts(fzf_path, theirs):
        theirs = [option for option in theirs if _accepts(fzf_path, [option])]
    return [_OURS, *theirs]


def _colours_in(settings: str) -> list[str]:
    words = ["".join(shlex.split(word)) for word in re.findall(_COMMENT_OR_WORD, settings) if word]
    colours = []
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        if word.startswith("--color=") or word in ("--no-color", "+c", "--no-bold"):
            colours.append(word)
        elif word == "--color" and not following.startswith(("-", "+")):
            colours.append(f"--color={following}")
    return colours


def _accepts(fzf_path: str, colours: list[str]) -> bool:
    import subprocess

    with suppress(OSError, ValueError):
        command = [fzf_path, *colours, "--version"]
        return subprocess.run(command, capture_output=True, env=tools.without_fzf_settings()).returncode == 0
    return False
