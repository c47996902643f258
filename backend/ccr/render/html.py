"""A reply's Markdown as HTML that can run nothing and fetch nothing."""

from collections.abc import Iterable
from html import escape

from markdown_it.renderer import RendererHTML

from ccr.render import diff, markdown
from ccr.render.text import clean

_RENDERER = RendererHTML()
_DIFF_CLASSES = {"+": "gi", "-": "gd", "@": "gu", " ": "g"}


def markdown_to_html(text: str, colour_code: bool = False) -> str:
    """Raw HTML stays text, an image becomes a link, and only web and mail addresses are links.

    `colour_code` puts the words of fenced code in spans with Pygments' classes.
    """
    text = clean(text)
    tokens = markdown.parse(text)
    if tokens is None:
        return f"<pre><code>{escape(text)}</code></pre>\n"
    for token in tokens:
        # A content security policy forbids the style attribute that aligns a table's cell.
        if alignment := token.attrs.pop("style", None):
            token.attrs["align"] = str(alignment).removeprefix("text-align:")
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs.update(rel="noopener noreferrer nofollow", target="_blank")
        if colour_code and token.type == "fence" and (code := _coloured(token.content, token.info)):
            token.type, token.content = "html_block", f"<pre><code>{code}</code></pre>\n"
    return _RENDERER.render(tokens, markdown.PARSER.options, {})


def diff_to_html(lines: Iterable[diff.DiffLine]) -> str:
    """With Pygments' classes, as a fenced diff has."""
    spans = (f'<span class="{_DIFF_CLASSES[line.sign]}">{escape(str(line))}\n</span>' for line in lines)
    return f'<pre class="diff">{"".join(spans)}</pre>'


def _coloured(code: str, info: str) -> str | None:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter

    lexer = markdown.lexer_for(code, info)
    return highlight(code, lexer, HtmlFormatter(nowrap=True)) if lexer else None
