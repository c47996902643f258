"""Times from transcripts, as seconds since the epoch. One that is missing or absurd is None."""

from datetime import datetime

_LAST_SECOND = 253402128000  # two days before year 10000, which no time zone can print


def seconds(moment: datetime | None) -> float | None:
    if moment is None:
        return None
    try:
        value = moment.timestamp()
    except ValueError, OverflowError:
        return None
    return value if 0 < value < _LAST_SECOND else None


def seconds_from_ms(milliseconds: float | None) -> float | None:
    return milliseconds / 1000 if milliseconds and 0 < milliseconds < _LAST_SECOND * 1000 else None


def seconds_from_either(number: float | None) -> float | None:
    """From a column that has held both seconds and milliseconds."""
    return seconds_from_ms((number or 0) * 1000) or seconds_from_ms(number)
