"""The key table. The bindings, the header, the menu and the manual all come from it."""

from typing import NamedTuple


class Key(NamedTuple):
    action: str
    """Names the handler in `Actions`, and the description in the catalogue."""
    key: str
    """As fzf spells it."""
    only_with_several_agents: bool = False

    @property
    def label(self) -> str:
        return self.key.title()

    @property
    def short_label(self) -> str:
        return self.label.replace("Ctrl-", "^")


_KEYS = (
    Key("resume", "enter"),
    Key("fork", "ctrl-f"),
    Key("remote", "ctrl-r"),
    Key("print", "ctrl-y"),
    Key("read", "ctrl-v"),
    Key("rename", "ctrl-e"),
    Key("pin", "alt-k"),
    Key("trash", "ctrl-d"),
    Key("undo", "ctrl-z"),
    Key("unmark", "alt-u"),
    Key("cd", "alt-c"),
    Key("new", "alt-n"),
    Key("hand_over", "alt-w"),
    Key("copy_id", "alt-i"),
    Key("skip_permissions", "alt-y"),
    Key("contents", "ctrl-s"),
    Key("here", "ctrl-l"),
    Key("hidden", "alt-a"),
    Key("expired", "ctrl-x"),
    Key("agent", "ctrl-a", only_with_several_agents=True),
    Key("sort_time", "ctrl-t"),
    Key("sort_title", "ctrl-o"),
    Key("sort_dir", "ctrl-g"),
    Key("sort_figures", "alt-s"),
    Key("processes", "alt-p"),
)
IN_HEADER = ("resume", "fork", "rename", "trash", "read", "here", "agent")
"""The most useful first; a narrow header drops the last."""


def action_of(key: str) -> str:
    # An Enter that was typed before fzf took the terminal may arrive as Ctrl-J.
    return {"ctrl-j": "resume", "?": "menu", **{entry.key: entry.action for entry in _KEYS}}[key]


def keys(several_agents: bool) -> list[Key]:
    return [key for key in _KEYS if several_agents or not key.only_with_several_agents]
