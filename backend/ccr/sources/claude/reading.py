"""A session's whole conversation, for the reader and for deep search."""

from contextlib import suppress

from msgspec.json import Decoder

from ccr.model import Conversation, Subagent
from ccr.sources.base import Emit, File, Unit
from ccr.sources.claude.layout import saved_outputs
from ccr.sources.claude.parser import Parser
from ccr.sources.claude.records import SubagentMeta
from ccr.sources.common import as_subagent, only_deep, title_from_prompt
from ccr.sources.jsonl import read_json


def read(unit: Unit, full: bool) -> Conversation:
    parser = Parser(unit.id, "full" if full else "read")
    parser.parse(unit.files[0].path)
    graph = parser.graph
    leaf = graph.finish()
    subagents = []
    for file in unit.extra.subagents:
        with suppress(OSError):
            subagents.append(_describe(unit, file))
    return Conversation(
        turns=[node.turn for node in graph.nodes],
        active=[] if leaf is graph.root else leaf.turn.lineage(),
        preamble=graph.root.turn.steps,
        subagents=sorted(subagents, key=lambda subagent: subagent.started_at or 0),
    )


def _describe(unit: Unit, file: File) -> Subagent:
    parser = Parser(unit.id, "index", is_subagent=True)
    parser.parse(file.path)
    tail = parser.graph.tail(parser.graph.finish())
    meta = read_json(file.path.removesuffix(".jsonl") + ".meta.json", Decoder(SubagentMeta))
    description = (meta.description if meta else None) or title_from_prompt(tail.first_prompt or "")
    return Subagent(description, parser.facts.started_at, tail.messages - tail.prompts)


def emit_deep(unit: Unit, emit: Emit) -> None:
    transcript = unit.files[0].path
    Parser(unit.id, "full", only_deep(emit), keep_steps=False).parse(transcript)
    for file in unit.extra.subagents:
        with suppress(OSError):
            Parser(unit.id, "full", as_subagent(emit), is_subagent=True, keep_steps=False).parse(file.path)
    for path in saved_outputs(transcript):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as output:
            emit([("output", output.read())])
