"""`export` and `copy`."""

import json
import os

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from support.home import find_tool, snapshot
from support.transcripts import Transcript, session

BROWSER = find_tool(os.environ.get("CCR_TEST_BROWSER", "chromium"))


def test_the_format_follows_the_extension_and_the_file_is_private(home):
    transcript = Transcript(home).title("Seven")
    for n in range(7):
        transcript.turn(f"question {n}")
    transcript.write()
    (home.path / "out.md").write_text("old " * 1000)
    for name, opening in (("out.md", "# Seven"), ("out.html", "<!doctype html>"), ("out.json", "{")):
        assert "Wrote 7 turns" in home.run("export", "-o", name).stderr
        written = (home.path / name).read_text()
        assert written.startswith(opening) and "question 0" in written and "old old" not in written
        assert (home.path / name).stat().st_mode & 0o777 == 0o600
    assert json.loads(written) == home.json("view", "--all")
    assert len(json.loads(home.run("export", "--format", "json", "-r", "2-3").stdout)["turns"]) == 2


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_a_transcript_is_never_overwritten(home, link):
    target = session(home, "other").path
    session(home, "newest", age=0)
    if link:
        link(target, home.path / "notes.md")
    before = snapshot(home.claude)
    assert "another name" in home.run("export", "-o", "notes.md" if link else target, status=1).stderr
    assert snapshot(home.claude) == before


def test_a_file_that_cannot_be_written_is_named(home):
    session(home, "hello")
    assert "cannot write nowhere/out.md" in home.run("export", "-o", "nowhere/out.md", status=1).stderr


def test_one_message_cannot_swallow_the_rest_of_the_markdown(home):
    transcript = Transcript(home).title("<b>T</b>").turn("# no heading\n```\n<b>", "cut off in\n```python\nx = 1")
    transcript.prompt("<!-- open").tool("Bash", command="echo `date`", output="````").turn("last").write()
    html = MarkdownIt().render(home.run("export", "--tools").stdout)
    assert (html.count("<h1>"), html.count("<h2>")) == (1, 3)
    assert "<b>" not in html and "<!--" not in html and "<code>Bash echo `date`</code>" in html


def test_the_page_in_a_browser_is_styled_light_and_dark_and_fetches_nothing(home):
    reply = "| a |\n|--:|\n| 1 |\n\n```python\nimport os\n```\n\n![x](http://127.0.0.1:9/x.png) <script>1</script>"
    Transcript(home).prompt("Show me").tool("Bash", command="ls", output="the output").reply(reply).write()
    page_file = home.path / "page.html"
    home.run("export", "--tools", "-o", page_file)
    with sync_playwright() as playwright:
        # Chromium puts a socket in TMPDIR, and a socket's path must be short.
        browser = playwright.chromium.launch(executable_path=BROWSER, env={**home.env, "TMPDIR": "/tmp"})
        page = browser.new_page()
        requested, complaints, backgrounds = [], [], set()
        page.on("request", lambda request: requested.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(page_file.as_uri())
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2
        assert page.inner_text("td") == "1" and page.inner_text("pre .kn") == "import"
        assert "<script>1</script>" in page.inner_text(".reply")
        assert not page.get_by_text("the output").is_visible()
        page.click("summary")
        assert page.get_by_text("the output").is_visible()
        assert (requested, complaints) == ([page_file.as_uri()], [])
        assert "default-src 'none'" in page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")


def copied_over_ssh(terminal, options=""):
    """tmux stands for the user's terminal, and takes the clipboard's escape sequence into a buffer."""
    script = f"read go; TMUX= ccr copy {options}; sleep 60"
    window = terminal("sh", "-c", script, env={"SSH_TTY": "/dev/pts/0"})
    window.tmux("set", "-s", "set-clipboard", "on")
    window.enter("")
    window.wait_for("Copied")
    return window.tmux("show-buffer")


def test_copy_takes_the_last_reply_or_the_chosen_turns(home, terminal):
    Transcript(home).turn("one", "first").turn("two", "**second** 日本\x1b[201~").prompt("unanswered").write()
    assert copied_over_ssh(terminal) == "**second** 日本␛[201~"
    assert copied_over_ssh(terminal, "-r 1") == "## 1. You\n\none\n\n### Claude\n\nfirst"


def test_copy_says_when_it_cannot(home):
    transcript = Transcript(home).prompt("unanswered").write()
    assert "no reply to copy" in home.run("copy", status=1).stderr
    transcript.reply("answer").write()
    assert "no clipboard" in home.run("copy", status=1, env={"SSH_TTY": "/dev/pts/0"}).stderr
