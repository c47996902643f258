"""Ages, sizes, counts, money and folders, as people read them."""

import time

from ccr import paths
from ccr.model import Session
from ccr.render.messages import t
from ccr.render.text import path_line

MINUTE, HOUR, DAY = 60, 3600, 86400
_AGE_UNITS = ((365 * DAY, "years"), (60 * DAY, "months"), (DAY, "days"), (HOUR, "hours"), (MINUTE, "minutes"))


def age_parts(seconds: float) -> tuple[str, int]:
    for threshold, unit in _AGE_UNITS:
        if seconds >= threshold:
            return f"sessions.{unit}_ago", int(seconds // (30 * DAY if unit == "months" else threshold))
    return "sessions.just_now", 0


def age(moment: float) -> str:
    key, count = age_parts(time.time() - moment)
    return t(key, n=count)


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def _scaled(value: float, units: tuple[str, ...]) -> str:
    step = 0
    while value >= 999.5 and step < len(units) - 1:
        value, step = value / 1000, step + 1
    return f"{value:.1f}{units[step]}" if step and value < 9.95 else f"{value:.0f}{units[step]}"


def size(byte_count: int) -> str:
    return _scaled(byte_count, (" B", " kB", " MB", " GB", " TB"))


def tokens(count: int) -> str:
    return _scaled(count, ("", "k", "M", "B", "T"))


def money(priced_cost: float, unpriced_tokens: int = 0) -> str:
    """A `+` says that there is more with no known price, and `?` that none of it has one."""
    if unpriced_tokens and not priced_cost:
        return "$?"
    amount = "<$0.01" if 0 < priced_cost < 0.005 else f"${priced_cost:,.{0 if priced_cost >= 999.995 else 2}f}"
    return amount + "+" if unpriced_tokens else amount


def cost_of(session: Session) -> str:
    return money(session.priced_cost, session.unpriced_tokens) if session.has_usage else "$?"


def tokens_of(session: Session) -> str:
    return tokens(session.tokens.total) if session.has_usage else "?"


def folder(path: str) -> str:
    """A path on one clean line, with `~` for the home folder."""
    home = paths.home()
    if home != "/" and paths.is_within(path, home):
        path = "~" + path[len(home.rstrip("/")) :]
    return path_line(path) or t("sessions.no_folder")
