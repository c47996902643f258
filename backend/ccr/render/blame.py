"""Who wrote it and why, as lines and as JSON."""

import os
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from msgspec.structs import replace

from ccr.catalog.blaming import Author, Blame, Evidence, Range
from ccr.catalog.catalog import Catalog
from ccr.catalog.secrets import masker_for
from ccr.catalog.story import Story
from ccr.masking import Masker
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.secrets import masked_json, masked_session
from ccr.render.session_json import timestamp
from ccr.render.style import Palette
from ccr.search.excerpts import without_markdown
from ccr.sources import titles

_TURNS_EACH = 3
_RANGES = 6
_FILES = 3
Mask = Callable[[str], str]


def author_json(catalog: Catalog, author: Author, is_masked: bool) -> dict[str, Any]:
    story, details = Story(catalog, author.session, author.work), catalog.details(author.session)
    mask = _masker(catalog, author, story, details.first_prompt, details.last_prompt) if is_masked else None
    evidence = [_evidence_json(one, story, mask or str) for one in author.evidence]
    return masked_json(author.session, details, mask) | {"evidence": evidence}


def _masker(catalog: Catalog, author: Author, story: Story, *also_shown: str | None) -> Masker:
    said = (text for node in {one.node for one in author.evidence} for text in story.all_of(node))
    return masker_for(catalog, author.session, (*also_shown, *said))


def _evidence_json(evidence: Evidence, story: Story, mask: Mask) -> dict[str, Any]:
    (turn, branch), request = story.place(evidence.node), story.request(evidence.node)
    found = {
        "kind": evidence.kind,
        "turn": turn,
        "prompt": mask(story.prompt(evidence.node)) or None,
        "request": request and mask(request),
        "reply": mask(_said(story, [evidence])) or None,
        "path": evidence.path,
        "lines": evidence.lines if evidence.kind == "edit" else None,
        "time": timestamp(evidence.time),
    }
    if evidence.kind != "edit":
        found["commit" if evidence.kind == "commit" else "url"] = evidence.name or None
    return found | ({"branch": branch} if branch else {})


def report(
    catalog: Catalog, blame: Blame, columns: int, paint: Palette, is_masked: bool, limit: int | None = None
) -> Iterator[str]:
    """`limit` is how many sessions are told about in full."""
    stories = [Story(catalog, author.session, author.work) for author in blame.authors]
    masks = [
        _masker(catalog, *pair, blame.subject) if is_masked else None
        for pair in zip(blame.authors, stories, strict=True)
    ]
    sessions = map(masked_session, (author.session for author in blame.authors), masks, strict=True)
    authors = [replace(author, session=session) for author, session in zip(blame.authors, sessions, strict=True)]
    if not blame.lines:
        subject = reduce(lambda said, mask: mask(said), filter(None, masks), blame.subject)
        yield from (paint(text.cut(text.one_line(subject), columns), style.BOLD), "")
    elif len(ranges := list(_by_ranges(blame, stories, masks, columns, paint))) > 1:
        yield from (*ranges, "")
    for number, (author, story) in enumerate(zip(authors[:limit], stories, strict=False), 1):
        yield from [""] * (number > 1)
        yield from _author_lines(author, story, f"[{number}]", columns, paint, masks[number - 1] or str)
    if limit and len(authors) > limit:
        yield from ("", paint(t("blame.more_sessions", count=len(authors) - limit), style.DIM))


def _by_ranges(
    blame: Blame, stories: list[Story], masks: list[Masker | None], columns: int, paint: Palette
) -> Iterator[str]:
    """A file's lines in order, each stretch with its session's number in the list and what was asked."""
    stretches = sorted(
        (lines, number, evidence.node)
        for number, author in enumerate(blame.authors, 1)
        for evidence in author.evidence
        for lines in evidence.lines
    )
    assert blame.lines
    cells, following = 2 * len(str(blame.lines[1])) + 1, blame.lines[0]
    for (first, last), number, node in [*stretches, ((blame.lines[1] + 1, 0), 0, 0)]:
        if not blame.blank.issuperset(range(following, first)):
            yield paint(f"{_range((following, first - 1)):>{cells}}  {t('blame.nobody')}", style.DIM)
        if number:
            story, mask = stories[number - 1], masks[number - 1] or str
            label = f"{_range((first, last)):>{cells}}  [{number}] {_turn(story, node)}  "
            asked = text.one_line(titles.from_prompt(mask(story.request(node) or story.prompt(node))))
            yield label + paint(text.cut(asked, max(columns - text.width(label), 10)), style.DIM)
        following = last + 1


def _author_lines(author: Author, story: Story, name: str, columns: int, paint: Palette, mask: Mask) -> Iterator[str]:
    """`name` goes before the title."""
    session = author.session
    facts = (session.agent, session.account, units.local_time(author.evidence[0].time), session.branch, session.id)
    yield f"{name} {paint(text.cut(text.one_line(session.title), columns - text.width(name) - 1), style.BOLD)}"
    yield "    " + paint(text.one_line(" · ".join(filter(None, facts))), style.DIM)
    by_turn: dict[int, list[Evidence]] = {}
    for evidence in author.evidence:
        by_turn.setdefault(evidence.node, []).append(evidence)
    labels = [t(f"blame.{key}") for key in ("request", "prompt", "reply")]
    margin = max(map(text.width, labels))
    for node, evidence_list in list(by_turn.items())[:_TURNS_EACH]:
        deeds = [_deed(one) for one in evidence_list[:_FILES]] + ["…"] * (len(evidence_list) > _FILES)
        heading = text.wrap(text.one_line(f"{_turn(story, node)} · {'; '.join(deeds)}"), columns - 4, 2)
        yield from (f"    {paint(line, style.YELLOW)}" for line in heading)
        asked = (titles.from_prompt(mask(one or "")) for one in (story.request(node), story.prompt(node)))
        said = (*asked, without_markdown(mask(_said(story, evidence_list))[:2000]))
        for label, content, tint in zip(labels, said, (style.GREEN, style.GREEN, style.BLUE), strict=True):
            heading_cell = paint(text.right(label, margin), tint)
            for line in text.wrap(text.one_line(content), max(columns - margin - 8, 20), 3):
                yield f"      {heading_cell}  {line}"
                heading_cell = " " * margin
    if len(by_turn) > _TURNS_EACH:
        yield "    " + paint(t("blame.more_turns", count=len(by_turn) - _TURNS_EACH), style.DIM)


def _said(story: Story, evidence: list[Evidence]) -> str:
    return story.said_about(evidence[0].node, (line for one in evidence for line in one.code))


def _turn(story: Story, node: int) -> str:
    turn, branch = story.place(node)
    return t("blame.turn_on_branch" if branch else "blame.turn", turn=turn, branch=branch)


def _deed(evidence: Evidence) -> str:
    if evidence.kind != "edit":
        return t(f"blame.made_{evidence.kind}", name=evidence.name).strip()
    ranges = ",".join(map(_range, evidence.lines[:_RANGES])) + ",…" * (len(evidence.lines) > _RANGES)
    name = os.path.basename(evidence.path or "")
    return f"{name}:{ranges}" if ranges else t("blame.removed", name=name)


def _range(lines: Range) -> str:
    return "-".join(map(str, dict.fromkeys(lines)))
