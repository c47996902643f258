"""Everything that ccr says to fzf: its options, and the actions that the backend answers with.

Anything newer than fzf 0.60 must check the version, because an unknown option stops fzf.
"""

import os
import re
import shlex
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from ccr import tools
from ccr.errors import CcrError
from ccr.picker.keys import keys


class Fzf(NamedTuple):
    path: str
    version: tuple[int, ...]


def ask(*words: str) -> str:
    """The `sh` command that sends the backend a request; `shell/picker.sh` defines it."""
    return f'eval "$CCR_CLIENT"; ask {" ".join(words)}'


TAKE_SELECTION = ("trash", "menu")
"""The actions that get the marked rows, in a file, and not the one under the cursor."""
RELOAD = f"reload-sync({ask('rows')})"
SYNC = f"transform({ask('sync')})"
TOGGLE_CONTENTS = (
    'transform-query@case $FZF_QUERY in /*) printf %s "${FZF_QUERY#/}";; *) printf /%s "$FZF_QUERY";; esac@'
)
LISTED_BY_BACKEND = f"disable-search+{RELOAD}+first"
LISTED_BY_FZF = f"enable-search+{RELOAD}+first"
# This runs at each key, so it troubles the backend only for a search, or for what may be the start of an id.
_HEX = "[0-9a-fA-F]"
_ON_CHANGE = (
    f"case $FZF_INPUT_STATE:$FZF_QUERY in enabled:/*|disabled:/*) echo '{LISTED_BY_BACKEND}';;"
    f" disabled:*|enabled:{_HEX * 4}*) {ask('change', '$FZF_INPUT_STATE')};; *) echo first;; esac"
)
# fzf may already have read keys that were meant for the dialog, and acts on them afterwards. With nothing to run for
# each change, they are all through before the backend has been asked for `after_dialog`.
DIALOG = f"execute({ask('dialog')})+unbind(change)+{SYNC}"
RESTORE_QUERY = f"transform-query({ask('query')})"


def after_dialog(has_query_changed: bool) -> str:
    return f"rebind(change)+transform:{_ON_CHANGE}" if has_query_changed else "rebind(change)"


def fingerprint(header: str) -> str:
    """Lets the backend tell whether the header that was painted before it started is still right."""
    return str(crc32(header.encode(errors="replace")))


def find() -> Fzf:
    program = tools.fzf()
    if program is None:
        raise CcrError("picker.old_fzf" if tools.find_programs("fzf") else "picker.no_fzf")
    return Fzf(program, tools.version_of(program)[:2])


def matching_options(every_agent: bool) -> list[str]:
    """A row is its id, [agent,] age, name, figures and, beyond the edge of the screen, its uncut text."""
    return [
        "--ansi",
        "--delimiter=\t",
        "--with-nth=2..",
        f"--nth={'1,3,5' if every_agent else '2,4'}",
        "--tiebreak=index",
    ]


def appearance(program: Fzf) -> list[str]:
    # The terminal's own colours suit a light theme as well as a dark one; fzf's default suits only a dark one.
    colours = (
        "--color=16,fg+:-1:bold,bg+:-1,gutter:-1,header:-1,hl:1:bold,hl+:1:bold,info:-1:dim,border:-1:dim,pointer:4"
    )
    chosen = ["--no-color"] if os.environ.get("NO_COLOR") else [colours, *_users_colours()]
    if program.version >= (0, 66):
        chosen.append("--gutter= ")
    return ["--layout=reverse", "--header-first", "--no-separator", "--pointer=❯", "--with-shell=sh -c", *chosen]


def _users_colours() -> list[str]:
    """The user's fzf theme, and none of the options that would change what keys do."""
    settings = ""
    with suppress(OSError), open(os.environ.get("FZF_DEFAULT_OPTS_FILE", ""), errors="replace") as file:
        settings = file.read()
    settings += "\n" + os.environ.get("FZF_DEFAULT_OPTS", "")
    try:
        words = shlex.split("\n".join(line for line in settings.split("\n") if not line.lstrip().startswith("#")))
    except ValueError:
        return []
    colours = []
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        if word.startswith("--color=") or word in ("--no-color", "+c", "--no-bold"):
            colours.append(word)
        elif word == "--color" and not following.startswith(("-", "+")):
            colours.append(f"--color={following}")
    return colours


def _ask_about_rows(action: str) -> str:
    return ask("key", action, "{+f1}" if action in TAKE_SELECTION else "{1}")


def picker_options(program: Fzf, every_agent: bool, prompt: str, header: str, query: str) -> str:
    bindings = [f"{key.key}:transform:{_ask_about_rows(key.action)}" for key in keys(every_agent)]
    bindings += [
        f"ctrl-s:{TOGGLE_CONTENTS}",
        # An Enter that was typed before fzf took the terminal arrives as Ctrl-J.
        f"ctrl-j:transform:{_ask_about_rows('resume_typed_ahead')}",
        f"double-click:transform:{_ask_about_rows('resume')}",
        f"""?:transform:[ -n "$FZF_QUERY" ] && echo 'put(?)' || {{ {_ask_about_rows("menu")}; }}""",
        "esc:cancel",
        f"change:transform:{_ON_CHANGE}",
        # `load`, not `start`, so that the first rows are painted before they are replaced.
        f"load:unbind(load)+reload-sync({ask('rows', fingerprint(header))})",
        f"resize:{SYNC}",
    ]
    if re.match(_HEX * 4, query):
        bindings.append(f"start:transform:{_ON_CHANGE}")
    options = [
        *matching_options(every_agent),
        *appearance(program),
        *("--sync", "--multi", "--tabstop=1", "--no-hscroll", "--ellipsis=", "--info=inline-right"),
        # {q} makes fzf ask again whenever the query changes, even when no row matches.
        f"--preview={ask('preview', '$FZF_PREVIEW_COLUMNS,$FZF_PREVIEW_LINES', '{1}', '{q}')}",
        "--preview-window=down,45%,border-top",
        "--scrollbar=▐",
        f"--prompt={prompt}",
        f"--header={header}",
        f"--query={query}",
        *(["--disabled"] if query.startswith("/") else []),
        *(f"--bind={binding}" for binding in bindings),
    ]
    return shlex.join(options)


def matching_ids(program: Fzf, every_agent: bool, rows: list[str], query: str) -> list[str]:
    """The ids of the rows that fzf shows for a query, in its order."""
    import subprocess

    options = f"{shlex.join(matching_options(every_agent))} {os.environ.get('CCR_FZF_OPTS', '')}"
    result = subprocess.run(
        [program.path, f"--filter={query}", "--no-print-query"],
        input="\n".join(rows).encode(),
        capture_output=True,
        env={**tools.without_fzf_settings(), "FZF_DEFAULT_OPTS": options},
    )
    return [line.partition(b"\t")[0].decode() for line in result.stdout.split(b"\n") if line]
