"""The JSON forms of a session. The names are a public interface."""

import re
import time
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta, timezone
from functools import cache
from itertools import batched
from typing import TYPE_CHECKING, Any

import msgspec

from ccr.model import Commit, Details, Session

if TYPE_CHECKING:
    from ccr.search.excerpts import Match
    from ccr.search.results import Results

# JSON escapes only the C0 controls. These others could also act on a terminal that shows the output.
_UNESCAPED_CONTROL = rb"\xc2[\x80-\x9f]|\xe2\x80[\xaa-\xae]|\xe2\x81[\xa6-\xa9]|\x7f"
_ITEMS_AT_ONCE = 25


def timestamp(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, _zone(time.localtime(moment).tm_gmtoff)).isoformat("T", "milliseconds")


@cache
def _zone(offset: int) -> timezone:
    return timezone(timedelta(seconds=offset))


def dollars(cost: float | None) -> float | None:
    return None if cost is None else round(cost, 10)


def session_json(session: Session, details: Details) -> dict[str, Any]:
    return {
        "id": session.id,
        "agent": session.agent,
        "account": session.account,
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
        "pinned": session.pinned,
        "forked_from": session.forked_from,
        "tokens": session.tokens,
        "cost_usd": dollars(session.cost_usd),
    }


def commit_json(commit: Commit) -> dict[str, Any]:
    return {"hash": commit.hash or None, "subject": commit.subject}


def matches_json(results: Results, session: Session, matches: list[Match]) -> dict[str, Any]:
    found = [
        {"role": one.role, "text": one.text, "turn": one.turn} | ({"branch": one.branch} if one.branch else {})
        for one in matches
    ]
    return {"matches": found, "missing": results.missing.get(session.key, [])}


def _json(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        import json

        # A surrogate stands for a byte of a file name that is not UTF-8, and strict parsers refuse one.
        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, separators=(",", ":"))
        return re.sub("[\ud800-\udfff]", "\ufffd", text).encode()


def encode(value: object, for_terminal: bool = False) -> bytes:
    data = _json(value)
    if for_terminal:
        data = re.sub(_UNESCAPED_CONTROL, lambda match: b"\\u%04x" % ord(match[0].decode()), msgspec.json.format(data))
    return data + b"\n"


def encode_array(items: Iterable[object]) -> Iterator[bytes]:
    """`encode` in pieces, so that a long list is never in memory whole."""
    opening = b"["
    for batch in batched(items, _ITEMS_AT_ONCE, strict=False):
        yield opening + _json(batch)[1:-1]
        opening = b","
    yield b"[]\n" if opening == b"[" else b"]\n"
