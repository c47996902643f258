"""A mask that knows a session's secrets, though the part to be shown may not say what they are."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import msgspec

from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.masking import FEW, Masker, cleared
from ccr.model import Session
from ccr.sources.discovery import stamp_of

_SHORT_INPUT = 4000
"""Bytes. A longer input is a file's text, or a script, and is read as such."""
_found: dict[bytes, set[str]] = {}
"""An agent that rewords its search meets the same sessions again."""


def masker_for(catalog: Catalog, session: Session, shown: Iterable[str | None], is_thorough: bool = False) -> Masker:
    """A reply may repeat a password that only the output of `cat .env` gives away, so this reads the whole session.

    Unless it is thorough, it learns only from the places that have a sign of a secret, or a key that may be shown.
    """
    from ccr.masking.rules import possible_keys

    mask, keys = Masker(), sorted(set(possible_keys("\n".join(filter(None, (session.title, *shown))))))
    with suppress(CcrError):  # It may have gone since it was listed.
        if is_thorough:
            _each_text(catalog, session, lambda text: mask.learn(text, with_keys=bool(keys)))
        else:
            mask.know(_remembered(catalog, session, []))
            mask.know(_remembered(catalog, session, keys) if keys else ())
    return mask


def _remembered(catalog: Catalog, session: Session, keys: list[str]) -> set[str]:
    location = catalog.index.location_of(session) or catalog.locate(session)
    files = catalog.store_of(session).deep_files(location)
    stamps = list(map(stamp_of, files or ()))  # A version leaves out the outputs that are saved apart.
    if cleared.has(question := repr((session.key, location.version, stamps, keys)).encode()):
        return set()
    if question not in _found:
        mask = _learnt_at_keys(catalog, session, keys) if keys else _learnt_at_signs(catalog, session, files)
        if not mask.known:
            cleared.add(question)
        _found[question] = mask.known
    return _found[question]


def _learnt_at_keys(catalog: Catalog, session: Session, keys: list[str]) -> Masker:
    def take(text: str) -> None:
        if len(keys) > FEW or any(key in text for key in keys):
            mask.learn(text)

    mask = Masker()
    _each_text(catalog, session, take)
    return mask


def _learnt_at_signs(catalog: Catalog, session: Session, files: list[str] | None) -> Masker:
    """Scanning the raw files is many times quicker than decoding them."""
    from ccr.masking import signs

    mask = Masker()
    if files:
        with suppress(OSError, signs.NeedsDecodingError):
            for text in (text for path in files for text in signs.passages_in(path)):
                mask.learn(text, with_keys=False)
            return mask
    _each_text(catalog, session, lambda text: mask.learn(text, with_keys=False) if signs.are_in(text) else None)
    return mask


def _each_text(catalog: Catalog, session: Session, take: Callable[[str], None]) -> None:
    from ccr.sources.builder import Builder

    class Reader(Builder):
        def call(self, id: str, name: str, given: Any, **details: Any) -> None:
            """A field's name tells too, and is no part of the text that a builder gives."""
            super().call(id, name, given, **details)
            if isinstance(given, dict) and len(fields := msgspec.json.encode(given)) < _SHORT_INPUT:
                self.deep("output", fields.decode())

    for passage in catalog.decode(session, Reader("whole", lambda passage: take(passage.text))).passages:
        take(passage.text)
