"""Sessions and conversations with their secrets masked, for whatever renders them next."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from ccr.masking import Masker
from ccr.model import Conversation, Details, Session, Step
from ccr.render import text
from ccr.render.session_json import session_json
from ccr.search.excerpts import without_markdown
from ccr.turns import Excerpt


def masked_session(session: Session, mask: Masker | None) -> Session:
    # A title may have been cut through a secret.
    return replace(session, title=mask(re.sub(r"(?<!\S)[!-~]{4,}…$", "…", session.title))) if mask else session


def masked_json(session: Session, details: Details, mask: Masker | None) -> dict[str, Any]:
    if mask:
        first, last = (prompt and mask(prompt) for prompt in (details.first_prompt, details.last_prompt))
        details = Details(first, last)
    return session_json(masked_session(session, mask), details)


def gist(content: str, cells: int) -> str:
    """The start of any text, masked, on one line and without Markdown. A word that does not fit is left out whole."""
    start = content if len(content) < 2 * cells else re.sub(r"[!-~]*…?$", "…", content[: 2 * cells], count=1)
    return text.cut(text.one_line(without_markdown(Masker()(start))), cells)


def learn_from(conversation: Conversation, mask: Masker) -> None:
    """So that a secret is known in a stretch of turns that does not show what it is."""
    steps = [*conversation.preamble, *(step for turn in conversation.turns for step in turn.steps)]
    mask.learn([*(turn.prompt for turn in conversation.turns), *(one for step in steps for one in _texts_of(step))])


def mask_in_place(excerpt: Excerpt, mask: Masker, with_edits: bool = True) -> None:
    """Edits that are not to be shown are dropped, so that their secrets are not counted."""
    for step in (*excerpt.preamble, *(step for turn in excerpt.turns for step in turn.steps)):
        step.text, step.name, step.output = mask(step.text), mask(step.name), mask(step.output)
        step.arguments = _masked_arguments(step.arguments, mask)
        step.commits = tuple(replace(commit, subject=mask(commit.subject)) for commit in step.commits)
        edits = step.edits if with_edits else ()
        step.edits = tuple(replace(edit, old=edit.old and mask(edit.old), new=mask(edit.new)) for edit in edits)
    for turn in excerpt.turns:
        turn.prompt = mask(turn.prompt)


def _texts_of(step: Step) -> Iterator[str]:
    yield from (step.text, step.name, step.output)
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
