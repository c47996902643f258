"""The config file. Most people have none, so the TOML libraries load only if there is one."""

import os
import re
from functools import cache
from typing import Literal

import msgspec

from ccr import paths
from ccr.errors import CcrError

VERSION = 1
DEFAULT_ACCOUNT = "default"
"""Names the default folder in `ACCOUNT:ID` and `account:`."""
_is_set_aside = False


class Config(msgspec.Struct):
    version: int = VERSION
    agents: Literal["all"] | list[str] = []
    """Those that `ccr` lists."""
    meaning: str = ""
    """The model that ranks by meaning: a name on Hugging Face, or a folder."""
    archive: bool | None = None
    """Whether to keep every session of an agent that deletes old ones. None until the user has said."""
    accounts: dict[str, dict[str, str]] = {}
    """By the account's name, each agent's folder."""

    def folders_of(self, agent: str) -> dict[str, str]:
        return {name: _absolute(folders[agent]) for name, folders in self.accounts.items() if agent in folders}


def path() -> str:
    return os.path.join(paths.from_env("XDG_CONFIG_HOME", "~/.config"), "ccr/config.toml")


def is_account_name(name: str, or_default: bool = False) -> bool:
    return (or_default or name != DEFAULT_ACCOUNT) and re.fullmatch(r"\w[\w.-]*", name) is not None


def _absolute(folder: str) -> str:
    return os.path.abspath(os.path.join(os.path.dirname(path()), os.path.expanduser(folder)))


def text() -> str:
    try:
        with open(path(), encoding="utf-8-sig", newline="") as file:
            return file.read()
    except FileNotFoundError, NotADirectoryError:
        return ""
    except (OSError, UnicodeError) as error:
        raise CcrError("accounts.bad_config", path=path(), reason=getattr(error, "strerror", error)) from error


def load() -> Config:
    return _parse("" if _is_set_aside else text())


def set_aside() -> None:
    """Have this process carry on with the defaults."""
    global _is_set_aside
    _is_set_aside = True


@cache
def _parse(content: str) -> Config:
    if not content:
        return Config()
    try:
        config = msgspec.toml.decode(content, type=Config)
    except msgspec.MsgspecError as error:
        raise CcrError("accounts.bad_config", path=path(), reason=error) from error
    if config.version > VERSION:
        raise CcrError("changes.newer_format", path=path())
    for name, folders in config.accounts.items():
        if not is_account_name(name) or any("\0" in folder for folder in folders.values()):
            raise CcrError("accounts.bad_name_in_config", path=path(), name=name)
    return config
