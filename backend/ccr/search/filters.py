"""The filters that need no conversation text."""

import os
from collections.abc import Callable

from ccr.config import DEFAULT_ACCOUNT
from ccr.index.index import Index
from ccr.model import Session, Total
from ccr.search import folders
from ccr.search.dates import Period
from ccr.search.folding import fold_case
from ccr.search.query import Filter


def is_same_file(path: str, wanted: str) -> bool:
    """Whether `wanted`, a name or the end of a path, is that file. `app.py` is not `webapp.py`."""
    wanted = fold_case(os.path.normpath(os.path.expanduser(wanted)))
    return ("/" + fold_case(os.path.normpath(path))).endswith("/" + wanted.lstrip("/"))


def in_use(
    period: Period, sessions: list[Session], spent: Callable[[list[Session], Period], list[Total]]
) -> Callable[[Session], bool]:
    """A session that began before a day and was resumed after it counts only if it made a request on that day."""
    start, end = period
    spanning = [session for session in sessions if session.started_at < start and session.last_active >= end]
    worked = {total.key for total in spent(spanning, period)} if spanning else set()
    return lambda s: start <= s.started_at < end or start <= s.last_active < end or s.key in worked


class Filters:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._edited: dict[str, tuple[str, ...]] = {}

    def apply(self, filters: list[Filter], sessions: list[Session]) -> list[Session]:
        for rule in filters:
            holds = self._test(rule, sessions)
            sessions = [session for session in sessions if holds(session) != rule.is_negated]
        return sessions

    def edited_files(self, sessions: list[Session]) -> dict[str, tuple[str, ...]]:
        if unknown := [session for session in sessions if session.key not in self._edited]:
            self._edited.update(
                (key, details.edited_files) for key, details in self._index.rows.details(unknown).items()
            )
        return self._edited

    def _spent(self, sessions: list[Session], period: Period) -> list[Total]:
        return self._index.ledger.totals("key", "key", [session.key for session in sessions], period)

    def _test(self, rule: Filter, sessions: list[Session]) -> Callable[[Session], bool]:
        value = fold_case(rule.value)
        start, _ = rule.period
        match rule.name:
            case "file":
                edited = self.edited_files(sessions)
                name = os.path.basename(value.rstrip("/"))
                return lambda s: any(is_same_file(p, rule.value) for p in edited[s.key] if name in fold_case(p))
            case "dir" if value in (".", "..", "~") or value.startswith(("./", "../", "~/")):
                is_inside = folders.inside(os.path.expanduser(rule.value))
                return lambda s: is_inside(s.cwd) or is_inside(s.repository)
            case "dir":
                return lambda s: any(value in fold_case(f"{path}/") for path in (s.cwd, s.repository) if path)
            case "branch":
                return lambda s: value in fold_case(s.branch or "")
            case "model":
                return lambda s: any(value in model.lower() for model in s.models)
            case "agent":
                return lambda s: s.agent.startswith(value)
            case "account":
                return lambda s: fold_case(s.account or DEFAULT_ACCOUNT) == value
            case "is":
                return lambda s: {"running": s.live, "fork": bool(s.forked_from), "pinned": s.pinned}[value]
            case "pr":
                return lambda s: int(value) in s.pull_requests
            case "since":
                return lambda s: s.last_active >= start
            case "before":
                return lambda s: s.last_active < start
            case _:
                return in_use(rule.period, sessions, self._spent)
