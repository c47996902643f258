"""The sessions that the real CLI wrote, beyond what the conformance test asks."""

import pytest

from support.home import CLAUDE_EXPECTED


def test_cost_at_the_rates_in_the_sample(home):
    session = home.with_claude_samples().sessions()["f6f6f6f6-0000-4000-8000-0000000000f6"]
    assert session["cost_usd"] == pytest.approx(0.03238, abs=5e-6)


def test_empty_and_headless_sessions_are_hidden(home):
    shown = {session["id"] for session in home.with_claude_samples().json("list")}
    assert {id[:4] for id in CLAUDE_EXPECTED.keys() - shown} == {"b1b1", "b4b4"}
