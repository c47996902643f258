"""The charts: what was spent in a period, over time and by project, model, agent and account."""

from collections.abc import Callable
from datetime import date, timedelta
from math import inf
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from ccr.catalog.catalog import ALL_TIME, Catalog
from ccr.catalog.stats import first_day, merged, spenders, summarise
from ccr.errors import MisuseError
from ccr.model import Total
from ccr.render import units
from ccr.render.messages import t
from ccr.render.text import one_line
from ccr.search import dates
from ccr.search.query import Filter
from ccr.web.filters import Listed, account_of, find
from ccr.web.rows import model_family

_MOST_DAYS = {"day": 92, "week": 366}
_MOST_COLUMNS = 240
_MOST_BARS = 10


class Period(Struct):
    since: str = ""
    until: str = ""
    """As for `ccr stats`. Either takes the place of `days`."""
    days: Annotated[int, Meta(ge=0, le=3660)] = 30
    """Today and the days before it; zero for all time."""

    def moments(self) -> dates.Period:
        recent = self.days and not (self.since or self.until)
        ends = (str(date.today() - timedelta(self.days - 1)), "today") if recent else (self.since, self.until)
        if found := dates.between(*ends):
            return found
        raise MisuseError("web.bad_period", since=self.since, until=self.until)


def charts(catalog: Catalog, filters: Listed, chosen: Period) -> dict[str, Any]:
    # A date in the search says when the money was spent. To choose sessions by it would count all that they ever cost.
    query = filters.query
    dated = [rule for rule in query.filters if rule.name in ("date", "since", "before")]
    query.filters = [rule for rule in query.filters if rule not in dated]
    asked, gaps = ([_period_of(rule) for rule in dated if rule.is_negated == is_gap] for is_gap in (False, True))
    period = (max(start for start, _ in asked), min(end for _, end in asked)) if asked else chosen.moments()
    # Headless runs are noise in a list, but they cost as much as any other. Subagents have no text to search.
    everything = structs.replace(filters, all=True, expired=False, sort="")
    found = find(catalog, everything, query, spenders(catalog) if query.is_empty else catalog.sessions)
    by_day, by_session, by_model, by_project = (
        summarise(catalog, found.sessions, by, *_without(gaps, period)) for by in ("day", "session", "model", "project")
    )
    months = summarise(catalog, found.sessions, "month", *_without(gaps, ALL_TIME)).rows
    sessions, total = by_session.sessions, by_day.total
    counted = found._replace(sessions=[sessions[row.key] for row in by_session.rows])
    agents = {store.agent.name: store.agent.label for store in catalog.stores}
    by_agent = merged(by_session.rows, lambda key: sessions[key].agent)
    by_account = merged(by_session.rows, lambda key: account_of(sessions[key]))
    first, last = (_day_of(moment) for moment in (period[0], period[1] - 1))
    unpriced = total.unpriced_tokens and t("sessions.unpriced_note", tokens=units.tokens(total.unpriced_tokens))

    def project(path: str) -> dict[str, str]:
        return {"label": units.folder(by_project.projects[path]), "title": units.folder(path)}

    return {
        "since": first or "",
        "until": last or "",
        "is_from_search": bool(asked),
        "caveats": [t("web.period_from_search")] * bool(asked) + counted.caveats,
        "months": [_figures(row) for row in reversed(months)],
        "total": _figures(total),
        "sessions": len(by_session.rows),
        "daily": units.money(total.priced_cost / max(len(by_day.rows), 1), total.unpriced_tokens),
        "note": f"{t('sessions.cost_note')} {unpriced or ''}".strip(),
        **_timeline(by_day.rows, first, last),
        "project": _ranking(by_project.rows, project),
        "model": _ranking(
            by_model.rows,
            lambda model: {"label": one_line(model) or t("stats.no_model"), "family": model_family(model)},
        ),
        "agent": _ranking(by_agent, lambda agent: {"label": agents[agent]}),
        "account": _ranking(by_account, lambda account: {"label": account}),
    }


def _period_of(rule: Filter) -> dates.Period:
    return {"since": (rule.period[0], inf), "before": (-inf, rule.period[0])}.get(rule.name, rule.period)


def _without(gaps: list[dates.Period], period: dates.Period) -> list[dates.Period]:
    parts = [period]
    for opens, closes in gaps:
        parts = [part for start, end in parts for part in ((start, min(end, opens)), (max(start, closes), end))]
        parts = [(start, end) for start, end in parts if start < end]
    return parts


def _day_of(moment: float) -> date | None:
    """None for an open end, or one that is as good as open."""
    return date.fromtimestamp(moment) if 0 < moment < 2**33 else None


def _figures(row: Total) -> dict[str, Any]:
    cost = units.money(row.priced_cost, row.unpriced_tokens)
    return {"key": row.key, "value": row.priced_cost, "cost": cost, "tokens": units.tokens(row.tokens.total)}


def _ranking(rows: list[Total], describe: Callable[[str], dict[str, str]]) -> dict[str, Any]:
    """The dearest, and the others with their sum."""
    rows = sorted(rows, key=lambda row: -row.priced_cost)
    entries = [_figures(row) | describe(row.key) for row in rows]
    top = len(rows) if len(rows) <= _MOST_BARS + 1 else _MOST_BARS
    label = t("sessions.more", count=len(rows) - top)
    rest = next((_figures(row) | {"label": label} for row in merged(rows[top:], lambda key: "")), None)
    return {"top": entries[:top], "others": entries[top:], "rest": rest}


def _timeline(days: list[Total], first: date | None, last: date | None) -> dict[str, Any]:
    """A column for every day, idle ones too; or every week or month, where days would be too thin to see."""
    if not days:
        return {"unit": "day", "timeline": []}
    earliest, latest = date.fromisoformat(days[0].key), date.fromisoformat(days[-1].key)
    first, last = min(first or earliest, earliest), max(min(last or latest, date.today()), latest)
    unit = next((unit for unit, most in _MOST_DAYS.items() if (last - first).days < most), "month")
    used = {row.key: row for row in merged(days, lambda day: str(first_day(unit, date.fromisoformat(day))))}
    columns: list[dict[str, Any]] = []
    while last >= first and len(columns) < _MOST_COLUMNS:
        start = first_day(unit, last)
        columns.append(
            _figures(used.get(str(start)) or Total(str(start))) | {"since": max(start, first), "until": last}
        )
        last = start - timedelta(1)
    return {"unit": unit, "timeline": columns[::-1]}
