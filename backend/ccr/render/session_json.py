"""The JSON forms of a session. The names are a public interface."""

import re
from datetime import datetime
from typing import Any

import msgspec

from ccr.model import Details, Session

# JSON escapes only the C0 controls. These others could also act on a terminal that shows the output.
_UNESCAPED_CONTROL = re.compile(rb"\xc2[\x80-\x9f]|\xe2\x80[\xaa-\xae]|\xe2\x81[\xa6-\xa9]|\x7f")


def timestamp(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(moment).astimezone().isoformat(timespec="milliseconds")


def dollars(cost: float | None) -> float | None:
    return None if cost is None else round(cost, 10)


def session_json(session: Session, details: Details) -> dict[str, Any]:
    return {
        "id": session.id,
        "agent": session.agent,
        "origin": session.origin,
        "title": session.title,
        "first_prompt": details.first_prompt,
        "last_prompt": details.last_prompt,
        "cwd": session.cwd or None,
        "cwd_exists": session.cwd_exists,
        "branch": session.branch,
        "path": session.path,
        "started_at": timestamp(session.started_at),
        "last_active": timestamp(session.last_active),
        "prompts": session.prompts,
        "messages": session.messages,
        "bytes": session.size,
        "models": session.models,
        "live": session.live,
        "forked_from": session.forked_from,
        "tokens": session.tokens,
        "cost_usd": dollars(session.cost_usd),
    }


def encode(value: object, for_terminal: bool = False) -> bytes:
    data = msgspec.json.encode(value)
    if for_terminal:
        data = _UNESCAPED_CONTROL.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), msgspec.json.format(data))
    return data + b"\n"
