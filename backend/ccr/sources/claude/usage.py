"""The requests that a session paid for."""

from msgspec import Struct

from ccr.model import Request
from ccr.sources.builder import Builder
from ccr.sources.claude.records import Message, Record, Tokens

_SHORTEST_UNIQUE_ID = 16


class _Response(Struct, array_like=True, gc=False):
    name: str
    request_id: str | None
    inputs: int
    output: int
    prompts: int
    results: int


class Meter(Struct):
    """A response is a record for each of its blocks, all with one id. But a relay may give every response that id."""

    latest: dict[str, _Response] = {}
    prompts: int = 0
    results: int = 0
    """How many the decoder has met. A new response cannot begin without one or the other."""

    def count(self, out: Builder, record: Record, message: Message, time: float) -> None:
        usage, model = message.usage, message.model or ""
        if usage is None or model == "<synthetic>":
            return
        id, output = message.id or record.uuid or "", usage.output_tokens or 0
        inputs = (usage.input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        inputs += usage.cache_creation_input_tokens or 0
        known = self.latest.get(id)
        if known and self._continues(known, record, inputs):
            if output <= known.output and not usage.iterations:
                return
            name = known.name
        else:
            is_unique = not known and len(id) >= _SHORTEST_UNIQUE_ID
            name = id if is_unique else f"{id} {record.timestamp} {self.prompts} {self.results}"
        self.latest[id] = _Response(name, record.request_id, inputs, output, self.prompts, self.results)
        out.usage(name, _request(time, model, usage))
        for number, iteration in enumerate(usage.iterations or ()):
            if iteration.type == "advisor_message":
                out.usage(f"{name} {number}", _request(time, iteration.model or "", iteration))

    def _continues(self, known: _Response, record: Record, inputs: int) -> bool:
        if (known.prompts, known.results) == (self.prompts, self.results):
            return True
        is_same_request = known.request_id == record.request_id and (known.request_id or known.prompts == self.prompts)
        return bool(is_same_request) and known.inputs == inputs


def _request(time: float, model: str, usage: Tokens) -> Request:
    cache_write = usage.cache_creation_input_tokens or 0
    for_an_hour = (usage.cache_creation.ephemeral_1h_input_tokens or 0) if usage.cache_creation else 0
    return Request(
        time,
        model,
        usage.input_tokens or 0,
        usage.output_tokens or 0,
        usage.cache_read_input_tokens or 0,
        cache_write,
        for_an_hour and min(for_an_hour, cache_write),
        (usage.server_tool_use.web_search_requests or 0) if usage.server_tool_use else 0,
        "speed=fast" if usage.speed == "fast" else "",
    )
