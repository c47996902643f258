import re

import pytest
from playwright.sync_api import expect

from ccr.index.cache import Cache
from support.rollouts import Rollout
from support.tmux import wait_until
from support.transcripts import Transcript, session

DAY = 86400


@pytest.fixture
def sessions(home):
    bakery, ledger = home.folder("src/bakery"), home.folder("src/ledger")
    dear, wordy = (
        {"input_tokens": 10, "output_tokens": 90_000},
        {"input_tokens": 10, "cache_read_input_tokens": 150_000},
    )
    pause = Transcript(home, bakery, age=0).prompt("Pause a subscription").reply("🍞 Added defaultRetryPolicy.")
    invoice = Transcript(home, ledger, age=DAY, branch="fix/n+1").prompt("Why is it slow?").reply("A join.", usage=dear)
    chatty = Transcript(home, ledger, age=40 * DAY).turn("Hello", "Hi").turn("修正發票", "好").turn("More", "Yes")
    cached = Transcript(home, bakery, age=50 * DAY).prompt("Read it all").reply("Read.", usage=wordy)
    Transcript(home, bakery, age=60 * DAY).prompt("Nightly job", entrypoint="sdk-cli").title("Robot").write()
    titled = {"Pause": pause, "Invoice": invoice, "Chatty": chatty, "Cached": cached}
    return {title: transcript.title(title).write() for title, transcript in titled.items()}


def titles(page):
    return expect(page.locator(".row .title"))


def test_a_row_shows_the_session_under_its_day(sessions, dashboard, page):
    page.goto(dashboard().address)
    titles(page).to_have_text(["Pause", "Invoice", "Chatty", "Cached"])
    assert "token" not in page.url
    assert sorted(page.locator(".group").all_text_contents()) == ["Earlier2", "Today1", "Yesterday1"]
    row = page.locator(".row").nth(1)
    short_id = sessions["Invoice"].id[:8]
    for text in ("Why is it slow?", "~/src/ledger", "fix/n+1", short_id, "90k", "$1.35", re.compile("1d|23h")):
        expect(row).to_contain_text(text)
    expect(row.get_by_role("img", name="claude-sonnet-4-5")).to_be_visible()


def test_search_finds_text_inside_sessions(sessions, dashboard, page):
    page.goto(dashboard().address)
    titles(page).to_have_count(4)
    page.keyboard.press("/")
    page.keyboard.type("retrypol")
    titles(page).to_have_text(["Pause"])
    expect(page.locator(".row mark")).to_have_text("RetryPol")
    for query, found in (("發票", "Chatty"), ("branch:fix", "Invoice"), ("subscriptoin", "Pause")):
        page.fill("#search", query)
        titles(page).to_have_text([found])
    expect(page.get_by_text("one typo in it")).to_be_visible()
    page.fill("#search", "zeppelin")
    expect(page.get_by_text("No session matches")).to_be_visible()
    page.keyboard.press("Escape")
    titles(page).to_have_count(4)
    expect(page.locator("#search")).to_have_value("")


def test_sorts(sessions, dashboard, page):
    page.goto(dashboard().address)
    orders = {
        "Cost": ["Invoice", "Cached", "Chatty", "Pause"],
        "Messages": ["Chatty", "Pause", "Invoice", "Cached"],
        "Tokens": ["Cached", "Invoice", "Chatty", "Pause"],
        "Recent": ["Pause", "Invoice", "Chatty", "Cached"],
    }
    for sort, order in orders.items():
        page.locator("#sorts").get_by_text(sort).click()
        titles(page).to_have_text(order)
        expect(page.locator(".group")).to_have_count(3 if sort == "Recent" else 0)


