"""The tasks of Cline 1 and 2, from what they showed on screen."""

from msgspec import Struct
from msgspec.json import Decoder

from ccr.model import Request
from ccr.sources.builder import Builder
from ccr.sources.discovery import Location
from ccr.sources.jsonl import Count, decode_leniently, load_json, read_json
from ccr.sources.times import seconds_from_ms


class _Task(Struct, rename="camel"):
    id: str = ""
    cwd_on_task_initialization: str = ""
    model_id: str = ""


class _Shown(Struct):
    ts: float | None = None
    say: str = ""
    ask: str = ""
    text: str = ""


class _Fields(Struct, rename="camel"):
    """Of the kinds whose text is JSON."""

    tool: str = ""
    path: str = ""
    content: str = ""
    question: str = ""
    response: str = ""
    tokens_in: Count = 0
    tokens_out: Count = 0
    cache_reads: Count = 0
    cache_writes: Count = 0


def decode(location: Location, out: Builder) -> None:
    history = read_json(location.extra, Decoder(list[_Task])) or ()
    task = next((one for one in history if one.id == location.id), _Task())
    out.facts.cwd = task.cwd_on_task_initialization
    for number, shown in enumerate(load_json(location.path, Decoder(list[_Shown]))):
        kind, time, id = shown.say or shown.ask, seconds_from_ms(shown.ts), str(number)
        fields = (shown.text.startswith("{") and decode_leniently(shown.text.encode(), Decoder(_Fields))) or _Fields()
        # Earlier versions show the task as a plain text.
        if kind in ("task", "user_feedback") or (kind == "text" and not number):
            out.prompt(shown.text, time)
        elif kind in ("text", "completion_result", "followup", "plan_mode_respond", "act_mode_respond"):
            out.reply(fields.question or fields.response or shown.text, time)
        elif kind == "reasoning":
            out.thinking(shown.text)
        elif kind == "command":
            out.call(id, "execute_command", {"command": shown.text.removesuffix("REQ_APP")})
        elif kind == "command_output":
            out.deep("output", shown.text)
        elif kind == "tool":
            edits = fields.tool in ("editedExistingFile", "newFileCreated", "fileDeleted")
            out.call(id, fields.tool, {"path": fields.path, "content": fields.content if edits else ""}, edits=edits)
        elif kind in ("api_req_started", "deleted_api_reqs", "subagent_usage") and fields.tokens_out:
            counts = fields.tokens_in, fields.tokens_out, fields.cache_reads, fields.cache_writes
            out.usage(f"cline {location.id} {number}", Request(time or 0, task.model_id, *counts))
