"""`cleanupPeriodDays`, wherever Claude Code reads it from."""

import os
import pwd
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from ccr import atomic, paths
from ccr.sources.discovery import Discovery, stat_file
from ccr.sources.json_text import load_settings, with_member
from ccr.sources.store import Retention, RetentionSetting

_KEY = "cleanupPeriodDays"
_DEFAULT_DAYS = 30
_MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
_PROFILE = "com.anthropic.claudecode.plist"
_HOW_TO_COMBINE = "managedSourcesBehavior"
_NOT_POLICY = (_HOW_TO_COMBINE, "wslInheritsWindowsSettings")


def retention(config: str) -> Retention:
    setting = _managed(config) or _first_set([_own_path(config)])
    # Claude Code takes 0 for a mistake.
    return Retention(setting.days, True) if setting and setting.days else Retention(_DEFAULT_DAYS, False)


def own_retention(config: str) -> RetentionSetting:
    path = _own_path(config)
    return RetentionSetting(path, _days(load_settings(path)[1]) or _DEFAULT_DAYS, _KEY)


def overrides(config: str, projects: Iterable[str]) -> list[RetentionSetting]:
    if managed := _managed(config):
        return [managed]
    found = {}
    for project in projects:
        files = (os.path.join(project, ".claude", name) for name in ("settings.local.json", "settings.json"))
        if setting := _first_set(files):
            found[os.path.realpath(setting.path)] = setting
    # For a session in the home folder, the project's file is the user's own.
    found.pop(os.path.realpath(_own_path(config)), None)
    return list(found.values())


def set_retention(config: str, days: int) -> None:
    path = _own_path(config)
    text, _ = load_settings(path)
    paths.make_private_dir(os.path.dirname(os.path.realpath(path)))
    atomic.edit(path, with_member(text, _KEY, days).encode())


def _own_path(config: str) -> str:
    return os.path.join(config, "settings.json")


def _managed(config: str) -> RetentionSetting | None:
    """The administrator's setting. The first source with any policy hides the rest, unless it asks for a merge."""
    is_merged = False
    for files in _policy_sources(config):
        if setting := _first_set(files):
            return setting
        policy = {key: value for path in reversed(files) for key, value in _read(path).items()}
        is_merged |= policy.get(_HOW_TO_COMBINE) == "merge"
        if not is_merged and any(key not in _NOT_POLICY and not key.startswith("$") for key in policy):
            break
    return None


def _policy_sources(config: str) -> Iterator[list[str]]:
    """The files of each source, the strongest first: the server's, macOS's profiles, then the system's folder."""
    yield [os.path.join(config, "remote-settings.json")]
    profiles = paths.from_env("CCR_MANAGED_SETTINGS_DIR", "/Library/Managed Preferences")
    with suppress(KeyError):  # In a container, a user may have no name.
        yield [os.path.join(profiles, pwd.getpwuid(os.getuid()).pw_name, _PROFILE)]
    yield [os.path.join(profiles, _PROFILE)]
    folder = paths.from_env("CCR_MANAGED_SETTINGS_DIR", _MANAGED)
    entries = Discovery({}).entries(os.path.join(folder, "managed-settings.d"))
    drop_ins = (entry.path for entry in entries if entry.name.endswith(".json") and not entry.name.startswith("."))
    yield [*sorted(drop_ins, reverse=True), os.path.join(folder, "managed-settings.json")]


def _first_set(files: Iterable[str]) -> RetentionSetting | None:
    found = (RetentionSetting(path, days, _KEY) for path in files if (days := _days(_read(path))) is not None)
    return next(found, None)


def _read(path: str) -> dict[str, Any]:
    """Someone else's settings: none, if they cannot be read."""
    # plistlib lets out errors of many kinds for a damaged file.
    with suppress(Exception):
        if not path.endswith(".plist"):
            return load_settings(path)[1]
        stat_file(path)
        import plistlib

        with open(path, "rb") as file:
            return msgspec.convert(plistlib.load(file), dict[str, Any])
    return {}


def _days(settings: dict[str, Any]) -> int | None:
    value: Any = settings.get(_KEY)
    return int(value) if type(value) in (int, float) and value >= 0 and value % 1 == 0 else None
