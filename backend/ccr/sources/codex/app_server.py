"""Asking `codex app-server` to do something, since only Codex may write its databases."""

import json
import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from typing import Any

from ccr import __version__
from ccr.errors import CcrError
from ccr.sources.agent import Account

TIME_LIMIT = 10
_EXIT_SECONDS = 2


def call(account: Account, method: str, params: dict[str, Any]) -> Any:
    """The result of one request to a server that is started for it."""
    try:
        process = subprocess.Popen(
            ["codex", "app-server"],
            env=account.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            # npm's `codex` is a wrapper round the real program, so the whole group has to be stopped.
            start_new_session=True,
        )
    except OSError as error:
        raise CcrError("agents.codex_missing", reason=error.strerror) from error
    with process:
        connection = _Connection(process)
        try:
            connection.request(1, "initialize", {"clientInfo": {"name": "ccr", "version": __version__}})
            connection.send({"method": "initialized"})
            result = connection.request(2, method, params)
            connection.hang_up()
        finally:
            if process.poll() is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    return result


class _Connection:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._deadline = time.monotonic() + TIME_LIMIT
        self._unread = b""
        os.set_blocking(self._input.fileno(), False)

    def request(self, number: int, method: str, params: dict[str, Any]) -> Any:
        self.send({"id": number, "method": method, "params": params})
        while True:
            match self._receive():
                case {"id": answered, "result": result} if answered == number:
                    return result
                case {"id": answered, "error": error} if answered == number:
                    reason = error.get("message") if isinstance(error, dict) else None
                    raise CcrError("agents.codex_refused", reason=reason or error)

    def send(self, message: dict[str, Any]) -> None:
        data = json.dumps(message).encode() + b"\n"
        while data:
            self._wait([], [self._input])
            try:
                data = data[self._input.write(data) or 0 :]
            except BrokenPipeError as error:
                raise CcrError("agents.codex_stopped") from error

    def hang_up(self) -> None:
        """Give it a moment to close its databases."""
        self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)

    def _receive(self) -> Any:
        while b"\n" not in self._unread:
            self._wait([self._output], [])
            if not (data := self._output.read(1 << 16)):
                raise CcrError("agents.codex_stopped")
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        with suppress(ValueError):
            return json.loads(line)

    def _wait(self, readers: list[Any], writers: list[Any]) -> None:
        left = self._deadline - time.monotonic()
        if left <= 0 or not any(select.select(readers, writers, [], left)):
            raise CcrError("agents.codex_timeout", seconds=TIME_LIMIT)
