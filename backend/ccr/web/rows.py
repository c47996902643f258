"""A session as the page shows it: the form of `list --json`, with its figures already worded."""

import os
import re
from collections.abc import Iterable
from typing import Any

from ccr.catalog import finding
from ccr.catalog.catalog import Catalog
from ccr.catalog.projects import project_of
from ccr.model import Details, Session
from ccr.render import units
from ccr.render.messages import t
from ccr.render.passages import label_of
from ccr.render.session_json import matches_json, session_json
from ccr.render.text import one_line
from ccr.search.results import Results

_LINE = 300
_FAMILY = re.compile("opus|sonnet|haiku|gpt|gemini")


def model_family(model: str) -> str:
    found = _FAMILY.search(model.lower())
    return found[0] if found else "other"


def project_name(path: str) -> str:
    folder = units.folder(path)
    return os.path.basename(folder) or folder


def marked(text: str, spans: Iterable[tuple[int, int]]) -> list[str]:
    """Text cut so that every second piece is a match. Offsets would not do: JavaScript counts an emoji as two."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], text[start:end]]
        position = end
    return [*pieces, text[position:]]


def row(
    catalog: Catalog, session: Session, details: Details, results: Results | None = None, worded: bool = True
) -> dict[str, Any]:
    data = session_json(session, details)
    matches = [] if results is None else results.matches(session, limit=3)
    if results is not None:
        data |= matches_json(results, session, matches)
    if worded:
        shown = _wording(session, details, results)
        if passage := next((match for match in matches if match.role != "title"), None):
            shown.update(role=label_of(passage), prompt=marked(passage.text, passage.spans))
        if data.get("missing"):
            shown["lacks"] = t("search.lacks", words=" ".join(data["missing"]))
        data.update(hidden=session.hidden, priced_cost=session.priced_cost, shown=shown)
        data["reference"] = finding.reference_to(catalog, session)
    return data


def _wording(session: Session, details: Details, results: Results | None) -> dict[str, Any]:
    def line(text: str) -> list[str]:
        text = one_line(text[:_LINE])
        return marked(text, () if results is None else results.spans(text))

    families: dict[str, list[str]] = {}
    for model in session.models:
        families.setdefault(model_family(model), []).append(one_line(model))
    is_expired = session.origin == "expired"
    return {
        "title": line(session.title),
        "prompt": [] if details.first_prompt == session.title else line(details.first_prompt or ""),
        "project": " · ".join(filter(None, (session.account, project_name(project_of(session))))),
        "folder": units.folder(session.cwd),
        "branch": one_line(session.branch or ""),
        "tokens": "" if is_expired else units.tokens(session.tokens.total),
        "cost": "" if is_expired else units.cost_of(session),
        "size": units.size(session.size),
        "age": units.age(session.last_active),
        "time": units.local_time(session.last_active),
        "families": families,
    }
