"""The settings that are in force at one point of a thread, which a rewind takes back."""

from msgspec import Struct

from ccr.sources.codex.records import Payload, Record, Settings, Tokens
from ccr.sources.times import seconds

# A copy is written in one burst, while a model takes longer than this to answer.
_PAUSE_AFTER_COPY = 1.0


class Context(Struct, array_like=True):
    model: str = ""
    tier: str | None = None
    cwd: str = ""
    total: Tokens | None = None
    """The last running total; None if it is in a base that is gone."""
    has_usage_records: bool = False
    has_header: bool = False
    copied_at: float | None = None
    """While in the lines that an older fork copied from its parent, the time of the last one."""
    copy_end: int | None = None
    """While in the lines that a subagent was given, the ordinal of its own first one."""

    def apply(self, settings: Settings) -> None:
        self.model = settings.model or self.model
        self.tier = settings.service_tier or self.tier
        self.cwd = settings.cwd or self.cwd

    @property
    def is_in_copy(self) -> bool:
        return self.copied_at is not None or self.copy_end is not None

    def leaves_copy(self, record: Record, payload: Payload, thread_id: str) -> bool:
        """Whether this record is the thread's own. Nothing in an older fork marks where the copy ends."""
        if self.copy_end is not None:
            is_own = record.ordinal is None or record.ordinal >= self.copy_end
        else:
            time, last = seconds(record.timestamp) or 0.0, self.copied_at or 0.0
            self.copied_at = max(time, last)
            is_own = payload.thread_id == thread_id or time > last + _PAUSE_AFTER_COPY
        if is_own:
            self.copied_at = self.copy_end = None
        return is_own
