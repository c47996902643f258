import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from support.tmux import wait_until
from support.transcripts import Transcript

MARKUP = '<img src=/x onerror="window.ran=1"><script>window.ran=1</script>'


def test_the_reader_shows_turns_markdown_and_tool_calls(home, dashboard, page):
    transcript = Transcript(home).prompt("Run the tests").tool("Bash", "3 passed", command="pytest -q")
    transcript.reply("They **pass**.\n\n| a |\n|--:|\n| 1 |").turn("Thanks", "Any time.").write()
    page.goto(dashboard().address)
    expect(page.locator(".row")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".asked p")).to_have_text(["Run the tests", "Thanks"])
    expect(page.locator(".reply strong")).to_have_text("pass")
    expect(page.locator(".reply td")).to_have_text("1")
    page.get_by_text("pytest -q").click()
    expect(page.get_by_text("3 passed")).to_be_visible()
    page.get_by_label("Tool calls").uncheck()
    expect(page.get_by_text("3 passed")).to_be_hidden()

    page.reload()
    expect(page.locator("#reader-title")).to_have_text("Run the tests")
    page.keyboard.press("Escape")
    expect(page.locator(".row .title")).to_be_focused()
    assert transcript.id not in page.url


def test_a_long_transcript_opens_at_the_match_and_turns_pages(home, dashboard, page):
    transcript = Transcript(home)
    for n in range(1, 101):
        transcript.turn(f"Question {n}", "Use a Sourdough (c++) starter." if n == 70 else "Answer.")
    transcript.write()
    page.goto(dashboard().address + "&q=sourdough+c%2B%2B")
    page.click(".row .title")
    expect(page.locator("#turns mark")).to_have_text(["Sourdough", "c++"])
    expect(page.locator("#turns mark").first).to_be_in_viewport()
    expect(page.get_by_text("Page 2 of 3")).to_be_visible()
    page.get_by_role("button", name="Latest").click()
    expect(page.get_by_text("Question 100")).to_be_in_viewport()
    page.get_by_role("button", name="First").click()
    expect(page.locator(".asked p").first).to_have_text("Question 1")


