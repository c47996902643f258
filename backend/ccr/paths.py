"""Where ccr keeps its own files. Paths are plain strings, because importing pathlib slows every command."""

import os


def home() -> str:
    return os.path.expanduser("~")


def from_env(variable: str, default: str) -> str:
    """The folder that a variable names. An empty variable counts as unset."""
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def cache_dir() -> str:
    return from_env("CCR_CACHE", os.path.join(from_env("XDG_CACHE_HOME", "~/.cache"), "ccr"))


def saved_screens_dir() -> str:
    """What the picker paints before Python has started. It holds titles, so a trash empties it."""
    return os.path.join(cache_dir(), "screens")


def secret_signs_file() -> str:
    return os.path.join(cache_dir(), "signs")


def cleared_texts_file() -> str:
    return os.path.join(cache_dir(), "cleared")


def secret_rules_dir() -> str:
    """The compiled rules of Kingfisher, whose variable this is."""
    return from_env("KF_RULE_CACHE_DIR", os.path.join(cache_dir(), "secret-rules"))


def data_dir() -> str:
    return os.path.join(from_env("XDG_DATA_HOME", "~/.local/share"), "ccr")


def tools_dir() -> str:
    """Where `ccr setup` puts fzf and ripgrep when the system has none that will do."""
    return os.path.join(data_dir(), "bin")


def shell_dir() -> str:
    """The shell code: inside the package in a wheel, beside `backend` in a checkout."""
    package = os.path.dirname(os.path.abspath(__file__))
    packaged = os.path.join(package, "shell")
    return packaged if os.path.isdir(packaged) else os.path.normpath(os.path.join(package, "../../shell"))


def make_private_dir(path: str) -> str:
    """Create a folder, and any missing parents, that only the user can enter."""
    if not os.path.isdir(path):
        make_private_dir(os.path.dirname(path))
        os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def open_private(path: str, flags: int) -> int:
    """An `opener` for files that only the user can read."""
    return os.open(path, flags, 0o600)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
