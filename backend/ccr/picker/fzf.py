"""Everything that ccr says to fzf: its options, and the actions that the backend answers with.

Anything newer than fzf 0.60 must check the version, because an unknown option stops fzf.
"""

import os
import shlex
from typing import NamedTuple
from zlib import crc32

from ccr import tools
from ccr.errors import CcrError
from ccr.picker import colours
from ccr.picker.keys import keys


class Fzf(NamedTuple):
    path: str
    version: tuple[int, ...]


def ask(*words: str) -> str:
    """The `sh` command that sends the backend a request; `shell/picker.sh` defines it."""
    return f'eval "$CCR_CLIENT"; ask {" ".join(words)}'


def _ask_about(key: str) -> str:
    return ask("key", shlex.quote(key), "{+1}")


PREVIEW_PERCENT = 45
RELOAD = f"reload-sync({ask('rows', '-')})"
UNMARK = "clear-selection"
PAGER = f"execute({ask('pager', '-')})+transform({ask('back', '-')})"

# A dialog's prompt starts with this, which shows nothing. So a binding can tell without troubling the backend.
_DIALOG_SIGN = "\x1b[m"
MOVES = {"up": "up", "ctrl-p": "up", "down": "down", "ctrl-n": "down"}
LINE_EDITING = {
    "ctrl-a": "beginning-of-line",
    "ctrl-e": "end-of-line",
    "ctrl-f": "forward-char",
    "ctrl-d": "delete-char",
    "ctrl-y": "yank",
    "?": "put(?)",
}
"""What the keys that ccr has taken do in a dialog."""
_FOR_THE_LIST = "tab,btab,ctrl-k,ctrl-s,pgup,pgdn,scroll-up,scroll-down,left-click,right-click,double-click"
OPEN_DIALOG = f"unbind({_FOR_THE_LIST})+change-preview-window(hidden)"
CLOSE_DIALOG = f"rebind({_FOR_THE_LIST})+change-preview-window()"


def _by_mode(in_dialog: str, in_list: str) -> str:
    return f"case $FZF_PROMPT in '{_DIALOG_SIGN}'*) {in_dialog};; *) {in_list};; esac"


# The first letter changes the prompt, and marks must be handed over. Otherwise the backend only hears of the query, and
# searches while fzf reloads.
_ON_CHANGE = _by_mode(
    ask("change", "-"),
    f"""case $FZF_SELECT_COUNT:$FZF_QUERY in [1-9]*|0:|0:?) {ask("change", "-", "{+1}")};;"""
    f""" *) trap '' PIPE; printf '\\036%s\\n' "$FZF_QUERY" >&9 2>/dev/null; echo '{RELOAD}+first';; esac""",
)
_TOGGLE_SLASH = 'transform-query@case $FZF_QUERY in /*) printf %s "${FZF_QUERY#/}";; *) printf /%s "$FZF_QUERY";; esac@'
TOGGLE_CONTENTS = f"{_TOGGLE_SLASH}+transform@{_ON_CHANGE}@"
"""For the menu, which closes within a change event. fzf does not report a change that is made there."""


def dialog_prompt(prompt: str) -> str:
    return f"{_DIALOG_SIGN}{prompt} "


def header_room(height: int) -> int:
    """fzf keeps three lines for the prompt and the rows. The user's options may add four pairs of borders."""
    return max(height - (11 if os.environ.get("CCR_FZF_OPTS") else 3), height // 2, 1)


def set_query(text: str) -> str:
    """Spelled in octal, so that no text in it can be read as an action."""
    octal = "".join(f"\\{byte:03o}" for byte in text.encode(errors="replace"))
    return f"transform-query(printf '{octal}')" if text else "clear-query"


def screen(prompt: str, actions: list[str], header: list[str] | None = None) -> str:
    # With a colon, the argument runs to the end, so no text in it can be read as an action.
    last = "" if header is None else "change-header:" + "\n".join(header)
    return "+".join(filter(None, [f"change-prompt({prompt})", *actions, last]))


def fingerprint(header: str) -> str:
    """Lets the backend tell whether the header that was painted before it started is still right."""
    return str(crc32(header.encode(errors="replace")))


def find() -> Fzf:
    program = tools.fzf()
    if program is None:
        raise CcrError("picker.old_fzf" if tools.find_programs("fzf") else "picker.no_fzf")
    return Fzf(program, tools.version_of(program)[:2])


def _appearance(program: Fzf) -> list[str]:
    gutter = ["--gutter= "] if program.version >= (0, 66) else []
    layout = ("--layout=reverse", "--header-first", "--no-separator", "--pointer=❯")
    return [*layout, *gutter, *colours.options(program.path)]


def picker_options(program: Fzf, several_agents: bool, prompt: str, header: str, query: str) -> str:
    asked = [*(key.key for key in keys(several_agents)), "ctrl-j"]
    in_dialog_only = {**MOVES, "esc": "cancel"}
    bindings = [
        *(f"{key}:transform:{_ask_about(key)}" for key in asked),
        *(f"{key}:transform:{_by_mode(_ask_about(key), f'echo {action}')}" for key, action in in_dialog_only.items()),
        f"ctrl-s:{_TOGGLE_SLASH}",
        f"double-click:transform:{_ask_about('enter')}",
        f"""?:transform:[ -n "$FZF_QUERY" ] && echo 'put(?)' || {{ {_ask_about("?")}; }}""",
        f"change:transform:{_ON_CHANGE}",
        # `load`, not `start`, so that the first rows are painted before they are replaced.
        f"load:unbind(load)+reload-sync({ask('rows', fingerprint(header))})",
        f"resize:transform:{ask('sync', '-')}",
    ]
    options = [
        # A row starts with its `view.Row`. The backend chooses the rows, and fzf only shows them.
        *("--ansi", "--delimiter=\t", "--with-nth=2..", "--disabled"),
        *_appearance(program),
        "--with-shell=sh -c",
        *("--sync", "--multi", "--tabstop=1", "--no-hscroll", "--ellipsis=", "--info=inline-right"),
        # {q} makes fzf ask again whenever the query changes, even when no row matches.
        f"--preview=: {{q}}; {ask('preview', '$FZF_PREVIEW_COLUMNS,$FZF_PREVIEW_LINES', '{1}')}",
        f"--preview-window=down,{PREVIEW_PERCENT}%,border-top",
        "--scrollbar=▐",
        f"--prompt={prompt}",
        f"--header={header}",
        f"--query={query}",
        *(f"--bind={binding}" for binding in bindings),
    ]
    return shlex.join(options)
