"""A thread's whole conversation, for the reader and for deep search."""

from contextlib import suppress

from ccr.model import Conversation, Subagent
from ccr.sources.base import Emit
from ccr.sources.codex.layout import Thread
from ccr.sources.codex.parser import Parser
from ccr.sources.common import as_subagent, only_deep, title_from_prompt


def read(thread: Thread, full: bool) -> Conversation:
    parser = Parser(thread, "full" if full else "read")
    parser.parse()
    subagents = []
    for subagent in thread.subagents:
        with suppress(OSError):
            subagents.append(_describe(subagent))
    return Conversation(
        turns=parser.turns,
        active=parser.node.turn.lineage() if parser.node.prompts else [],
        preamble=parser.root.turn.steps,
        subagents=subagents,
    )


def _describe(subagent: Thread) -> Subagent:
    parser = Parser(subagent, "index")
    parser.parse()
    end, facts = parser.node, parser.facts
    description = title_from_prompt(end.first_prompt or facts.task or "")
    return Subagent(description, facts.started_at, end.messages - end.prompts)


def emit_deep(thread: Thread, emit: Emit) -> None:
    Parser(thread, "full", only_deep(emit)).parse()
    for subagent in thread.subagents:
        with suppress(OSError):
            Parser(subagent, "full", as_subagent(emit)).parse()
