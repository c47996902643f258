"""Every age and date that people type, in the user's time zone."""

import re
import time
from datetime import date, datetime, timedelta

Period = tuple[float, float]
"""A start, and the first moment after the end."""

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WORDS = ("today", "yesterday", *_WEEKDAYS, "this-week", "last-week", "this-month", "last-month")

_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)
# `m` is minutes, as in a row's "30m ago".
_SECONDS = {"m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "mo": 30 * 86400, "y": 365 * 86400}
_AGE = r"([0-9]{1,9}(?:\.[0-9]+)?) ?(min|mo|[mhdwy])"


def period(text: str, weekday_from: date | None = None) -> Period | None:
    """One of WORDS, `2026`, `2026-12` or `2026-12-31`; None for anything else. An age such as `2d` is one moment.

    A weekday is the latest one, today included, or else the first on or after `weekday_from`.
    """
    text = text.strip().lower()
    if age := re.fullmatch(_AGE, text):
        moment = max(time.time() - float(age[1]) * _SECONDS[age[2]], 0)
        return moment, moment
    try:
        days = _days(text, weekday_from)
        return days and (_midnight(days[0]), _midnight(days[1]))
    except ValueError, OverflowError:
        return None


def between(first: str, last: str) -> Period | None:
    """Both included; an empty one leaves that end open. None if one cannot be read, or they are the wrong way round."""
    opening = period(first) if first else (float("-inf"), 0)
    closing = period(last) if last else (0, float("inf"))
    if opening and closing and closing[1] <= opening[0] <= time.time():
        # On a Wednesday, `monday..friday` does not end on the Friday before.
        closing = period(last, weekday_from=date.fromtimestamp(opening[0]))
    return (opening[0], closing[1]) if opening and closing and opening[0] < closing[1] else None


def span(text: str) -> Period | None:
    """`A..B`, or a `period`. An age alone is the time since."""
    first, dots, last = text.partition("..")
    if dots:
        return between(first, last) if first or last else None
    found = period(text)
    return (found[0], float("inf")) if found and found[0] == found[1] else found


def ambiguous_number(text: str) -> str | None:
    """The 6 of `6m`, by which some people mean months."""
    age = re.fullmatch(_AGE, text.strip().lower())
    return age[1] if age and age[2] == "m" else None


def _days(text: str, weekday_from: date | None) -> tuple[date, date] | None:
    today = date.today()
    if text in ("today", "yesterday"):
        first = today - _DAY * (text == "yesterday")
        return first, first + _DAY
    if text in _WEEKDAYS:
        earliest = weekday_from or today - 6 * _DAY
        first = earliest + _DAY * ((_WEEKDAYS.index(text) - earliest.weekday()) % 7)
        return first, first + _DAY
    if text in ("this-week", "last-week"):
        first = today - _DAY * today.weekday() - _WEEK * (text == "last-week")
        return first, first + _WEEK
    if text in ("this-month", "last-month"):
        return _month(today.replace(day=1) - _DAY * (text == "last-month"))
    parts = re.fullmatch(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?", text)
    if not parts:
        return None
    first = date(int(parts[1]), int(parts[2] or 1), int(parts[3] or 1))
    if parts[3]:
        return first, first + _DAY
    return _month(first) if parts[2] else (first, first.replace(year=first.year + 1))


def _month(day: date) -> tuple[date, date]:
    first = day.replace(day=1)
    return first, (first + 31 * _DAY).replace(day=1)


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()
