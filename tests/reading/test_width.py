from unicodedata import normalize

import pytest

from ccr.render.text import width


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("修正ａ", 6),
        ("🍞\U0001fae8", 4),
        ("café", 4),
        ("한글", 4),
        ("が", 2),
        ("ที่", 1),
        ("a\u200bb\xad", 3),
        ("❯⚙…│", 4),
    ],
)
def test_text_takes_the_cells_that_a_terminal_gives_it(text, cells):
    assert width(text) == width(normalize("NFD", text)) == cells
