"""From Codex's token counts to requests."""

from msgspec.structs import astuple

from ccr.model import Request
from ccr.sources.codex.records import TokenInfo, Tokens


def request(tokens: Tokens, time: float, model: str, tier: str | None) -> Request:
    cached = min(tokens.cached_input_tokens, tokens.input_tokens)
    written = min(tokens.cache_write_input_tokens, tokens.input_tokens - cached)
    mode = "" if tier in (None, "", "default", "auto") else f"service_tier={tier}"
    return Request(
        time, model, tokens.input_tokens - cached - written, tokens.output_tokens, cached, written, mode=mode
    )


def spent_since(before: Tokens | None, info: TokenInfo) -> Tokens | None:
    """What a running total adds to the last one. Events repeat, and some versions restart the total on a resume."""
    total, last = info.total_token_usage, info.last_token_usage
    if total is None or total == before:
        return None
    if before is not None and total != last:
        growth = [now - then for now, then in zip(astuple(total), astuple(before), strict=True)]
        if min(growth) >= 0:
            return Tokens(*growth)
    return last or total
