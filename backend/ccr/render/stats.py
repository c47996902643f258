"""Tokens and cost as a table with bars, or as fields for a pipe."""

from collections.abc import Iterator

from msgspec.structs import astuple

from ccr.catalog.finding import id_length
from ccr.catalog.stats import Stats
from ccr.model import Total
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.style import Palette
from ccr.render.table import Column, table

_KINDS = ("input", "output", "cache_read", "cache_write")
_KINDS_WIDTH = 42
_FIGURES_WIDTH = 20
_MIN_BAR, _MAX_BAR = 10, 40
_LONGEST_LABEL = 48
_EIGHTHS = " ▏▎▍▌▋▊▉"


def chart(stats: Stats, by: str, columns: int, paint: Palette) -> list[str]:
    """A table that ends with the total. The bars show cost, or tokens when nothing has a price."""
    labels = [text.cut(label, _LONGEST_LABEL) or t("stats.no_model") for label in _labels(stats, by)]
    shows_kinds = columns >= max(map(text.width, labels)) + _KINDS_WIDTH + _FIGURES_WIDTH + _MIN_BAR
    headings = [t(f"stats.column_{kind}") for kind in _KINDS if shows_kinds]
    headings += [t("sessions.column_tokens"), t("sessions.column_cost")]

    def cells(label: str, row: Total) -> list[str]:
        counts = (*(astuple(row.tokens) if shows_kinds else ()), row.tokens.total)
        return [label, *map(units.tokens, counts), units.money(row.priced_cost, row.unpriced_tokens)]

    heading, *body, total = table(
        [Column(t(f"stats.column_{by}")), *(Column(name, True) for name in headings)],
        [*map(cells, labels, stats.rows, strict=True), cells(t("stats.total"), stats.total)],
        columns - _MIN_BAR - 2,
        paint,
    )
    room = min(columns - text.width(total) - 2, _MAX_BAR)
    amounts = [row.priced_cost if stats.total.priced_cost else row.tokens.total for row in stats.rows]
    largest = max(amounts)
    bars = (paint(_bar(amount / largest, room), style.CYAN) for amount in amounts)
    body = [f"{line}  {bar}".rstrip() for line, bar in zip(body, bars, strict=True)]
    return [heading, *body, paint("─" * text.width(total), style.DIM), paint(total, style.BOLD)]


def _labels(stats: Stats, by: str) -> list[str]:
    if by == "project":
        return [units.folder(stats.projects[row.key]) for row in stats.rows]
    if by == "session":
        sessions = [stats.sessions[row.key] for row in stats.rows]
        length = id_length(sessions, sessions)
        return [text.one_line(f"{session.id[:length]} {session.title}") for session in sessions]
    return [text.one_line(row.key) for row in stats.rows]


def _bar(share: float, cells: int) -> str:
    if not share or cells < 1:
        return ""
    whole, part = divmod(max(round(share * cells * 8), 1), 8)
    return ("█" * whole + _EIGHTHS[part]).rstrip()


def tab_separated(stats: Stats) -> Iterator[str]:
    for row in stats.rows:
        key = text.clean(row.key).replace("\n", "␊").replace("\t", "␉")
        yield "\t".join(map(str, (key, *astuple(row.tokens), f"{row.priced_cost:.4f}", row.unpriced_tokens)))


def note(stats: Stats) -> str:
    unpriced = stats.total.unpriced_tokens
    return t("sessions.cost_note") + (" " + t("stats.unpriced", tokens=units.tokens(unpriced)) if unpriced else "")
