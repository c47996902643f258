"""`general.sessionRetention`, wherever Gemini CLI reads it from."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec

from ccr import atomic, paths
from ccr.errors import CcrError
from ccr.sources.discovery import stat_file
from ccr.sources.json_text import with_member, without_comments
from ccr.sources.store import FOREVER, Retention, RetentionSetting

_INSIDE = ("general", "sessionRetention")
_AGE, _COUNT = "general.sessionRetention.maxAge", "general.sessionRetention.maxCount"
_DEFAULTS = {"enabled": True, "maxAge": "30d"}
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24}
_SYSTEM = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"


def retention(own: str) -> Retention:
    values = _merged(_system_defaults(), own, _system())
    return Retention(_days(values), is_set="maxAge" in values or _days(values) == FOREVER)


def own_retention(own: str) -> RetentionSetting:
    load(own)
    return RetentionSetting(own, _days(_merged(_system_defaults(), own)), _AGE)


def set_retention(own: str, days: int) -> None:
    text, _ = load(own)
    paths.make_private_dir(os.path.dirname(os.path.realpath(own)))
    atomic.edit(own, with_member(text, "maxAge", f"{days}d", _INSIDE).encode())


def overrides(own: str, projects: Iterable[str]) -> list[RetentionSetting]:
    """Each age that beats the user's, and each limit on the number of sessions, which no age lifts."""
    found, everywhere = [], (_system_defaults(), own, _system())
    for project in (None, *(os.path.join(folder, ".gemini/settings.json") for folder in projects)):
        if project and os.path.realpath(project) == os.path.realpath(own):
            continue
        files = [*everywhere[:2], *filter(None, [project]), _system()]
        values, sources = _merged(*files), {key: path for path in files for key in _merged(path)}
        # The age and `enabled` both decide, so the strongest file that has either is to blame.
        blamed = next((path for path in files[:1:-1] if path in map(sources.get, _DEFAULTS)), None)
        if blamed:
            found.append(RetentionSetting(blamed, _days(values), _AGE, is_local=blamed == project))
        if (_DEFAULTS | values)["enabled"] and type(count := values.get("maxCount")) is int and count > 0:
            found.append(RetentionSetting(sources["maxCount"], 0, _COUNT, count=count))
    return found


def load(path: str) -> tuple[str, dict[str, Any]]:
    """A file's exact text, and its settings. A missing or blank file has none."""
    try:
        with open(stat_file(path).path, "rb") as file:
            text = file.read().decode()
        plain = without_comments(text).removeprefix("\ufeff").strip(" \t\r\n")
        return text, msgspec.json.decode(plain or "{}", type=dict[str, Any])
    except FileNotFoundError:
        return "", {}
    except OSError as error:
        raise CcrError("keep.unreadable", path=path, reason=error.strerror or error) from error
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise CcrError("keep.not_json", path=path, reason=error) from error


def _system() -> str:
    return paths.from_env("GEMINI_CLI_SYSTEM_SETTINGS_PATH", f"{_SYSTEM}/settings.json")


def _system_defaults() -> str:
    return paths.from_env("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", f"{os.path.dirname(_system())}/system-defaults.json")


def _merged(*files: str) -> dict[str, Any]:
    """The weakest first. One that cannot be read says nothing."""
    values: dict[str, Any] = {}
    for path in files:
        with suppress(CcrError, KeyError, TypeError):
            values = values | load(path)[1]["general"]["sessionRetention"]
    return values


def _days(values: dict[str, Any]) -> int:
    """Gemini deletes nothing if the age makes no sense, or is under the least that is allowed."""
    values = _DEFAULTS | values
    hours, least = _hours(values["maxAge"]), _hours(values.get("minRetention")) or 24
    return min(hours // 24, FOREVER) if values["enabled"] and hours >= least else FOREVER


def _hours(period: object) -> int:
    found = re.fullmatch(r"([0-9]{1,99})([hdwm])", str(period))
    return int(found[1]) * _HOURS[found[2]] if found else 0
