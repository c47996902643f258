"""A measured figure, the peer's beside it, and whether that meets its target."""

from typing import Literal, NamedTuple

Unit = Literal["s", "MB", "tokens", "$"]


class Target(NamedTuple):
    kind: Literal["faster", "within", "under", "equal"]
    amount: float = 0
    """How many times faster, how many times the peer's figure, the limit, or the share by which they may differ."""


class Result(NamedTuple):
    work: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: Target | None = None
    unit: Unit = "s"

    @property
    def is_met(self) -> bool | None:
        match self.target, self.theirs:
            case ("under", limit), _:
                return self.ours < limit
            case ("faster", times), float(theirs):
                return self.ours * times <= theirs
            case ("within", times), float(theirs):
                return self.ours <= theirs * times
            case ("equal", share), float(theirs):
                return abs(self.ours - theirs) <= theirs * share
        return None