def test_filters_survive_a_reload_and_back_undoes_them(sessions, dashboard, page):
    page.goto(dashboard().address)
    page.locator("#projects").get_by_text("bakery").click()
    titles(page).to_have_text(["Pause", "Cached"])
    page.get_by_label("Hide noise").uncheck()
    page.locator("#sorts").get_by_text("Tokens").click()
    page.fill("#search", "not:subscription")
    titles(page).to_have_text(["Cached", "Robot"])

    page.reload()
    titles(page).to_have_text(["Cached", "Robot"])
    expect(page.locator("#search")).to_have_value("not:subscription")
    expect(page.get_by_label("Hide noise")).not_to_be_checked()
    expect(page.locator("#projects [aria-pressed=true]")).to_contain_text("bakery")
    page.go_back()
    titles(page).to_have_text(["Cached", "Pause", "Robot"])


def test_rescan_adds_a_session_and_the_keys_stay_on_theirs(home, sessions, dashboard, page):
    page.goto(dashboard().address)
    titles(page).to_have_count(4)
    page.keyboard.type("jj")
    expect(page.get_by_role("link", name="Invoice")).to_be_focused()
    session(home, "Brand new", age=0)
    page.get_by_role("button", name="Rescan").dispatch_event("click")
    titles(page).to_have_text(["Brand new", "Pause", "Invoice", "Chatty", "Cached"])
    expect(page.get_by_role("link", name="Invoice")).to_be_focused()


def test_a_first_scan_shows_its_progress(home, dashboard, page):
    for n in range(30):
        session(home, f"Job {n}")
    # While another process holds the index, the scan cannot finish.
    other = Cache()
    other.set_note("created", True)
    with other.locked():
        page.goto(dashboard().address)
        expect(page.get_by_text("Reading sessions… 0 of 30")).to_be_visible()
        expect(page.locator("#empty")).to_be_hidden()
    expect(page.get_by_text("30 sessions")).to_be_visible()
    expect(page.locator("#scan")).to_be_hidden()


def test_a_long_list_draws_only_what_is_near_and_scales_its_bars_to_that(home, dashboard, page):
    for n in range(300):
        usage = {"input_tokens": 0, "output_tokens": 100_000 if n == 0 else 1000}
        Transcript(home, age=n * 3600).prompt(f"Job {n}").reply("Done", usage=usage).write()
    server = dashboard()
    assert len(server.get("/api/sessions").json) == 300
    page.goto(server.address)
    expect(page.locator(".cost").first).to_contain_text("$1.50")
    expect(page.locator("#scan")).to_be_hidden()
    filled = """(row) => {
        const meter = document.querySelector(`.row[aria-posinset="${row}"] .meter`);
        return Math.round(100 * parseFloat(getComputedStyle(meter, "::before").width) / meter.clientWidth);
    }"""
    wait_until(lambda: [page.evaluate(filled, row) for row in (1, 2)] == [100, 1])
    expect(page.get_by_text("300 sessions")).to_be_visible()
    page.keyboard.press("End")
    expect(page.get_by_role("link", name="Job 299")).to_be_in_viewport()
    expect(page.get_by_role("link", name="Job 299")).to_be_focused()
    assert page.locator(".row").count() < 40
    wait_until(lambda: page.evaluate(filled, 300) == 100)


def test_costs_are_charted_by_day_project_and_model(sessions, dashboard, page):
    page.goto(dashboard().address)
    page.get_by_role("button", name="Costs").click()
    expect(page.locator("[data-tile=cost]")).to_have_text("$1.35")
    expect(page.locator(".bars > div")).to_have_count(30)
    expect(page.locator("#by-project span")).to_have_text(["ledger", "bakery"])
    expect(page.locator("#by-model span")).to_have_text(["claude-sonnet-4-5"])
    page.locator(".bars").press("ArrowLeft")
    expect(page.locator("#readout")).to_contain_text("$1.35")
    page.get_by_role("button", name="90 days").click()
    page.locator("#by-project").get_by_text("bakery").click()
    page.reload()
    expect(page.locator("[data-tile=cost]")).to_have_text("$0.05")


