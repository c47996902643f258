"""Token counts for invented responses."""

from random import Random

from ccr.model import Usage
from ccr.sources.script import Call, Response

_BYTES_PER_TOKEN = 4
_WINDOW = 165_000


class Context:
    """A conversation's context window: each request reads it from the cache, and writes what is new."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._cached = 0
        self._new = random.randint(14_000, 22_000)

    def response(self, text: str = "", thinking: str = "", call: Call | None = None) -> Response:
        said = len(text) + len(thinking) + (len(call.target) + len(call.old) + len(call.new) if call else 0)
        output = said // _BYTES_PER_TOKEN + self._random.randint(20, 120)
        usage = Usage(self._random.randint(1, 12), output, self._cached, self._new)
        self._cached = min(self._cached + self._new, _WINDOW)
        heard = len(call.output) if call and call.kind != "edit" else 0
        self._new = min(output + heard // _BYTES_PER_TOKEN, 25_000)
        return Response(usage, text, thinking, call)
