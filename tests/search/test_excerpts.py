"""What a row shows of a passage, beside its title."""

import pytest

from ccr.model import Passage
from ccr.search.excerpts import excerpt
from ccr.search.terms import Term


@pytest.mark.parametrize(
    ("title", "prompt", "shown"),
    [
        ("Prune the quince", "Prune the quince", None),
        ("Prune the quince", "Prune the quince and feed the quince", "…and feed the quince"),
        ("Please run the tests", "The quince broke, so run the tests", "The quince broke, so run the tests"),
        ("main", "Merge quince into main", "Merge quince into main"),
    ],
)
def test_only_a_match_that_the_title_shows_is_left_out(title, prompt, shown):
    match = excerpt(Passage("user", prompt, 1), [Term("quince")], None).beyond(title)
    assert (match and match.text) == shown