def test_the_theme_follows_the_system_until_it_is_switched(dashboard, page, browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("Playwright cannot set the colour scheme of an ordinary Firefox")
    light, dark = "rgb(255, 255, 255)", "rgb(21, 23, 26)"
    page.emulate_media(color_scheme="dark")
    page.goto(dashboard().address)
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.click("#theme")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)


def test_a_narrow_window_in_chinese_has_every_control_on_screen(sessions, dashboard, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(dashboard("--lang", "zh").address)
    expect(page.get_by_text("4 個工作階段")).to_be_visible()
    page.select_option("#project", label="ledger")
    titles(page).to_have_text(["Invoice", "Chatty"])
    for control in page.locator("button:visible, select:visible, input:visible").all():
        expect(control).to_be_in_viewport(ratio=0.99)


def test_an_outage_is_said_once_and_the_page_then_catches_up(sessions, dashboard, page):
    server = dashboard()
    page.goto(server.address)
    titles(page).to_have_count(4)
    scanning = {"scanning": True, "is_long": True, "done": 1, "total": 5, "version": 0, "failure": None}
    page.route("**/api/status*", lambda route: route.fulfill(json=scanning))
    page.get_by_role("button", name="Rescan").click()
    expect(page.locator("#scan")).to_be_visible()
    server.stop()
    page.unroute("**/api/status*")
    page.locator("#search").press_sequentially("subscription")
    expect(page.get_by_text("This could not be loaded")).to_be_visible()
    expect(page.get_by_text("The dashboard is not answering")).to_have_count(1)
    titles(page).to_have_count(0)
    dashboard(port=("--port", str(server.port)))
    titles(page).to_have_text(["Pause"])
    expect(page.locator("#trouble")).to_be_hidden()


def test_it_says_what_it_ignored_forgave_or_did_not_find(sessions, dashboard, page):
    page.goto(dashboard().address + "&q=subscriptoin+zeppelin+date:november+pr:x")
    expect(page.locator(".row .lacks")).to_have_text(["lacks: zeppelin"])
    said = [
        "date:november was ignored",
        "pr:x was ignored",
        "“subscriptoin” occurs nowhere",
        "1 session with only some",
    ]
    expect(page.locator("#caveats p")).to_contain_text(said)
    page.get_by_role("button", name="Costs").click()
    expect(page.locator("#cost-caveats p")).to_contain_text(said)


def test_rows_name_their_agent_and_account_and_no_two_share_a_short_id(home, dashboard, page):
    for n in range(3):
        Rollout(home, id=f"019c0000-000{n}-7000-8000-000000000000", age=n + 1).turn(f"Codex {n}").write()
    session(home, "At home", age=60)
    work = Transcript(home, age=120).turn("At work")
    work.path = home.path / ".claude-work" / work.path.relative_to(home.projects.parent)
    work.write()
    home.run("accounts", "add", "work", home.path / ".claude-work")
    page.goto(dashboard(program="ccc").address)
    titles(page).to_have_count(5)
    assert len(set(page.locator(".row .id").all_text_contents())) == 5
    expect(page.locator(".row").last.locator(".badge")).to_have_text(["Claude Code", "work"])
    expect(page.locator("#agent option")).to_have_text(["All agents", "Codex", "Claude Code"])
    page.select_option("#agent", label="Claude Code")
    titles(page).to_have_text(["At home", "At work"])
    page.get_by_role("button", name="Costs").click()
    page.locator("#by-account").get_by_text("work").click()
    expect(page.locator("[data-tile=sessions]")).to_have_text("1")
    page.get_by_role("button", name="Sessions").click()
    titles(page).to_have_text(["At work"])


@pytest.mark.parametrize("width", [800, 1100, 1600])
def test_the_title_and_the_matching_words_are_whole(home, dashboard, page, width):
    title = "Add rate limiting to the public invoice endpoints and document it"
    reply = "The bucket is filled " + "and then it is drained again " * 5 + "until the bucket overflows " + "x " * 99
    Transcript(home, home.path / "gone", branch="a-long-name/" * 5).turn("Hello", reply).title(title).write()
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(dashboard().address + "&q=bucket+overflows")
    expect(page.locator(".prompt mark", has_text="overflows")).to_be_in_viewport(ratio=0.9)
    assert page.locator(".row .title").evaluate("title => title.scrollWidth <= title.clientWidth")


def test_rows_wait_for_the_pointer_to_leave_before_they_move(home, sessions, dashboard, page):
    page.goto(dashboard().address)
    page.get_by_role("link", name="Invoice").hover()
    before = page.locator(".row").nth(1).bounding_box()
    session(home, "Brand new", age=0)
    sessions["Invoice"].title("Renamed").write()
    page.get_by_role("button", name="Rescan").dispatch_event("click")
    expect(page.get_by_text("The list has changed")).to_be_visible()
    titles(page).to_have_text(["Pause", "Renamed", "Chatty", "Cached"])
    assert page.locator(".row").nth(1).bounding_box() == before
    page.hover("#search")
    titles(page).to_have_text(["Brand new", "Pause", "Renamed", "Chatty", "Cached"])


def test_the_place_in_the_list_outlasts_a_new_session_a_reload_and_a_search(home, dashboard, page):
    for n in range(80):
        session(home, f"Job {n}", age=(40 + n) * DAY)
    page.goto(dashboard().address)
    expect(page.get_by_text("80 sessions")).to_be_visible()
    page.keyboard.press("End")
    page.keyboard.type("k" * 9)
    job = page.get_by_role("link", name="Job 70")
    expect(job).to_be_focused()
    before = job.bounding_box()
    session(home, "Brand new", age=0)
    page.get_by_role("button", name="Rescan").dispatch_event("click")
    expect(page.get_by_text("81 sessions")).to_be_visible()
    assert job.bounding_box() == before
    page.reload()
    expect(job).to_be_focused()
    assert job.bounding_box() == before
    page.fill("#search", "brand")
    titles(page).to_have_text(["Brand new"])
    page.evaluate("history.back()")
    expect(job).to_be_in_viewport()


def test_back_undoes_one_step(sessions, dashboard, page):
    page.goto(dashboard().address)
    page.locator("#search").press_sequentially("not:zeppelin")
    page.locator("#projects").get_by_text("bakery").click()
    page.locator("#search").press("End")
    page.keyboard.type(" pause")
    page.locator("#search").select_text()
    page.keyboard.type("read")
    titles(page).to_have_text(["Cached"])
    for query, count in (("not:zeppelin pause", 1), ("not:zeppelin", 2), ("not:zeppelin", 4), ("", 4)):
        page.evaluate("history.back()")
        expect(page.locator("#search")).to_have_value(query)
        titles(page).to_have_count(count)


def test_a_pinned_session_outlasts_its_transcript_and_resuming_puts_it_back(home, sessions, dashboard, page):
    invoice = sessions["Invoice"]
    page.goto(dashboard().address)
    titles(page).to_have_count(4)
    page.keyboard.type("jjp")
    page.get_by_label("Pinned").check()
    titles(page).to_have_text(["Invoice"])
    assert home.sessions()[invoice.id]["pinned"]

    invoice.path.unlink()
    page.get_by_role("button", name="Rescan").click()
    expect(page.locator(".row .badge")).to_have_text("In the archive")
    page.click(".row .title")
    expect(page.locator(".reply")).to_have_text("A join.")
    page.keyboard.press("y")
    expect(page.locator("#reader .badge")).to_have_count(0)
    assert invoice.path.exists()
    page.locator("#reader").get_by_role("button", name="Pin,", pressed=True).click()
    titles(page).to_have_count(0)
    assert not home.sessions()[invoice.id]["pinned"]
