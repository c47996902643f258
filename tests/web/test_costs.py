from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from support.home import BIN
from support.transcripts import Transcript, session


@pytest.fixture
def autumn(home):
    """One session spends $30 in October, $3 in November and $15 in December; another $6 in November."""

    def spend(transcript, month, dollars, model="claude-sonnet-4-5", price=15):
        transcript.time = datetime(2025, month, 15, tzinfo=UTC).timestamp()
        usage = {"input_tokens": 0, "output_tokens": dollars * 1_000_000 // price}
        transcript.prompt("Go on").reply("Done", model=model, usage=usage).write()

    long = Transcript(home, home.folder("ledger"))
    for month, dollars in ((10, 30), (11, 3), (12, 15)):
        spend(long, month, dollars)
    spend(Transcript(home, home.folder("bakery")), 11, 6, "claude-haiku-4-5", 5)


def total(page):
    return expect(page.locator("[data-tile=cost]"))


def test_a_month_and_a_range_count_spending_when_it_happened_as_stats_does(home, autumn, dashboard, page):
    page.goto(dashboard().address + "&view=costs")
    page.get_by_role("button", name="Show all time").click()
    total(page).to_have_text("$54.00")
    page.select_option("#month", "2025-11")
    total(page).to_have_text("$9.00")
    expect(page.locator(".bars > div")).to_have_count(30)
    expect(page.locator(".bars b:visible")).to_have_text(["$9"])
    for by in ("project", "model"):
        rows = home.json("stats", "--by", by, "--since", "2025-11", "--until", "2025-11")["rows"]
        expect(page.locator(f"#by-{by} b")).to_have_text([f"${row['cost_usd']:.2f}" for row in rows])

    page.fill("#until", "2025-12-15")
    total(page).to_have_text("$24.00")
    page.reload()
    expect(page.locator("#since")).to_have_value("2025-11-01")
    page.locator(".bars > div").last.click()
    total(page).to_have_text("$15.00")


def test_a_date_in_the_search_is_the_period(autumn, dashboard, page):
    page.goto(dashboard().address + "&view=costs")
    for query, cost in {
        "date:2025-10": 30,
        "date:2025-11 dir:ledger": 3,
        "before:2025-12": 39,
        "since:2025-11": 24,
    }.items():
        page.fill("#search", query)
        total(page).to_have_text(f"${cost}.00")
    expect(page.get_by_text("The date in the search sets the period")).to_be_visible()
    expect(page.locator("#month")).to_be_disabled()


def test_a_negated_date_leaves_out_what_was_spent_then(autumn, dashboard, page):
    page.goto(dashboard().address + "&view=costs&days=0")
    for query, cost in {"not:date:2025-11": 45, "not:since:2025-12": 39, "since:2025-11 not:date:2025-11": 15}.items():
        page.fill("#search", query)
        total(page).to_have_text(f"${cost}.00")
        expect(page.locator("#by-model b").first).to_have_text(f"${cost - 6 * (cost == 39)}.00")
    page.fill("#search", "not:since:2025 not:before:2025")
    total(page).to_have_text("$0.00")


def test_typing_a_date_keeps_the_other_and_is_one_step_for_back(autumn, dashboard, page):
    page.goto(dashboard().address + "&view=costs&since=2025-11-01&until=2025-11-30")
    total(page).to_have_text("$9.00")
    page.focus("#until")
    page.keyboard.press("1")  # January, on its way to December
    expect(page.get_by_text("There is no period")).to_be_visible()
    page.keyboard.press("2")
    total(page).to_have_text("$24.00")
    page.go_back()
    total(page).to_have_text("$9.00")
    expect(page.locator("#until")).to_have_value("2025-11-30")


def test_a_deleted_worktree_joins_the_project_that_its_path_names(home, dashboard, page):
    trees = [
        "code/shop-worktrees/a",
        "code/shop.worktrees/b/src",
        "worktrees/shop/c",
        ".worktrees/shop/d",
        ".codex/worktrees/1f2e/shop",
    ]
    # Nothing shows the first to be a project, and the second could be either of two.
    strays = ["code/blog-worktrees/shop2", "worktrees/api/e"]
    home.folder("worktrees/shop/exists")
    for folder in ["code/shop", *trees, *strays, "one/api", "two/api", "worktrees/shop/exists"]:
        session(home, "Work", cwd=home.path / folder)
    page.goto(dashboard().address)
    page.get_by_role("button", name="shop 6").click()
    expect(page.locator(".row")).to_have_count(6)
    projects = [row["key"] for row in home.json("stats", "--by", "project")["rows"]]
    apart = ["code/shop", *strays, "one/api", "two/api", "worktrees/shop/exists"]
    assert sorted(projects) == sorted(str(home.path / folder) for folder in apart)


def test_the_rest_of_a_ranking_opens(home, dashboard, page):
    for n in range(14):
        session(home, "Work", cwd=home.folder(f"project{n}"))
    page.goto(dashboard().address + "&view=costs")
    page.get_by_text("and 4 more").click()
    expect(page.locator("#by-project .meter")).to_have_count(14)


def test_projects_have_labels_that_differ_and_are_those_of_stats(home, dashboard, page, terminal):
    folders = ["a/devenv/cli", "a/devenv/cli/.worktrees/1", "a/devenv/cli/.worktrees/2", "b/devenv/cli", "trees/3", ""]
    for folder in folders:
        session(home, "Work", cwd=home.path / folder)
    labels = ["a/devenv/cli", "~", "b/devenv/cli", "trees/3"]
    page.goto(dashboard().address)
    expect(page.locator(".row")).to_have_count(6)
    expect(page.locator("#projects span")).to_have_count(5)
    for shown in (".row .project", "#projects span"):
        assert set(page.locator(shown).all_text_contents()) - {"All projects"} == set(labels)
    page.get_by_role("button", name="Costs").click()
    expect(page.locator("#by-project span")).to_have_text(labels)
    screen = terminal("sh", "-c", '"$0" stats --by project; exec cat', BIN / "ccr")
    screen.wait_for(*(f"(?m)^{label} " for label in labels))
