"""The requests that a session paid for."""

from ccr.model import Request, request_key
from ccr.sources.claude.facts import Facts
from ccr.sources.claude.records import Message, Record, Tokens
from ccr.sources.common import seconds


class Meter:
    def __init__(self, session_id: str, facts: Facts, requests: dict[int, Request]) -> None:
        self._session_id = session_id
        self._facts = facts
        self._requests = requests
        self._last_counted: tuple[str, int | None] = ("", 0)

    def count(self, record: Record, message: Message, uuid: str) -> None:
        """Keep each response's largest usage, unless another session paid for it."""
        payer = record.request_session_id
        if payer and payer != self._session_id:
            if not record.forked_from:
                self._facts.forked_from = payer
            return
        usage, model = message.usage, message.model or ""
        if record.forked_from or usage is None or model == "<synthetic>":
            return
        if record.session_id != self._session_id and record.session_id:
            self._facts.copied_from.add(record.session_id)
        response = message.id or uuid
        # A response is a record for each of its blocks, and they usually agree.
        if (response, usage.output_tokens) == self._last_counted and not usage.iterations:
            return
        self._last_counted = (response, usage.output_tokens)
        self._keep_largest(request_key(response), record, model, usage)
        for number, iteration in enumerate(usage.iterations or ()):
            if iteration.type == "advisor_message":
                self._keep_largest(request_key(f"{response} {number}"), record, iteration.model or "", iteration)

    def _keep_largest(self, key: int, record: Record, model: str, usage: Tokens) -> None:
        known = self._requests.get(key)
        output = usage.output_tokens or 0
        if known and known.output >= output:
            return
        cache_write = usage.cache_creation_input_tokens or 0
        for_an_hour = (usage.cache_creation.ephemeral_1h_input_tokens or 0) if usage.cache_creation else 0
        self._requests[key] = Request(
            key,
            seconds(record.timestamp) or 0.0,
            model,
            "speed=fast" if usage.speed == "fast" else "",
            usage.input_tokens or 0,
            output,
            usage.cache_read_input_tokens or 0,
            cache_write,
            for_an_hour and min(for_an_hour, cache_write),
            (usage.server_tool_use.web_search_requests or 0) if usage.server_tool_use else 0,
        )
