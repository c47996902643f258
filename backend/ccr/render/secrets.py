"""Sessions and conversations with their secrets masked, for whatever renders them next."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from ccr.catalog.catalog import Catalog
from ccr.catalog.secrets import masker_for
from ccr.masking import Masker
from ccr.model import Details, Session, Step
from ccr.render.session_json import session_json
from ccr.sources.titles import without_cut_word
from ccr.turns import Excerpt

if TYPE_CHECKING:
    from ccr.search.excerpts import Match
    from ccr.search.results import Results


def masked_session(session: Session, mask: Masker | None) -> Session:
    return replace(session, title=mask(without_cut_word(session.title))) if mask else session


def masked_json(session: Session, details: Details, mask: Masker | None) -> dict[str, Any]:
    if mask:
        first, last = (prompt and mask(prompt) for prompt in (details.first_prompt, details.last_prompt))
        details = Details(first, last)
    return session_json(masked_session(session, mask), details)


def masked_matches(
    catalog: Catalog, results: Results, session: Session, limit: int, also_shown: Sequence[str | None] = ()
) -> tuple[list[Match], Masker]:
    """Each excerpt is cut anew, from its masked passage."""
    matches = results.matches(session, limit)
    mask = masker_for(catalog, session, (*also_shown, *(match.text for match in matches)))
    passages = [match.passage.text for match in matches]
    if (masked := list(map(mask, passages))) != passages:  # An excerpt may now reach further.
        mask = masker_for(catalog, session, (*also_shown, *passages))
        masked = list(map(mask, passages))
    return list(map(results.cut_from, masked, matches, strict=True)), mask


def mask_in_place(
    catalog: Catalog,
    session: Session,
    excerpt: Excerpt,
    with_edits: bool,
    also_shown: Iterable[str | None] = (),
) -> Masker:
    """Edits that are not to be shown are dropped, so that their secrets are not counted."""
    steps = [*excerpt.preamble, *(step for turn in excerpt.turns for step in turn.steps)]
    for step in () if with_edits else steps:
        step.edits = ()
    shown = (*also_shown, *(turn.prompt for turn in excerpt.turns), *(one for step in steps for one in _texts_of(step)))
    mask = masker_for(catalog, session, shown, is_thorough=True)
    for step in steps:
        step.text, step.name, step.output = mask(step.text), mask(step.name), mask(step.output)
        step.arguments = _masked_arguments(step.arguments, mask)
        step.commits = tuple(replace(commit, subject=mask(commit.subject)) for commit in step.commits)
        step.edits = tuple(replace(edit, old=edit.old and mask(edit.old), new=mask(edit.new)) for edit in step.edits)
    for turn in excerpt.turns:
        turn.prompt = mask(turn.prompt)
    return mask


def _texts_of(step: Step) -> Iterator[str]:
    yield from (step.text, step.name, step.arguments, step.output)
    yield from (side or "" for edit in step.edits for side in (edit.old, edit.new))


def _masked_arguments(arguments: str, mask: Masker) -> str:
    """Each string as it reads without JSON's escapes, and then all of it, since a field's name tells too."""

    def within(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: within(item) for name, item in value.items()}
        return list(map(within, value)) if isinstance(value, list) else mask(value) if isinstance(value, str) else value

    with suppress(msgspec.MsgspecError, RecursionError):
        arguments = msgspec.json.format(msgspec.json.encode(within(msgspec.json.decode(arguments)))).decode()
    return mask(arguments)
