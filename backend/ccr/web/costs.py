"""The charts: cost over time, by project and by model."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from ccr.catalog.catalog import Catalog
from ccr.catalog.stats import merged, spenders, summarise
from ccr.model import Total
from ccr.render import units
from ccr.render.messages import t
from ccr.render.text import one_line
from ccr.web.filters import Listed, find
from ccr.web.listing import project_names
from ccr.web.rows import model_family

_MOST_DAYS = 120
_MOST_WEEKS = 260
_MOST_BARS = 10


class Period(Struct):
    days: Annotated[int, Meta(ge=0, le=3660)] = 30
    """Today and the days before it; zero for all time."""


def charts(catalog: Catalog, filters: Listed, period: Period) -> dict[str, Any]:
    # Headless runs are noise in a list, but they cost as much as any other.
    is_everything = not (filters.q or filters.project or filters.agent)
    everything = structs.replace(filters, all=True, expired=False, sort="")
    sessions = spenders(catalog) if is_everything else find(catalog, everything).sessions
    today = date.today()
    first = today - timedelta(period.days - 1) if period.days else None
    since = datetime.combine(first, time.min).timestamp() if first else 0
    by_day, by_session, by_model, by_project = (
        summarise(catalog, sessions, by, (since, float("inf"))) for by in ("day", "session", "model", "project")
    )
    names = project_names([row.key for row in by_project.rows])
    total = by_day.total
    unpriced = total.unpriced_tokens and t("sessions.unpriced_note", tokens=units.tokens(total.unpriced_tokens))
    return {
        "total": _figures(total),
        "sessions": len(by_session.rows),
        "daily": units.money(total.priced_cost / max(len(by_day.rows), 1), total.unpriced_tokens),
        "note": f"{t('sessions.cost_note')} {unpriced or ''}".strip(),
        **_timeline(by_day.rows, first, today),
        "projects": _dearest(
            by_project.rows, lambda path: {"label": names[path], "title": units.folder(path), "path": path}
        ),
        "models": _dearest(by_model.rows, lambda model: {"label": one_line(model), "family": model_family(model)}),
    }


def _figures(row: Total) -> dict[str, Any]:
    cost = units.money(row.priced_cost, row.unpriced_tokens)
    return {"key": row.key, "value": row.priced_cost, "cost": cost, "tokens": units.tokens(row.tokens.total)}


def _dearest(rows: list[Total], describe: Callable[[str], dict[str, str]]) -> list[dict[str, Any]]:
    rows = sorted(rows, key=lambda row: -row.priced_cost)
    rest = merged(rows[_MOST_BARS:], lambda key: "")
    others = {"label": t("sessions.more", count=len(rows) - _MOST_BARS), "value": None}
    return [_figures(row) | describe(row.key) for row in rows[:_MOST_BARS]] + [_figures(row) | others for row in rest]


def _timeline(days: list[Total], first: date | None, today: date) -> dict[str, Any]:
    """A column for every day, idle ones too; or for every week, where days would be too thin to see."""
    dates = [date.fromisoformat(row.key) for row in days]
    first = first or min([*dates, today])
    step = 1 if (today - first).days < _MOST_DAYS else 7

    def column(day: date) -> date:
        return day - timedelta(day.weekday() % step)

    used = {row.key: row for row in merged(days, lambda day: str(column(date.fromisoformat(day))))}
    count = min((column(today) - column(first)).days // step + 1, _MOST_WEEKS)
    keys = (str(column(today) - timedelta(step * back)) for back in reversed(range(count)))
    return {
        "timeline_title": t("web.by_day" if step == 1 else "web.by_week"),
        "timeline": [_figures(used.get(key) or Total(key)) for key in keys],
    }
