"""ccr's stored tariffs against the library that they were read from."""

from datetime import UTC, datetime

import genai_prices
import pytest
from genai_prices import data_snapshot
from hypothesis import given, settings
from hypothesis import strategies as st

from ccr.model import Request
from ccr.pricing import billing, lookup

MODELS = [
    model.id
    for provider in data_snapshot.get_snapshot().providers
    if provider.id in ("anthropic", "openai", "deepseek")
    for model in provider.models
]
TARIFFS = {(model, mode): lookup.tariff_for(model, mode) for model in MODELS for mode in ("", "speed=fast")}
PRICED = [key for key, tariff in TARIFFS.items() if tariff and any(map(any, tariff.tiers))]
KINDS = {
    "any": PRICED,
    "fast": [key for key in PRICED if key[1]],
    "dated": [key for key in PRICED if len(TARIFFS[key].starts) > 1],
    "off-peak": [key for key in PRICED if len(TARIFFS[key].daily_starts) > 1],
    "tiered": [key for key in PRICED if any(len(tiers) > 1 for day in TARIFFS[key].tiers for tiers in day)],
}


def library_price(request):
    usage = genai_prices.Usage(
        input_tokens=request.input + request.cache_read + request.cache_write,
        output_tokens=request.output,
        cache_read_tokens=request.cache_read,
        cache_write_tokens=request.cache_write,
        cache_write_1h_tokens=request.cache_write_1h,
        web_searches=request.web_searches,
    )
    moment = datetime.fromtimestamp(request.time, UTC)
    context = {"speed": "fast"} if request.mode else None
    priced = genai_prices.calc_price(usage, request.model, genai_request_timestamp=moment, price_context=context)
    return float(priced.total_price)


@st.composite
def requests(draw, keys):
    """Requests that favour the edges: a period's first and last second, and either side of a tier."""
    model, mode = draw(st.sampled_from(keys))
    tariff = TARIFFS[model, mode]
    edges = [start + into for start in (*tariff.starts[1:], 1_798_761_600) for into in tariff.daily_starts]
    time = draw(st.sampled_from(edges)) + draw(st.sampled_from([-1, 0, 1]) | st.integers(-(10**7), 10**7))
    limits = [rates.above + step for rates in tariff.tiers_at(time) if rates.above > 0 for step in (-1, 0, 1)]
    total = draw(st.integers(0, 900_000) | st.sampled_from(limits or [0]))
    read = draw(st.integers(0, total))
    written = draw(st.integers(0, total - read))
    output, for_an_hour, searches = (draw(st.integers(0, most)) for most in (60_000, written, 3))
    return Request(time, model, total - read - written, output, read, written, for_an_hour, searches, mode)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=150)
@given(data=st.data())
def test_a_request_costs_what_the_library_says(kind, data):
    request = data.draw(requests(KINDS[kind]))
    (spending,) = billing.price([request], dict(TARIFFS), lookup.tariff_for)
    if spending.is_priced:
        assert spending.cost == pytest.approx(library_price(request), rel=1e-9)
    else:
        assert request.mode, "only fast mode may lack a price at some dates"


def test_a_tier_applies_to_each_request_and_not_to_their_sum():
    request = Request(1_760_000_000, "claude-sonnet-4-5", 150_000, 0, 0, 0)
    (spending,) = billing.price([request, request], {}, lookup.tariff_for)
    assert spending.cost == pytest.approx(2 * library_price(request))
    assert spending.cost < library_price(Request(request.time, request.model, 300_000, 0, 0, 0))
