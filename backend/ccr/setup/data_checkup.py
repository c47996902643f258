"""`doctor`'s look at the data: each agent's sessions, what could not be read or priced, and ccr's own folders."""

import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ccr import paths
from ccr.catalog import keeping
from ccr.catalog.catalog import Catalog
from ccr.manage import archive, keep
from ccr.model import Problem
from ccr.render import units
from ccr.render.messages import t
from ccr.render.text import one_line
from ccr.setup.accounts import unlisted_folders
from ccr.setup.report import Finding, Level, shell_path
from ccr.sources.agent import Agent
from ccr.sources.jsonl import LINE_LIMIT
from ccr.sources.store import FOREVER, Expiring
from ccr.terminal import output

_FILES_SHOWN = 10
_LINES_SHOWN = 8


def agents(catalog: Catalog) -> Iterator[Finding]:
    counts = Counter(session.store for session in catalog.sessions)
    checked = set()
    for store in catalog.stores:
        count, agent, is_main = counts[store.id], store.agent, store.origin == "cli"
        label = f"{agent.label} ({store.account.name})" if store.account.name else agent.label
        values = {"agent": label, "path": units.folder(store.root), "count": count}
        if is_main and store.account.is_current and agent.name not in checked:
            checked.add(agent.name)
            yield _command(agent, is_used=any(session.agent == agent.name for session in catalog.sessions))
            yield from _unlisted_accounts(agent)
        if os.path.isdir(store.root) and not os.access(store.root, os.R_OK | os.X_OK):
            yield Finding(Level.BROKEN, t("doctor.root_unreadable", **values), f"chmod u+rx {shell_path(store.root)}")
        elif count:
            yield Finding(Level.GOOD, t("doctor.expired" if store.origin == "expired" else "doctor.sessions", **values))
        elif is_main:
            yield Finding(Level.NOTE, t("doctor.no_sessions", **values))
        if count and isinstance(store, Expiring):
            retention = store.retention()
            if keep.is_short(retention) and archive.saves(store):
                yield Finding(Level.GOOD, t("doctor.archived", days=retention.days, **values))
            elif keep.is_short(retention):
                text = t("doctor.short_retention", days=retention.days, **values)
                is_policy = store.policy() is not None
                yield Finding(Level.WARNING, text, t("doctor.ask_administrator" if is_policy else "doctor.run_keep"))
            else:
                key = "doctor.retention" if retention.days < FOREVER else "doctor.no_age_limit"
                yield Finding(Level.GOOD, t(key, days=retention.days, **values))
    for setting in keep.overrides(catalog.stores, catalog.sessions):
        kind = keep.kind_of(setting)
        text = t(f"doctor.{kind}", path=units.folder(setting.path), days=setting.days, count=setting.count)
        remedy = "doctor.count_limit_remedy" if setting.count else "doctor.override_remedy"
        yield Finding(Level.WARNING, text, t(remedy, key=setting.key))
    for problem in [problem for problem in keeping.archiving(catalog, wait=True) if problem][:_FILES_SHOWN]:
        yield Finding(Level.WARNING, output.explain(problem))


def _unlisted_accounts(agent: Agent) -> Iterator[Finding]:
    for name, folder in unlisted_folders(agent):
        remedy = f"{t('help.program')} accounts add {name} {shell_path(folder)} --agent {agent.name}"
        yield Finding(Level.NOTE, t("accounts.unlisted", folder=units.folder(folder), agent=agent.label), remedy)


def _command(agent: Agent, is_used: bool) -> Finding:
    values = {"agent": agent.label, "command": agent.executable}
    if found := shutil.which(agent.executable):
        return Finding(Level.GOOD, t("doctor.agent", path=units.folder(found), **values))
    if is_used:
        return Finding(Level.WARNING, t("doctor.no_agent", **values), t("doctor.get_agent", **values))
    return Finding(Level.NOTE, t("doctor.no_agent", **values))


def transcripts(catalog: Catalog, show_all: bool) -> Iterator[Finding]:
    by_kind: dict[str, dict[str, list[Problem]]] = defaultdict(lambda: defaultdict(list))
    for problem in dict.fromkeys(catalog.problems()):
        by_kind[problem.kind][problem.path].append(problem)
    if not by_kind and catalog.sessions:
        yield Finding(Level.GOOD, t("doctor.all_read"))
    for kind, files in sorted(by_kind.items()):
        shown = sorted(files)[: None if show_all else _FILES_SHOWN]
        for path in shown:
            # Files of one kind share a remedy, which follows the last of them.
            remedy = t(f"doctor.{kind}_remedy") if path == shown[-1] else ""
            yield Finding(Level.WARNING, _describe(files[path], show_all), remedy)
        if len(shown) < len(files):
            yield Finding(Level.NOTE, t("doctor.more_files", count=len(files) - len(shown)))
    yield from _prices(catalog)


def _describe(problems: list[Problem], show_all: bool) -> str:
    kind, path, detail = problems[0].kind, problems[0].path, problems[0].detail
    if kind in ("bad_file", "duplicate"):
        detail = units.folder(detail) if kind == "duplicate" else one_line(detail)
        return t(f"doctor.{kind}", path=units.folder(path), detail=detail)
    offsets = sorted(problem.offset for problem in problems)[: None if show_all else _LINES_SHOWN]
    numbers = _line_numbers(path, offsets)
    listed = ", ".join(map(str, numbers or offsets)) + (", …" if len(offsets) < len(problems) else "")
    where = t("doctor.at_lines" if numbers else "doctor.at_bytes", numbers=listed)
    return t(f"doctor.{kind}", path=units.folder(path), count=len(problems), where=where, limit=LINE_LIMIT >> 20)


def _line_numbers(path: str, offsets: list[int]) -> list[int]:
    """For ascending offsets. Empty if the file has gone, or is compressed, since offsets count its plain text."""
    numbers, number = [], 1
    with suppress(OSError), open(path, "rb") as file:
        for offset in offsets if path.endswith(".jsonl") else ():
            while chunk := file.read(min(offset - file.tell(), 1 << 20)):
                number += chunk.count(b"\n")
            numbers.append(number)
    return numbers


def _prices(catalog: Catalog) -> Iterator[Finding]:
    if tokens := +Counter({total.key: total.unpriced_tokens for total in catalog.totals("model")}):
        models = ", ".join(f"{one_line(model) or '?'} ({units.tokens(count)})" for model, count in tokens.most_common())
        yield Finding(Level.WARNING, t("doctor.unpriced", models=models), t("doctor.unpriced_remedy"))


def folders(catalog: Catalog) -> Iterator[Finding]:
    cache = paths.cache_dir()
    values = {"path": units.folder(cache)}
    is_read_only = os.path.isdir(cache) and not os.access(cache, os.W_OK)
    if why := catalog.why_cache_is_unusable() or (is_read_only and t("doctor.read_only")):
        yield Finding(Level.BROKEN, t("doctor.bad_cache", reason=one_line(why), **values), t("doctor.mend_cache"))
    else:
        yield Finding(Level.GOOD, t("doctor.cache", size=units.size(_size_of(cache)), **values))
    for folder in (cache, paths.data_dir()):
        if os.path.isdir(folder) and os.stat(folder).st_mode & 0o077:
            text = t("doctor.not_private", path=units.folder(folder))
            yield Finding(Level.WARNING, text, f"chmod 700 {shell_path(folder)}")


def _size_of(folder: str) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                size += os.path.getsize(os.path.join(parent, name))
    return size
