"""A session with no recorded tokens has an unknown cost."""

import pytest

from ccr.model import Request
from ccr.render import units
from ccr.sources.accounts import stores_of
from ccr.sources.builder import Builder
from ccr.sources.discovery import Location
from ccr.sources.summary import summarise


@pytest.mark.parametrize(
    ("reply", "output", "original", "is_known"),
    [
        ("Yes.", None, None, False),
        ("Yes.", 0, None, False),
        ("Yes.", 5, None, True),
        ("Yes.", None, "a", True),
        ("", None, None, True),
    ],
    ids=["no usage", "only zeros", "usage", "a fork's copies", "no answer"],
)
def test_it_is_unknown_only_if_a_model_answered(reply, output, original, is_known):
    out = Builder()
    out.facts.forked_from = original
    out.prompt("Is it free?")
    out.reply(reply)
    if output is not None:
        out.usage("one", Request(1, "model", 0, output, 0, 0))
    session = summarise(stores_of(["claude"])[0], Location("id", 0, "", 0, 1), out).session
    assert (session.cost_usd, units.cost_of(session)) == ((0, "$0.00") if is_known else (None, "$?"))
