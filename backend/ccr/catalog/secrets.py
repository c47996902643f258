"""A mask that knows a session's secrets, though the part to be shown may not say what they are."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.masking import FEW, Masker, clues_in, faint_clues_in
from ccr.model import Passage, Session
from ccr.sources.jsonl import BLOCK_SIZE

_BEFORE, _AFTER, _NAME = 320, 120, 24
"""Bytes around a word that may say what it is, and those before a JSON string that hold its field's name."""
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
    clues, faint = (set(), set()) if is_thorough else (clues_in(text), faint_clues_in(text))
    is_thorough |= len(clues) > FEW or len(faint) > 4 * FEW
    if not is_thorough:
        clues |= _given_as_secrets(catalog, session, frozenset(faint)) if faint else set()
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


def _given_as_secrets(catalog: Catalog, session: Session, words: frozenset[str]) -> frozenset[str]:
    """Less those that the raw files clear, which is many times quicker than decoding them."""
    if (location := catalog.index.location_of(session)) and (files := catalog.store_of(session).deep_files(location)):
        with suppress(OSError):
            return _given_in(tuple(files), location.version, words)
    return words


@lru_cache(256)
def _given_in(files: tuple[str, ...], version: int, words: frozenset[str]) -> frozenset[str]:
    """Remembered, since an agent that rewords its search meets the same excerpts again."""
    from ccr.masking.rules import secrets_in

    raw = b"\n\n".join(one for path in files for one in _surroundings(path, list(map(str.encode, words))))
    # JSON may be inside JSON, with its escapes doubled.
    text = re.sub(r'\\+([nrt"])', lambda found: {"t": "\t", '"': '"'}.get(found[1], "\n"), raw.decode(errors="replace"))
    secrets = "\n".join(text[start:end] for start, end in secrets_in(text, with_keys=False))
    return frozenset(word for word in words if word in secrets)


def _surroundings(path: str, words: list[bytes]) -> Iterator[bytes]:
    """Once for each way that a field leads up to a word, since a branch or a model is named in every record."""
    from stringzilla import find  # type: ignore[import-not-found]  # ten times as quick as `bytes.find`

    from ccr.masking.rules import may_lead_to_a_secret

    seen: set[bytes] = set()
    length = _BEFORE + BLOCK_SIZE + max(map(len, words)) + _AFTER
    with open(path, "rb") as file:
        for position in range(0, os.path.getsize(path), BLOCK_SIZE):
            lead = min(position, _BEFORE)
            block = os.pread(file.fileno(), length, position - lead)
            for word in words:
                end = lead
                while 0 <= (start := find(block, word, end)) < lead + BLOCK_SIZE:
                    end = start + len(word)
                    before = block[max(start - _BEFORE, 0) : end]
                    if (field := before[max(before.rfind(b'":"') - _NAME, 0) :]) not in seen:
                        seen.add(field)
                        if may_lead_to_a_secret(before):
                            yield before + block[end : end + _AFTER]
