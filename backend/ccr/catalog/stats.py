"""Tokens and cost, summed by period, project, model or session."""

import time
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import partial
from typing import Literal

from msgspec import Struct

from ccr.catalog import selection
from ccr.catalog.catalog import Catalog
from ccr.catalog.projects import labels, project_of
from ccr.model import Session, Total

PERIODS = ("day", "week", "month")
GROUPINGS = (*PERIODS, "project", "model", "session")
_QUARTER_HOUR = 900


class Stats(Struct):
    rows: list[Total]
    """Periods oldest first, without the idle ones; anything else dearest first.

    A key is `2026-12-31` for a day or for a week's Monday, `2026-12`, a folder, a model's name, or a session's id.
    """
    total: Total
    sessions: dict[str, Session] = {}
    """By the rows' keys, when those are ids."""
    projects: dict[str, str] = {}
    """The labels of the rows' keys, when those are projects."""


def spenders(catalog: Catalog, folder: str | None = None) -> list[Session]:
    """Hidden sessions cost as much as any other."""
    everyone = [*catalog.ready().sessions, *catalog.unlisted()]
    return selection.in_folder(everyone, folder) if folder else everyone


def summarise(catalog: Catalog, sessions: list[Session] | None, by: str, *periods: tuple[float, float]) -> Stats:
    """`sessions` is None for all. Days are local, and each period is widened to whole quarters of an hour."""
    widened = [(max(start, 0) // _QUARTER_HOUR * _QUARTER_HOUR, end) for start, end in periods]

    def spent(column: Literal["time", "model", "key"], among: list[Session] | None) -> list[Total]:
        return [total for period in widened for total in catalog.totals(column, among, period)]

    named: dict[str, Session] = {}
    if by in PERIODS:
        rows = merged(spent("time", sessions), partial(_period_of, by))
    elif by == "model":
        rows = merged(spent("model", sessions), str)
    else:
        by_key = {session.key: session for session in (spenders(catalog) if sessions is None else sessions)}
        totals = spent("key", list(by_key.values()))
        rows = merged(totals, lambda key: project_of(by_key[key]) if by == "project" else _name_of(by_key[key]))
        named = {_name_of(session): session for session in by_key.values()}
    rows = [row for row in rows if row.tokens.total or row.priced_cost]
    rows.sort(key=lambda row: (0, 0, row.key) if by in PERIODS else (-row.priced_cost, -row.tokens.total, row.key))
    (total,) = merged([Total(""), *rows], lambda key: "")
    # Among all projects, so that a label does not depend on the period or the folder.
    projects = {row.key: row.key for row in rows} | labels(catalog.sessions) if by == "project" else {}
    return Stats(rows, total, named, projects)


def _name_of(session: Session) -> str:
    return f"{session.account}:{session.id}" if session.account else session.id


def merged(totals: Iterable[Total], regroup: Callable[[str], str]) -> list[Total]:
    groups: dict[str, Total] = {}
    for total in totals:
        key = regroup(total.key)
        (groups.get(key) or groups.setdefault(key, Total(key))).add(total)
    return list(groups.values())


def first_day(length: str, day: date) -> date:
    """Of the day, week or month that holds `day`."""
    return day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[length])


def _period_of(length: str, moment: str) -> str:
    day = first_day(length, date(*time.localtime(int(moment))[:3]))
    return day.isoformat()[: 7 if length == "month" else 10]
