"""Which folder a session belongs to. A record's own `cwd` follows every `cd` in the agent's shell, so it cannot say."""

from msgspec import Struct

from ccr.paths import is_within
from ccr.sources.builder import Facts

_MOST_LATER_FOLDERS = 8


class Whereabouts(Struct):
    first: str = ""
    relocated: str = ""
    worktrees: dict[str, str] = {}
    """Each worktree entered, and the checkout that it came from."""
    latest: str = ""
    """The `cwd` of the last message."""
    later: dict[str, None] = {}
    """Those of the messages since the session was relocated, the latest last."""

    def visit(self, cwd: str) -> None:
        self.first, self.latest = self.first or cwd, cwd
        self.later.pop(cwd, None)
        self.later[cwd] = None

    def relocate(self, cwd: str) -> None:
        if cwd != self.relocated:
            self.relocated, self.later = cwd, {}

    def tell(self, facts: Facts) -> None:
        cwd = facts.cwd = self.relocated or self.first
        facts.repository = next((origin for tree, origin in self.worktrees.items() if is_within(cwd, tree)), None)
        # Keeping a worktree at exit moves the transcript to the main checkout, though the work stays.
        kept = [tree for tree, origin in self.worktrees.items() if origin == cwd and is_within(self.latest, tree)]
        # A project that was renamed under the session shows as a later folder that lies in no earlier one.
        named = [cwd, *list(reversed(self.later))[:_MOST_LATER_FOLDERS]]
        outermost = [one for one in named[1:] if not any(one != other and is_within(one, other) for other in named)]
        folders = tuple(dict.fromkeys((*kept, cwd, *outermost)))
        facts.folders = folders if len(folders) > 1 else ()
