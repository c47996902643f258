"""What was done in a period, by repository and branch."""

import time
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from ccr.catalog.catalog import Catalog
from ccr.catalog.projects import project_of
from ccr.catalog.story import Story
from ccr.errors import MisuseError
from ccr.model import Commit, Session, Total
from ccr.search import dates
from ccr.search.dates import Period
from ccr.sources.work import PullRequest, Work


class Stint(Struct):
    """One session's part in the period."""

    session: Session
    branch: str | None
    prompts: int
    asked: str | None
    """The first request within the period, if the session began before it."""
    ending: str
    files: list[str]
    commits: list[Commit]
    pull_requests: list[PullRequest]
    spent: Total


class Effort(Struct):
    project: str
    branch: str | None
    stints: list[Stint]
    """Oldest first."""

    @property
    def spent(self) -> Total:
        return _sum(stint.spent for stint in self.stints)


class Recap(Struct):
    period: Period
    efforts: list[Effort]
    """By project, the most recent first."""
    spent: Total
    """With that of scripts' sessions, which are not listed."""


def recap(catalog: Catalog, sessions: list[Session], period: Period | None) -> Recap:
    """`sessions` are newest first. Without a period, it is from the last earlier day with any activity."""
    listed = [session for session in sessions if session.hidden in (None, "archived")]
    start, end = period = period or (_last_day_worked(catalog, listed), float("inf"))
    spent = {total.key: total for total in catalog.totals("key", sessions, period)}
    around = [one for one in listed if one.started_at < end and (one.last_active >= start or one.key in spent)]
    efforts: dict[str, dict[str | None, Effort]] = {project_of(session): {} for session in around}
    seen: set[object] = set()
    for session, work in sorted(catalog.works(around), key=lambda one: (bool(one[0].forked_from), one[0].started_at)):
        if stint := _stint(catalog, session, work, period, spent.get(session.key), seen):
            project, branch = project_of(session), stint.branch
            efforts[project].setdefault(branch, Effort(project, branch, [])).stints.append(stint)
    return Recap(period, [effort for one in efforts.values() for effort in one.values()], _sum(spent.values()))


def period_named(typed: str | None) -> Period | None:
    period = None if typed is None else dates.span(typed)
    if typed is not None and not period:
        raise MisuseError("recap.bad_period", value=typed)
    return period


def _stint(
    catalog: Catalog, session: Session, work: Work, period: Period, spent: Total | None, seen: set[object]
) -> Stint | None:
    """None if it was idle. A fork's copies of what its parent did are in `seen`."""
    met: set[object] = set()

    def is_new(moment: float, *what: object) -> bool:
        met.add((session.cwd, moment, *what))
        return period[0] <= moment < period[1] and (session.cwd, moment, *what) not in seen

    times = [node.time or session.started_at for node in work.nodes]
    begun = [number for number, node in enumerate(work.nodes) if number and is_new(times[number], node.prompt)]
    files = [change.path for change in work.changes if is_new(change.time, change.path)]
    commits = [commit for commit in work.commits if is_new(commit.time, commit.subject)]
    pull_requests = [one for one in work.pull_requests if is_new(one.time, one.url)]
    if not (begun or files or commits or pull_requests or spent):
        return None
    story = Story(catalog, session, work)
    seen |= met
    start, end = period
    ended = [n for n, node in enumerate(work.nodes) if start <= (node.replied_at or times[n]) < end and node.replies]
    ending = story.last_reply(ended[-1]) if ended else ""
    branches = (*(work.nodes[n].branch for n in (*begun, *ended)), *(commit.branch for commit in commits))
    branch = next((name for name in reversed(branches) if name and name != "HEAD"), session.branch)
    asked = story.request(begun[0]) or story.prompt(begun[0]) if begun and begun[0] > 1 else None
    files = list(dict.fromkeys(files))
    return Stint(session, branch, len(begun), asked, ending, files, commits, pull_requests, spent or Total(session.key))


def _last_day_worked(catalog: Catalog, sessions: list[Session]) -> float:
    today = _midnight_before(time.time())
    ongoing = catalog.works([one for one in sessions if one.started_at < today <= one.last_active])
    moments = [*(one.last_active for one in sessions), *(node.time or 0 for _, work in ongoing for node in work.nodes)]
    return _midnight_before(max((moment for moment in moments if 0 < moment < today), default=today))


def _midnight_before(moment: float) -> float:
    return datetime.fromtimestamp(moment).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()


def _sum(totals: Iterable[Total]) -> Total:
    found = Total("")
    for total in totals:
        found.add(total)
    return found
