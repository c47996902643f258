"""A session as the page shows it: the form of `list --json`, with its figures already worded."""

import re
from collections import Counter
from typing import Any

from ccr.catalog import finding
from ccr.catalog.catalog import Catalog
from ccr.catalog.projects import labels, project_of
from ccr.model import Details, Session
from ccr.render import units
from ccr.render.messages import t
from ccr.render.passages import label_of
from ccr.render.session_json import matches_json, session_json
from ccr.render.text import one_line
from ccr.search.results import Results
from ccr.web import marks

_LINE = 300
_FAMILY = re.compile("opus|sonnet|haiku|gpt|gemini")


def model_family(model: str) -> str:
    found = _FAMILY.search(model.lower())
    return found[0] if found else "other"


class Names:
    """What tells projects and sessions apart, which depends on all the others."""

    def __init__(self, catalog: Catalog) -> None:
        self.sessions = sessions = catalog.sessions
        self.agents = {one.agent: catalog.store_of(one).agent.label for one in sessions}
        self._projects = labels(sessions)
        self._sharing = Counter(id[: finding.SAFE_PREFIX] for id in {session.id for session in sessions})
        alike = list(filter(self._has_lookalike, sessions))
        self._longer = finding.id_length(alike, alike)

    def project(self, path: str) -> str:
        return units.folder(self._projects.get(path, path))

    def short_id(self, session: Session) -> str:
        return one_line(session.id[: self._longer if self._has_lookalike(session) else finding.SAFE_PREFIX])

    def _has_lookalike(self, session: Session) -> bool:
        return self._sharing[session.id[: finding.SAFE_PREFIX]] > 1


_names: Names | None = None


def names_in(catalog: Catalog) -> Names:
    """Worked out once for each refresh. Call it with the catalog's lock."""
    global _names
    if _names is None or _names.sessions is not catalog.sessions:
        _names = Names(catalog)
    return _names


def row(
    catalog: Catalog, session: Session, details: Details, results: Results | None = None, worded: bool = True
) -> dict[str, Any]:
    data = session_json(session, details)
    matches = [] if results is None else results.matches(session, limit=3)
    if results is not None:
        data |= matches_json(results, session, matches)
    if worded:
        shown = _wording(session, details, results, names_in(catalog))
        if passage := next((match for match in matches if match.role != "title"), None):
            shown.update(role=label_of(passage), prompt=marks.in_row(passage.text, passage.spans))
        if data.get("missing"):
            shown["lacks"] = t("search.lacks", words=" ".join(data["missing"]))
        data.update(hidden=session.hidden, priced_cost=session.priced_cost, shown=shown)
        data["reference"] = finding.reference_to(catalog, session)
    return data


def _wording(session: Session, details: Details, results: Results | None, names: Names) -> dict[str, Any]:
    def line(text: str) -> list[str]:
        return marks.in_text(one_line(text[:_LINE]), results)

    families: dict[str, list[str]] = {}
    for model in session.models:
        families.setdefault(model_family(model), []).append(one_line(model))
    is_expired = session.origin == "expired"
    return {
        "title": line(session.title),
        "prompt": [] if details.first_prompt == session.title else line(details.first_prompt or ""),
        "project": names.project(project_of(session)),
        "id": names.short_id(session),
        "agent": names.agents[session.agent] if len(names.agents) > 1 else "",
        "folder": units.folder(session.cwd),
        "branch": one_line(session.branch or ""),
        "tokens": "" if is_expired else units.tokens(session.tokens.total),
        "cost": "" if is_expired else units.cost_of(session),
        "size": units.size(session.size),
        "age": units.age(session.last_active),
        "time": units.local_time(session.last_active),
        "families": families,
    }
