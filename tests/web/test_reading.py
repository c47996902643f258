from playwright.sync_api import expect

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
