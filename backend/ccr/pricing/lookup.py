"""Reads a model's tariff out of genai-prices. This is the only module that imports it; see `price_list`."""

import re
import signal
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, time

import genai_prices.data  # noqa: F401  (so that it is loaded ahead too, and not at the first lookup)
from genai_prices import Usage, data_snapshot, types
from msgspec import json

from ccr.pricing.tariff import Rates, Tariff

# What clouds and agents add to a model's name without making it another model.
_PREFIX = re.compile(r"^(?:[a-z-]+/|(?:[a-z-]+\.)?anthropic\.)")
_BEDROCK = re.compile(r"(?:[a-z-]+\.)?anthropic\.claude[^/]*$")
_SUFFIX = re.compile(r"(?:\[1m\]|-v\d+(?::\d+)?|[-@]\d{8}|-\d{4}-\d\d-\d\d|-latest)+$")


def tariff_for(model: str, mode: str) -> Tariff | None:
    """None for a model that genai-prices does not know by that very name."""
    info = _find(model)
    if info is None:
        return None
    name, _, value = mode.partition("=")
    context = {name: value} if mode else None
    variants = [variant for variant in info.price_variants or () if variant.when == context]
    conditional = info.prices if isinstance(info.prices, list) else []
    constraints = [price.constraint for price in conditional] + [variant.constraint for variant in variants]
    starts, daily_starts = {0.0}, {0.0}
    for constraint in constraints:
        if isinstance(constraint, types.StartDateConstraint):
            starts.add(datetime.combine(constraint.start_date, time(), UTC).timestamp())
        elif isinstance(constraint, types.TimeOfDateConstraint):
            daily_starts.update(map(_seconds_into_day, (constraint.start_time, constraint.end_time)))

    def tiers_at(moment: datetime) -> list[Rates]:
        # A dearer mode must not pass at the standard price.
        if context and not any(v.constraint is None or v.constraint.active(moment) for v in variants):
            return []
        return _tiers(info.get_prices(moment, context))

    tariff = Tariff(sorted(starts), sorted(daily_starts), [])
    for start in tariff.starts:
        tariff.tiers.append([tiers_at(datetime.fromtimestamp(start + into, UTC)) for into in tariff.daily_starts])
    return tariff


def _seconds_into_day(moment: time) -> float:
    return datetime.combine(datetime(2000, 1, 2), moment, moment.tzinfo or UTC).timestamp() % 86400


def _find(model: str) -> types.ModelInfo | None:
    spelled = model.lower()
    name = _PREFIX.sub("", spelled)
    # Bedrock's regional endpoints cost more than its global one, so its own prices come first.
    on_bedrock = _BEDROCK.search(spelled)
    return (_known_as(on_bedrock[0], "aws") if on_bedrock else None) or _known_as(name, None)


def _known_as(name: str, provider: str | None) -> types.ModelInfo | None:
    for candidate in (name, _SUFFIX.sub("", name)):
        try:
            _, info = data_snapshot.get_snapshot().find_provider_model(candidate, None, provider, None)
        except LookupError:
            continue
        # genai-prices also matches by prefix, which would price a new model as an old one.
        if _bare(name) in map(_bare, (info.id, *_exact_names(info.match, candidate))):
            return info
    return None


def _bare(name: str) -> str:
    return _SUFFIX.sub("", _PREFIX.sub("", name))


def _exact_names(match: object, name: str) -> Iterator[str]:
    if isinstance(match, types.ClauseOr):
        for clause in match.or_:
            yield from _exact_names(clause, name)
    elif isinstance(match, types.ClauseEquals):
        yield match.equals.lower()
    elif isinstance(match, types.ClauseStartsWith):
        yield match.starts_with.lower()
    elif isinstance(match, types.ClauseContains):
        yield match.contains.lower()
    elif isinstance(match, types.ClauseRegex) and re.fullmatch(match.regex, name):
        yield name


def _tiers(price: types.ModelPrice) -> list[Rates]:
    if price.input_mtok is None and price.output_mtok is None:
        return []
    tiered = (value for value in vars(price).values() if isinstance(value, types.TieredPrices))
    thresholds = {-1} | {tier.start for value in tiered for tier in value.tiers}
    return [_rates(price, above) for above in sorted(thresholds, reverse=True)]


def _rates(price: types.ModelPrice, above: int) -> Rates:
    """Each rate is what one more unit costs, so that the library's own rules decide, fallbacks included."""
    floor = above + 1
    base = price.calc_price(Usage(input_tokens=floor))["total_price"]

    def one_more(input_tokens: int, **units: int) -> float:
        return float(price.calc_price(Usage(input_tokens=floor + input_tokens, **units))["total_price"] - base)

    return Rates(
        above,
        input=one_more(1),
        output=one_more(0, output_tokens=1),
        cache_read=one_more(1, cache_read_tokens=1),
        cache_write=one_more(1, cache_write_tokens=1),
        cache_write_1h=one_more(1, cache_write_tokens=1, cache_write_1h_tokens=1),
        web_search=one_more(0, web_searches=1),
    )


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(json.encode(tariff_for(*json.decode(line))) + b"\n")
        sys.stdout.flush()
