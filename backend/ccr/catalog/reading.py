"""Where a reader opens: at a search's best passage. Ctrl-V, `view --find` and the dashboard all ask here."""

from typing import NamedTuple

from ccr.model import Conversation, Session, Step
from ccr.search.excerpts import Match
from ccr.search.results import Results
from ccr.turns import Extent

_PASSAGES_TRIED = 4


class Spot(NamedTuple):
    match: Match

    @property
    def turn(self) -> int:
        return self.match.turn or 1

    @property
    def extent(self) -> Extent:
        """The whole of its branch."""
        return Extent(branch=self.match.branch)

    @property
    def is_deep(self) -> bool:
        """Whether only a full read has it."""
        return self.match.role in ("output", "thinking")

    def step_in(self, conversation: Conversation) -> Step | None:
        """None for the prompt."""
        passage = self.match.passage
        if passage.node > len(conversation.turns):
            return None
        turn = conversation.turns[passage.node - 1] if passage.node else None
        if turn and turn.prompt == passage.text:
            return None
        steps = turn.steps if turn else conversation.preamble
        whole = (step for step in steps if passage.text in (step.text, step.text[1:], step.name, step.output))
        # A tool's input is searched as its strings, and shown as JSON.
        words = [self.match.text[start:end] for start, end in self.match.spans]
        partly = (step for step in steps if all(word in step.text or word in step.arguments for word in words))
        return next(whole, None) or next(partly, None)


def best_spot(results: Results | None, session: Session) -> Spot | None:
    return spot_among(best_passages(results, session))


def best_passages(results: Results | None, session: Session) -> list[Match]:
    return results.matches(session, _PASSAGES_TRIED) if results else []


def spot_among(matches: list[Match]) -> Spot | None:
    return next((Spot(match) for match in matches if match.turn), None)
