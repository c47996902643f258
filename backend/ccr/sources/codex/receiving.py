"""A new rollout with another session's messages, in the shape without ordinals, which every version resumes."""

import os
import time
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import uuid7

from msgspec.json import Encoder

from ccr import __version__, atomic, paths
from ccr.errors import CcrError
from ccr.sources import editing
from ccr.sources.agent import Account
from ccr.sources.codex import app_server
from ccr.sources.store import Message


def write(account: Account, folder: str, title: str, messages: list[Message]) -> str:
    id, now = str(uuid7()), editing.now()
    header = {"id": id, "timestamp": now, "cwd": os.path.realpath(folder), "source": "cli"}
    # Codex refuses a thread whose provider is not configured.
    provider = _setting(account, "model_provider", str) or "openai"
    header |= {"originator": "ccr", "cli_version": __version__, "model_provider": provider}
    lines = [("session_meta", header), *(line for message in messages for line in _lines(message))]
    records = [{"timestamp": now, "type": kind, "payload": payload} for kind, payload in lines]
    path = os.path.join(account.folder, time.strftime(f"sessions/%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-{id}.jsonl"))
    paths.make_private_dir(os.path.dirname(path))
    atomic.write(path, Encoder().encode_lines(records))
    with suppress(CcrError):  # The first prompt will do for a name.
        app_server.call(account, "thread/name/set", {"threadId": id, "name": title})
    return id


def context_window(account: Account) -> int | None:
    window: int | None = _setting(account, "model_context_window", int)
    return window


def _lines(message: Message) -> Iterator[tuple[str, dict[str, Any]]]:
    """The model gets the items, and the screen shows the events."""
    role, text = message
    speaker = {"note": "developer", "record": "assistant"}.get(role, role)
    content = [{"type": "output_text" if speaker == "assistant" else "input_text", "text": text}]
    yield "response_item", {"type": "message", "role": speaker, "content": content}
    if role == speaker:
        yield "event_msg", {"type": "user_message" if role == "user" else "agent_message", "message": text}


def _setting(account: Account, name: str, kind: type) -> Any:
    with suppress(OSError, ValueError, AttributeError, TypeError), open(f"{account.folder}/config.toml", "rb") as file:
        settings = tomllib.load(file)
        value = settings.get("profiles", {}).get(settings.get("profile"), {}).get(name, settings.get(name))
        return value if isinstance(value, kind) else None
    return None
