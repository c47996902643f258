"""What was carried to another agent, and what was not."""

from collections.abc import Iterator

from ccr.catalog.retelling import Retelling
from ccr.render.messages import t


def report(told: Retelling, agent: str, id: str) -> Iterator[str]:
    yield t("handover.carried", turns=told.turns, agent=agent, id=id)
    yield from _counted(summarised=told.summarised, secrets=told.secrets)
    parts = _counted(dropped=told.dropped, turn_cut=told.is_turn_cut, texts_cut=told.texts_cut)
    parts += _counted(bare_calls=told.calls - told.calls_in_detail)
    yield t("handover.left_out", parts=t("handover.separator").join([*parts, t("handover.always")]))


def _counted(**counts: int) -> list[str]:
    return [t(f"handover.{name}", count=count) for name, count in counts.items() if count]
