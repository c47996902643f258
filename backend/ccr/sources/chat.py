"""Messages as OpenAI's chat API has them, which is how several agents used to keep a session."""

from typing import Any

import msgspec
from msgspec import Struct, field


class Function(Struct):
    name: str = ""
    arguments: str | None = None

    def given(self) -> Any:
        """The arguments as JSON, or as they are if the model wrote something else."""
        try:
            return msgspec.json.decode(self.arguments or "{}")
        except msgspec.DecodeError, RecursionError:
            return self.arguments


class Call(Struct):
    id: str = ""
    function: Function = field(default_factory=Function)
