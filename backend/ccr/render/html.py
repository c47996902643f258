"""A reply's Markdown as HTML that can run nothing and fetch nothing."""

from collections.abc import Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from ccr.render.text import clean

# Parsing takes seconds for each megabyte, and a message this long is a dump rather than prose.
MARKDOWN_LIMIT = 100_000
_LINK_SCHEMES = ("http://", "https://", "mailto:")


def markdown_to_html(text: str) -> str:
    """Raw HTML stays text, an image becomes a link, and only web and mail addresses are links."""
    text = clean(text)
    if len(text) > MARKDOWN_LIMIT:
        return f"<pre><code>{escape(text)}</code></pre>\n"
    html: str = _renderer().render(text)
    return html


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(_LINK_SCHEMES)


def markdown_parser() -> MarkdownIt:
    """The dialect that agents write. Without the image rule, `![alt](address)` is a `!` and a link."""
    parser = _Markdown("commonmark", {"html": False, "breaks": True, "maxNesting": 40})
    return parser.enable(["table", "strikethrough"]).disable("image")


@cache
def _renderer() -> MarkdownIt:
    parser = markdown_parser()
    parser.core.ruler.push("attributes", _set_attributes)
    return parser


def _set_attributes(state: StateCore) -> None:
    for token in state.tokens:
        # A content security policy forbids the style attribute that aligns a table's cell.
        if alignment := token.attrs.pop("style", None):
            token.attrs["align"] = str(alignment).removeprefix("text-align:")
        _detach_links(token.children or ())


def _detach_links(tokens: Sequence[Token]) -> None:
    for token in tokens:
        if token.type == "link_open":
            token.attrs.update(rel="noopener noreferrer nofollow", target="_blank")
