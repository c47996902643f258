"""Asks `lookup` in a process of its own, since genai-prices would add 25 MB to this one for good."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import json

from ccr.errors import CcrError
from ccr.pricing.tariff import Tariff

if TYPE_CHECKING:
    from subprocess import Popen


class PriceList:
    """Close it after use."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None

    def start(self) -> Popen[bytes]:
        """Loading takes 0.2 s, which can pass while sessions are being read."""
        if self._process is None:
            from subprocess import PIPE, Popen

            command = [sys.executable, "-P", "-m", "ccr.pricing.lookup"]
            self._process = Popen(command, stdin=PIPE, stdout=PIPE, start_new_session=True)
        return self._process

    def tariff_for(self, model: str, mode: str) -> Tariff | None:
        process = self.start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(json.encode((model, mode)) + b"\n")
            process.stdin.flush()
        if not (answer := process.stdout.readline()).endswith(b"\n"):
            raise CcrError("stats.no_prices", status=process.wait())
        return json.decode(answer, type=Tariff | None)

    def close(self) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process as process:
                process.kill()
