"""Results as Markdown."""

import os
import platform
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import psutil

from benchmarks.results import Result, Target, Unit
from benchmarks.stores import Store

COMPARISON = ("Work", "Data", "ccr", "Peer", "Ratio", "Target", "Result")


def heading(columns: Sequence[str]) -> str:
    return f"{line(columns)}\n{line(['---'] * len(columns))}"


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def figure(value: float, unit: Unit = "s") -> str:
    if unit == "$":
        return f"${value:,.2f}"
    if unit != "s":
        return f"{value:,.0f} {unit}"
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.{0 if value >= 0.01 else 1}f} ms"


def comparison(result: Result, store: Store) -> str:
    peer = "" if result.theirs is None else f"{result.peer} {figure(result.theirs, result.unit)}"
    target = _target(result.target, result.unit) if result.target else ""
    verdict = {True: "met", False: "**missed**", None: ""}[result.is_met]
    return line((result.work, store.name, figure(result.ours, result.unit), peer, _ratio(result), target, verdict))


def grid(subject: str, columns: dict[str, dict[str, float]]) -> str:
    """A table of times, from each column's times by the name of the work."""
    works = next(iter(columns.values()))
    lines = (line((work, *(figure(column[work]) for column in columns.values()))) for work in works)
    return "\n".join((heading((subject, *columns)), *lines, ""))


def _ratio(result: Result) -> str:
    if not result.theirs:
        return ""
    ratio, kind = result.ours / result.theirs, result.target.kind if result.target else "faster"
    if kind == "equal":
        return f"{ratio - 1:+.3%}"
    if kind != "faster" or result.unit != "s":
        return f"{ratio:.2f}×"
    return f"{1 / ratio:.2f}× faster" if ratio <= 1 else f"{ratio:.2f}× slower"


def _target(target: Target, unit: Unit) -> str:
    kind, amount = target
    return {
        "faster": "faster" if amount == 1 else f"{amount:g}× faster",
        "within": f"within {amount:g}×",
        "under": f"under {figure(amount, unit)}",
        "equal": f"within {amount:.2%}" if amount else "equal",
    }[kind]


def hardware(store: Store) -> str:
    def version(*command: str) -> str:
        printed = subprocess.check_output([*command, "--version"], env=store.env, text=True).split()
        return f"{command[0]} {next(word for word in printed if word[0].isdigit())}"

    memory = psutil.virtual_memory().total / 2**30
    machine = f"{_processor()}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()} {platform.machine()}"
    programs = (version("fzf"), version("rg"), version("fr"), version("ccusage", "--offline"))
    return f"{machine}; Python {platform.python_version()}, {', '.join(programs)}."


def _processor() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    fields = (entry.partition(":") for entry in Path("/proc/cpuinfo").read_text().splitlines())
    return next((value.strip() for name, _, value in fields if name.startswith("model name")), "Unknown processor")
