"""The dashboard beside a real agent that is at work."""

import pytest
from playwright.sync_api import expect

from contract.mock_model import TITLE
from web.conftest import browser, dashboard, page  # noqa: F401

pytestmark = pytest.mark.contract


def test_the_reader_follows_a_transcript_as_it_is_written(agent, dashboard, page):  # noqa: F811
    screen = agent.start()
    agent.ask(screen, "say zzone")
    page.goto(dashboard(program=agent.program).address)
    page.click(".row .title")
    expect(page.locator(".reply")).to_have_text(["heard zzone"])
    expect(page.locator("#reader .badge.live")).to_be_visible()

    agent.ask(screen, "create zzfile")
    expect(page.locator(".reply")).to_have_text(["heard zzone", "heard zzfile"])
    call = page.locator(".step.tool", has_text="zzfile").last
    call.locator("summary").click()
    expect(call.locator(".diff .gi")).to_contain_text(["+new"])
    agent.converse(screen, "say zzthree")
    expect(page.locator(".asked p")).to_have_text(["say zzone", "create zzfile", "say zzthree"])
    expect(call.locator("> div")).to_be_visible()
    expect(page.locator("#reader-title")).to_have_text(TITLE)
    expect(page.locator("#reader .badge.live")).to_have_count(0)
