"""What the user has chosen so far in one picker."""

import json

import msgspec
from msgspec import Struct, field

from ccr.catalog.resuming import Intent
from ccr.catalog.selection import Scope


class State(Struct):
    scope: Scope = field(default_factory=Scope)
    sort: str = "time"
    intent: Intent = field(default_factory=Intent)
    """What Enter does."""
    query: str = ""
    """The one that the picker opened with."""
    language: str | None = None

    # The standard library's JSON, because arguments may hold bytes that are not UTF-8.
    def encode(self) -> str:
        return json.dumps(msgspec.to_builtins(self))

    @classmethod
    def decode(cls, encoded: str) -> State:
        return msgspec.convert(json.loads(encoded), cls)
