"""The Markdown that agents write, parsed alike for the terminal and for HTML."""

from functools import cache
from typing import TYPE_CHECKING

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ccr.render.text import clean

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Parsing takes seconds for each megabyte, and a message this long is a dump rather than prose.
_LONGEST = 100_000
_MOST_BLOCKS, _DEEPEST = 10_000, 16
_LINK_SCHEMES = ("http://", "https://", "mailto:")
# Lexers are regular expressions, and some take quadratic time or worse on a long line.
_LONGEST_CODE, _LONGEST_CODE_LINE = 20_000, 500


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(_LINK_SCHEMES)


# Without the image rule, `![alt](address)` is a `!` and a link.
PARSER = _Parser("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"]).disable("image")


def parse(text: str) -> list[Token] | None:
    """The tokens of clean text. None if it should be shown as it is: too long, or so deep that some would be lost."""
    if len(text) > _LONGEST:
        return None
    tokens = PARSER.parse(text)
    if len(tokens) > _MOST_BLOCKS:
        return None
    for token in tokens:
        if token.level > _DEEPEST:
            return None
        for child in token.children or ():
            if child.level > _DEEPEST:
                return None
            # `&#x202e;` and `<http://host/%1b>` decode to controls that the source did not have.
            child.content = clean(child.content)
    return tokens or None


def lexer_for(code: str, info: str) -> Lexer | None:
    """The lexer that a fence names, unless its code is too big to colour quickly."""
    if not info.strip() or len(code) > _LONGEST_CODE or max(map(len, code.split("\n"))) > _LONGEST_CODE_LINE:
        return None
    return _lexer(info.split()[0].lower())


@cache
def _lexer(language: str) -> Lexer | None:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
