"""Running processes, a line each."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.style import Palette

if TYPE_CHECKING:
    from ccr.processes.scan import Process

_BUSY_CPU = 50
_PORTS_SHOWN = 2
_PANE_LINES = 3
_MIN_PROJECT = 16
_STYLES = {"ports": style.YELLOW, "project": style.CYAN, "pid": style.DIM, "link": style.GREEN}


def lines(processes: Sequence[Process], columns: int, paint: Palette) -> list[str]:
    """Aligned lines no wider than `columns`. The folder shortens first, then cells drop from the right."""
    rows = [_cells(process) for process in processes]
    widths = {name: max(text.width(row[name]) for row in rows) for name in (rows[0] if rows else ())}
    widths = {name: cells for name, cells in widths.items() if cells}

    def excess() -> int:
        return sum(widths.values()) + 2 * len(widths) - columns

    for name in ("link", "memory", "cpu", "pid"):
        if excess() > max(widths.get("project", 0) - _MIN_PROJECT, 0):
            widths.pop(name, None)
    for name, least in (("project", 8), ("command", 4), ("project", 1), ("ports", 1)):
        if name in widths and excess() > 0:
            widths[name] = max(widths[name] - excess(), min(least, widths[name]))

    def line(process: Process, row: dict[str, str]) -> str:
        styles = {**_STYLES, "cpu": style.RED if process.cpu >= _BUSY_CPU else ""}
        cells = []
        for name, size in widths.items():
            shown = text.cut(row[name], size, keep_end=name == "project")
            painted, gap = paint(shown, styles.get(name, "")), " " * (size - text.width(shown))
            cells.append(gap + painted if name in ("cpu", "memory") else painted + gap)
        return f"{paint('⚙', style.YELLOW)} {'  '.join(cells)}".rstrip()

    return list(map(line, processes, rows, strict=True))


def pane(here: Sequence[Process], others: Sequence[Process], columns: int, paint: Palette) -> list[str]:
    """A line for each of this project's first few, and one for all the rest."""
    shown, rest = here[:_PANE_LINES], [*here[_PANE_LINES:], *others]
    if len(rest) <= 1:
        return lines([*shown, *rest], columns, paint)
    names = (
        f"{os.path.basename(units.folder(one.project))} {_cells(one)['ports'] or text.one_line(one.command)}"
        for one in rest
    )
    count = t("picker.more_processes" if shown else "picker.processes", count=len(rest))
    summary = text.cut(f"{count}  {' · '.join(names)}", columns - 2)
    return [*lines(shown, columns, paint), f"{paint('⚙', style.YELLOW)} {paint(summary, style.DIM)}"]


def _cells(process: Process) -> dict[str, str]:
    ports = " ".join(f":{port}" for port in process.ports[:_PORTS_SHOWN])
    return {
        "ports": ports + (f" +{len(process.ports) - _PORTS_SHOWN}" if len(process.ports) > _PORTS_SHOWN else ""),
        "command": text.one_line(process.command),
        "project": units.folder(process.project),
        "pid": f"pid {process.pid}",
        "cpu": f"{process.cpu:.0f}% CPU",
        "memory": units.size(process.memory),
        "link": f"http://localhost:{process.ports[0]}" if process.ports else "",
    }
