"""When an agent will delete its idle sessions, and changing that."""

import math
import time
from collections.abc import Collection, Iterable

from ccr.errors import CcrError
from ccr.model import Session
from ccr.sources.store import FOREVER, Expiring, Retention, RetentionSetting, Store

DEFAULT_DAYS = 3650
WARN_UNDER_DAYS = 90
_DAY = 86400


def days_left(retention: Retention, session: Session) -> int | None:
    """Days until the agent may delete a session, rounded up: 0 if it is due, and None if it never will."""
    if session.expires_from is None or retention.days >= FOREVER:
        return None
    idle_days = math.floor(max(time.time() - session.expires_from, 0) / _DAY)
    return max(retention.days - idle_days, 0)


def is_short(retention: Retention) -> bool:
    """Whether the user should be warned."""
    return not retention.is_set or retention.days < WARN_UNDER_DAYS


def expiring(stores: Iterable[Store]) -> list[Expiring]:
    return [store for store in stores if isinstance(store, Expiring)]


def set_days(store: Expiring, setting: RetentionSetting, days: int) -> None:
    try:
        store.set_retention(days)
    except OSError as error:
        reason = error.strerror or error
        raise CcrError("keep.unwritable", path=setting.path, reason=reason, key=setting.key, days=days) from error


def kind_of(override: RetentionSetting) -> str:
    """The name of the messages that describe it."""
    return "count_limit" if override.count else "local_override" if override.is_local else "override"


def overrides(stores: Iterable[Store], sessions: Collection[Session]) -> list[RetentionSetting]:
    """Each project or managed setting that would delete sessions sooner than the user's own does."""
    found = []
    for store in expiring(stores):
        try:
            own = store.own_retention()
        except CcrError:
            own = None
        projects = {folder for s in sessions if s.store == store.id for folder in (s.cwd, s.repository) if folder}
        settings = store.retention_overrides(sorted(projects))
        found += [setting for setting in settings if setting.days < (own.days if own else DEFAULT_DAYS)]
    return list({(setting.path, setting.key): setting for setting in found}.values())
