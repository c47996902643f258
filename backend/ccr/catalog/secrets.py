"""A mask that knows a session's secrets, though the part to be shown may not say what they are."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec

from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.masking import FEW, Masker, clues_in
from ccr.model import Passage, Session

_NUMBER_AND_SIGN = r"[A-Za-z][_-]?(?:\d{1,8}[!#@$%*]|[!@$%*]\d{1,8})"
"""How a password that was made from a word tends to end, as in Winter_2024!."""
_SHORT_INPUT = 4000
"""Bytes. A longer input is a file's text, or a script, and is read as such."""


def masker_for(catalog: Catalog, session: Session, shown: Iterable[str | None], is_thorough: bool = False) -> Masker:
    """A reply may repeat a password that only the output of `cat .env` gives away, so this reads all the text.

    Unless it is thorough, it learns only from the parts that share a clue with what is shown.
    """
    from ccr.masking.rules import may_hold_a_key
    from ccr.sources.builder import Builder

    text = "\n".join(filter(None, (session.title, *shown)))
    mask, with_keys = Masker(), may_hold_a_key(text)
    clues = set() if is_thorough else clues_in(text).union(re.findall(_NUMBER_AND_SIGN, text))
    is_thorough |= len(clues) > FEW
    if not is_thorough:
        mask.learn([text], with_keys=False)

    def learn(passage: Passage) -> None:
        if is_thorough or any(map(passage.text.__contains__, clues)):
            mask.learn([passage.text], with_keys)

    class Learner(Builder):
        def call(self, id: str, name: str, given: Any, **details: Any) -> None:
            """A field's name tells too, and is no part of the text that a builder gives."""
            super().call(id, name, given, **details)
            if isinstance(given, dict) and len(fields := msgspec.json.encode(given)) < _SHORT_INPUT:
                self.deep("output", fields.decode())

    if clues or is_thorough:
        out = Learner("whole", learn)
        with suppress(CcrError):  # It may have gone since it was listed.
            catalog.decode(session, out)
        for passage in out.passages:
            learn(passage)
    return mask