def test_html_in_a_transcript_stays_text_everywhere(home, dashboard, page):
    folder = home.folder("<img src=x onerror=window.ran=1>")
    transcript = Transcript(home, folder, branch=MARKUP).prompt(f"Look {MARKUP}").tool(MARKUP, MARKUP, command=MARKUP)
    links = "![picture](/picture.png) [link](javascript:window.ran=1)"
    transcript.reply(f"{MARKUP}\n\n{links}", model=MARKUP).title(MARKUP).write()

    def assert_harmless():
        expect(page.locator("body :is(script, iframe, [onerror], [href^=javascript], img:not(h1 img))")).to_have_count(
            0
        )
        assert page.evaluate("window.ran") is None

    page.goto(dashboard().address + "&q=onerror")
    expect(page.locator(".row .title")).to_have_text(MARKUP)
    expect(page.locator(".row .branch")).to_have_text(MARKUP)
    expect(page.locator("#projects")).to_contain_text(folder.name)
    page.click(".row .title")
    page.click(".step summary")
    for part in (".asked p", ".reply", ".step pre >> nth=-1", "#models"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert_harmless()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Costs").click()
    expect(page.locator("#by-model")).to_contain_text(MARKUP)
    assert_harmless()


def test_the_reader_opens_on_a_rewound_branch_inside_a_tools_output(home, dashboard, page):
    transcript = Transcript(home).turn("root")
    fork = transcript.last
    transcript.prompt("look").tool("Bash", command="ls", output="filler\n" * 9 + "a needle")
    transcript.prompt("instead", parent=fork).write()
    page.goto(dashboard().address + "&q=needle+in:all")
    page.click(".row .title")
    expect(page.locator("#turns pre mark.at")).to_be_in_viewport()
    expect(page.get_by_text("branch 1, which was rewound")).to_be_visible()


def test_n_steps_through_the_matches_across_pages(home, dashboard, page):
    transcript = Transcript(home)
    for n in range(1, 51):
        transcript.turn(f"Question {n}", {2: "A starter.", 45: "The rye starter."}.get(n, "Answer."))
    transcript.write()
    page.goto(dashboard().address + "&q=rye+starter")
    page.click(".row .title")
    for text in ("The rye starter.", "A starter.", "The rye starter."):
        expect(page.locator(".reply:has(.at)")).to_have_text(text)
        page.keyboard.press("n")


def read(page, server, transcript, query=""):
    page.goto(f"{server.address}&{urlencode({'session': transcript.id, 'q': query})}")
    expect(page.locator(".turn").first).to_be_visible()


def test_the_focus_goes_to_the_best_line_and_steps_into_calls_code_and_other_branches(home, dashboard, page):
    transcript = Transcript(home).turn("Merge the parent", "Two logs.")
    transcript.prompt("Look")
    for n in range(6):
        transcript.tool("Bash", command="echo;" * 99 + "grep leaking logs" if n == 3 else f"ls {n}")
    fork = transcript.last
    transcript.turn("Abandoned", "No **lea**king `logs`.").prompt("Again", parent=fork)
    transcript.prompt("see the logs\n\nthe logs are still leaking").write()
    page.goto(dashboard().address + "&q=logs+are+still+leaking")
    page.click(".row .title")
    focus = page.locator("mark:focus")
    expect(page.locator(".asked mark").nth(1)).to_be_focused()
    page.get_by_label("Tool calls").uncheck()
    page.keyboard.press("n")
    expect(page.locator("pre mark:focus")).to_be_in_viewport()
    expect(focus).to_have_text("leaking")
    page.keyboard.press("N")
    expect(page.locator(".asked mark").nth(1)).to_be_focused()

    read(page, dashboard(), transcript, '"king `logs`."')
    expect(page.locator(".reply mark")).to_have_text(["king", "logs", "."])
    expect(page.locator("#rewound")).to_be_visible()


def test_n_crosses_to_a_rewound_branch_and_back(home, dashboard, page):
    transcript = Transcript(home).turn("Start")
    fork = transcript.last
    transcript.turn("First try", "A rye loaf.").prompt("Rye", parent=fork).write()
    read(page, dashboard(), transcript, "rye")
    page.get_by_role("button", name="Next match").click()
    expect(page.locator(".reply:has(:focus)")).to_have_text("A rye loaf.")
    expect(page.locator("#match-position")).to_have_text("Match 1 of 2")
    page.keyboard.press("n")
    expect(page.locator(".asked p")).to_have_text(["Start", "Rye"])


def test_an_open_transcript_follows_growth_a_rename_a_trashing_and_a_restore(home, dashboard, page):
    transcript = Transcript(home)
    for n in range(39):
        transcript.turn(f"Question {n}")
    transcript.prompt("Test it").tool("Bash", "3 passed", command="pytest").write()
    read(page, dashboard(), transcript)
    page.keyboard.press("G")
    page.click(".step summary")
    expect(page.get_by_text("3 passed")).to_be_visible()
    transcript.reply("All green.").write()
    page.keyboard.press("G")
    expect(page.get_by_text("All green.")).to_be_in_viewport()
    expect(page.get_by_text("3 passed")).to_be_visible()
    transcript.turn("Ship it", "Shipped.").write()
    home.run("rename", transcript.id, "Release")
    expect(page.get_by_text("Shipped.")).to_be_in_viewport()
    expect(page.locator("#reader-title")).to_have_text("Release")
    home.run("rm", "-y", transcript.id)
    expect(page.locator("#turns")).to_contain_text("trashed")
    expect(page.locator("#reader .resume")).to_be_hidden()
    home.run("restore")
    expect(page.locator("#reader-title")).to_be_visible()


def test_after_a_rewind_a_call_unfolds_to_its_own_output(home, dashboard, page):
    transcript = Transcript(home).turn("Start")
    fork = transcript.last
    transcript.prompt("Test").tool("Bash", "3 passed", command="pytest").write()
    server = dashboard()
    read(page, server, transcript)
    page.route("**/api/status*", lambda route: None)  # so the page does not hear of the rewind
    transcript.prompt("Clean", parent=fork).tool("Bash", "removed", command="rm x").write()
    wait_until(lambda: "Clean" in server.get(f"/api/sessions/{transcript.id}").text)
    page.click(".step summary")
    expect(page.locator(".step pre")).to_have_text(["command: pytest", "3 passed"])


def test_a_call_that_failed_to_load_says_so_and_loads_later(home, dashboard, page):
    transcript = Transcript(home).prompt("Test").tool("Bash", "3 passed", command="pytest").write()
    server = dashboard()
    read(page, server, transcript)
    server.stop()
    page.click(".step summary")
    expect(page.locator(".step").get_by_role("button", name="Try again")).to_be_visible()
    dashboard(port=("--port", str(server.port)))
    expect(page.get_by_text("3 passed")).to_be_visible()


def test_keys_turn_pages_and_a_reload_keeps_the_place(home, dashboard, page):
    transcript = Transcript(home)
    for n in range(1, 101):
        transcript.prompt(f"Question {n}").tool("Bash", f"Output {n}", command=f"job {n}")
    read(page, dashboard(), transcript.write())
    for key, number in (("G", 3), ("[", 2), ("g", 1), ("ArrowRight", 2)):
        page.keyboard.press(key)
        expect(page.get_by_text(f"Page {number} of 3")).to_be_visible()
    page.get_by_text("job 60").click()
    output = page.get_by_text("Output 60")
    before = output.bounding_box()
    page.reload()
    expect(output).to_be_in_viewport()
    wait_until(lambda: output.bounding_box() == pytest.approx(before, abs=1))


def test_a_double_click_opens_the_reader_and_leaves_it_open(home, dashboard, page):
    Transcript(home).turn("Hello", "Hi there").write()
    page.goto(dashboard().address)
    page.dblclick(".row .title", position={"x": 5, "y": 5}, delay=50)
    expect(page.get_by_text("Hi there")).to_be_visible()
    page.mouse.click(5, 5)
    expect(page.locator("#reader")).to_be_hidden()


def test_a_compaction_is_not_folded_away(home, dashboard, page):
    transcript = Transcript(home).prompt("Work")
    for n in range(10):
        transcript.tool("Bash", command=f"job {n}")
        if n == 4:
            transcript.add("system", parent=None, subtype="compact_boundary", logicalParentUuid=transcript.last)
            transcript.prompt("The story so far", isCompactSummary=True)
    read(page, dashboard(), transcript.write())
    expect(page.get_by_text("5 steps")).to_have_count(2)
    page.get_by_label("Tool calls").uncheck()
    page.get_by_text("compacted here").click()
    expect(page.get_by_text("The story so far")).to_be_visible()


def test_an_edit_unfolds_to_a_diff_with_the_match_in_it(home, dashboard, page):
    edit = {"file_path": "app.py", "old_string": 'a = "rye"\nkept', "new_string": f'a = "spelt" {MARKUP}\nkept'}
    transcript = Transcript(home).prompt("Change it").tool("Edit", **edit).write()
    read(page, dashboard(), transcript, "spelt in:all")
    expect(page.locator(".diff > span")).to_have_text(['-a = "rye"', f'+a = "spelt" {MARKUP}', "kept"])
    expect(page.locator(".diff .gi mark")).to_be_focused()
    expect(page.locator(".step")).not_to_contain_text("old_string")


def test_a_match_in_a_line_that_the_diff_leaves_out_is_shown(home, dashboard, page):
    kept = "the spelt line\n" + "".join(f"line {n}\n" for n in range(20))
    transcript = Transcript(home).prompt("Change it")
    transcript.tool("Edit", file_path="app.py", old_string=f"{kept}a", new_string=f"{kept}b").write()
    read(page, dashboard(), transcript, "spelt in:all")
    expect(page.locator("pre mark:focus")).to_have_text("spelt")


def test_a_match_in_a_subagent_is_quoted_above_the_transcript(home, dashboard, page):
    transcript = Transcript(home).turn("Delegate it").write()
    helper = Transcript(home, id=transcript.id).prompt("Look", isSidechain=True)
    helper.path = transcript.path.with_suffix("") / "subagents/agent-a1.jsonl"
    helper.reply(f"Found spelt {MARKUP}", isSidechain=True).write()
    read(page, dashboard(), transcript, "spelt in:all")
    expect(page.locator("#elsewhere")).to_contain_text(f"not shown here: Found spelt {MARKUP}")
    expect(page.locator("#elsewhere mark")).to_have_text("spelt")


def test_a_reload_stays_on_a_rewound_branch(home, dashboard, page):
    transcript = Transcript(home).turn("Start")
    fork = transcript.last
    transcript.turn("First try", "A rye loaf.").prompt("Instead", parent=fork).write()
    read(page, dashboard(), transcript, "rye")
    expect(page.locator(".reply mark")).to_be_focused()
    page.reload()
    expect(page.locator(".asked p")).to_have_text(["Start", "First try"])


def test_a_slow_list_does_not_take_the_focus_from_someone_typing(home, dashboard, page):
    transcript = Transcript(home).turn("Bake rye bread").write()
    held = []
    page.route("**/api/sessions?*", lambda route: held.append(route))
    read(page, dashboard(), transcript, "rye")
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("session="))
    page.fill("#search", "bread")
    for route in held:
        route.continue_()
    page.unroute("**/api/sessions?*")
    expect(page.locator(".row .title mark")).to_have_text("bread")
    page.keyboard.type(" dip")
    expect(page.locator("#search")).to_have_value("bread dip")


def test_an_exported_command_that_does_not_unfold_is_never_cut(home, page):
    transcript = Transcript(home).prompt("Say it").tool("Bash", command="echo " + "很長的說明" * 10).write()
    home.run("export", transcript.id, "-o", "out.html")
    page.set_viewport_size({"width": 400, "height": 600})
    page.set_content((home.path / "out.html").read_text())
    assert page.locator(".call span").evaluate("line => line.scrollWidth <= line.clientWidth")
