"""Whatever a transcript holds stays text, on a terminal and in a page."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccr.render import text
from ccr.render.html import markdown_to_html
from ccr.render.marking import Marker
from ccr.render.rich_markdown import MarkdownLines
from ccr.render.style import Palette
from support.transcripts import Transcript, session

CONTROLS = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e\x08"
MARKUP = (
    '<script>alert(1)</script><img src=x onerror="alert(1)"> ![a](http://127.0.0.1:9/a.png) [b](javascript:alert(1))'
    " [c](data:text/html,x) <http://127.0.0.1:9/%1b%5b2J> &#x202e; [red]rich[/red]"
)
UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]")
COLOUR = re.compile(r"\x1b\[[\d;]*m")
PIECES = [*"<>\"'&`*[]()|#\\\n ", "![", "](", "```", "\n\n", "- ", "> ", "|-|", "a", "日", "javascript:", "http://h/"]
markdown = st.lists(st.sampled_from([*PIECES, CONTROLS, "<img src=x>", "&#13;", "%1b"]), max_size=30).map("".join)


def hostile(home, payload):
    transcript = Transcript(home, cwd=f"/work/{payload}", branch=payload).title(payload).prompt(f"asked {payload}")
    transcript.tool(payload, command=payload, output=payload).reply(f"said {payload}\n\n```{payload}\n{payload}\n```")
    transcript.add("system", subtype="compact_boundary").prompt(payload, isCompactSummary=True)
    return transcript.turn(payload).turn("last").write()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def assert_inert(self):
        for tag, attributes in self.elements:
            assert tag not in ("script", "img", "iframe", "link", "object", "svg")
            assert not any(name.startswith("on") or name in ("src", "style") for name in attributes)
            assert attributes.get("href", "#").startswith(("#", "http://", "https://", "mailto:"))


@pytest.mark.parametrize("command", ["view", "view --raw", "export", "export -f html", "export -f json", "tree"])
def test_no_control_character_reaches_the_output(home, command):
    hostile(home, CONTROLS + "end")
    options = [] if command == "tree" else ["--tools", "--compact-summaries"]
    printed = home.run(*command.split(), *options).stdout
    assert "end" in printed and not UNSAFE.search(printed)


def test_the_pager_gets_colours_and_no_other_escape(home, terminal):
    hostile(home, CONTROLS + MARKUP)
    script = "ccr view --tools --compact-summaries; echo finished; sleep 60"
    terminal("sh", "-c", script, env={"PAGER": "cat > paged"}).wait_for("finished")
    paged = (home.path / "paged").read_bytes().decode()
    assert COLOUR.search(paged) and not UNSAFE.search(COLOUR.sub("", paged))
    assert re.search(r"said .*<script>alert\(1\)</script>", paged)


def test_markup_stays_text_in_the_page(home):
    hostile(home, MARKUP)
    html = home.run("export", "--format", "html", "--tools", "--compact-summaries").stdout
    Page(html).assert_inert()
    assert "said &lt;script&gt;" in html and "asked &lt;script&gt;" in html


def test_broken_unicode_costs_only_that_character(home):
    transcript = session(home, "before BYTE HALF after", "reply HALF")
    transcript.path.write_bytes(transcript.path.read_bytes().replace(b"BYTE", b"\xff").replace(b"HALF", rb"\ud83d"))
    for command in ("view", "view --json", "view --tools", "tree", "export", "export -f html"):
        assert re.search("before .+ after", home.run(*command.split()).stdout)


@given(markdown)
def test_any_markdown_gives_inert_html(source):
    html = markdown_to_html(source, colour_code=True)
    Page(html).assert_inert()
    assert not UNSAFE.search(html)


@given(markdown, st.integers(18, 60))
def test_any_markdown_fits_the_terminal_with_only_colours(source, cells):
    for line in MarkdownLines(cells, Marker(Palette(True))).lines(text.clean(source)) or ():
        plain = COLOUR.sub("", line)
        assert not UNSAFE.search(plain) and text.width(plain) <= cells


@given(st.text("ab 日\n", max_size=80), st.integers(2, 12))
def test_wrapping_loses_nothing_and_marks_matches_across_lines(source, cells):
    marker = Marker(Palette(True), lambda content: [match.span() for match in re.finditer("a[ b]*日", content)])
    lines = list(marker.lines(source, cells))
    plain = [COLOUR.sub("", line) for line in lines]
    assert max(map(text.width, plain)) <= cells
    assert "".join("".join(plain).split()) == "".join(source.split())
    marked = "".join(re.findall(r"\x1b\[7;33m(.*?)\x1b\[m", "".join(lines)))
    assert marked.replace(" ", "") == "".join(re.findall("a[ b]*日", source)).replace(" ", "")


def test_deep_nesting_loses_no_text():
    assert "bottom" in markdown_to_html("> " * 200 + "bottom")
