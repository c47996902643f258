"""`general.sessionRetention`, wherever Gemini CLI reads it from."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ccr import atomic, paths
from ccr.errors import CcrError
from ccr.sources.json_text import load_settings, with_member
from ccr.sources.store import FOREVER, Expiring, Retention, RetentionSetting

_INSIDE = ("general", "sessionRetention")
_AGE, _COUNT = "general.sessionRetention.maxAge", "general.sessionRetention.maxCount"
_DEFAULTS = {"enabled": True, "maxAge": "30d"}
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24}
_SYSTEM = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"


class Sweeping(Expiring):
    @property
    def settings(self) -> str:
        return os.path.join(self.account.folder, ".gemini/settings.json")

    def retention(self) -> Retention:
        values = _merged(_system_defaults(), self.settings, _system())
        return Retention(_days(values), is_set="maxAge" in values or _days(values) == FOREVER)

    def own_retention(self) -> RetentionSetting:
        load_settings(self.settings, has_comments=True)
        return RetentionSetting(self.settings, _days(_merged(_system_defaults(), self.settings)), _AGE)

    def set_retention(self, days: int) -> None:
        text, _ = load_settings(self.settings, has_comments=True)
        paths.make_private_dir(os.path.dirname(os.path.realpath(self.settings)))
        atomic.edit(self.settings, with_member(text, "maxAge", f"{days}d", _INSIDE).encode())

    def retention_overrides(self, projects: Iterable[str]) -> list[RetentionSetting]:
        """Each age that beats the user's, and each limit on the number of sessions, which no age lifts."""
        found, everywhere = [], (_system_defaults(), self.settings, _system())
        for project in (None, *(os.path.join(folder, ".gemini/settings.json") for folder in projects)):
            if project and os.path.realpath(project) == os.path.realpath(self.settings):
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


def _system() -> str:
    return paths.from_env("GEMINI_CLI_SYSTEM_SETTINGS_PATH", f"{_SYSTEM}/settings.json")


def _system_defaults() -> str:
    return paths.from_env("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", f"{os.path.dirname(_system())}/system-defaults.json")


def _merged(*files: str) -> dict[str, Any]:
    """The weakest first. One that cannot be read says nothing."""
    values: dict[str, Any] = {}
    for path in files:
        with suppress(CcrError, KeyError, TypeError):
            values = values | load_settings(path, has_comments=True)[1]["general"]["sessionRetention"]
    return values


def _days(values: dict[str, Any]) -> int:
    """Gemini deletes nothing if the age makes no sense, or is under the least that is allowed."""
    values = _DEFAULTS | values
    hours, least = _hours(values["maxAge"]), _hours(values.get("minRetention")) or 24
    return min(hours // 24, FOREVER) if values["enabled"] and hours >= least else FOREVER


def _hours(period: object) -> int:
    found = re.fullmatch(r"([0-9]{1,99})([hdwm])", str(period))
    return int(found[1]) * _HOURS[found[2]] if found else 0
