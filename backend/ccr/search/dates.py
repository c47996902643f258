"""Times as people type them, in the user's time zone."""

import re
import time
from datetime import date, datetime, timedelta

_SECONDS = {"min": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "m": 30 * 86400, "mo": 30 * 86400, "y": 365 * 86400}


def period(text: str) -> tuple[float, float] | None:
    """The start and end of `today`, `yesterday`, `2026`, `2026-12` or `2026-12-31`; None for anything else.

    An age such as `2d` is one moment, so both are the same.
    """
    text = text.strip().lower()
    if age := re.fullmatch(r"([0-9]{1,5})(min|mo|[hdwmy])", text):
        moment = time.time() - int(age[1]) * _SECONDS[age[2]]
        return moment, moment
    try:
        days = _days(text)
        return days and (_midnight(days[0]), _midnight(days[1]))
    except (ValueError, OverflowError):
        return None


def _days(text: str) -> tuple[date, date] | None:
    one_day = timedelta(days=1)
    if text in ("today", "yesterday"):
        first = date.today() - one_day * (text == "yesterday")
        return first, first + one_day
    parts = re.fullmatch(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?", text)
    if not parts:
        return None
    first = date(int(parts[1]), int(parts[2] or 1), int(parts[3] or 1))
    if parts[3]:
        return first, first + one_day
    return first, (first + 31 * one_day).replace(day=1) if parts[2] else first.replace(year=first.year + 1)


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()
