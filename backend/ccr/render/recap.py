"""A recap as Markdown, for a terminal, and as JSON. It is made to be pasted, so its secrets are always masked."""

import os
import re
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from ccr import paths
from ccr.catalog.catalog import Catalog
from ccr.catalog.projects import labels
from ccr.catalog.recap import Effort, Recap, Stint
from ccr.catalog.secrets import masker_for
from ccr.masking import Masker
from ccr.model import Commit, Total
from ccr.render import style, text, units
from ccr.render.export import as_code, escaped
from ccr.render.messages import t
from ccr.render.session_json import commit_json, dollars, timestamp
from ccr.render.style import Palette
from ccr.search.excerpts import without_markdown
from ccr.sources import titles

_TITLE, _ENDING = 90, 160
_FILES, _COMMITS = 5, 5
_IN_A_WORD = "".join(map(chr, range(33, 127)))
_OPENING, _ENOUGH = 5000, 60


def lines(
    catalog: Catalog, recap: Recap, paint: Palette | None = None, columns: int = 0, with_ids: bool = False
) -> Iterator[str]:
    """Markdown, unless there is a palette."""

    def plain(content: str) -> str:
        return content if paint else escaped(content)

    def heading(level: int, content: str) -> str:
        return paint(content, style.BOLD) if paint else f"{'#' * level} {escaped(content)}"

    def item(depth: int, content: str, tint: str = "") -> Iterator[str]:
        opening = "  " * depth + "- "
        for line in text.wrap(content, max(columns - len(opening), 20), 5) if paint else [content]:
            yield opening + (paint(line, tint) if paint else line)
            opening = " " * len(opening)

    stints = [stint for effort in recap.efforts for stint in effort.stints]
    names = labels(stint.session for stint in stints)
    yield heading(1, f"{days(recap)} · {t('recap.sessions', count=len(stints))} · {_money(recap.spent)}")
    for effort in recap.efforts:
        name = " · ".join(filter(None, (units.folder(names[effort.project]), effort.branch, _money(effort.spent))))
        yield from ("", heading(2, text.one_line(name)))
        told = [_told(catalog, stint) for stint in effort.stints]
        for stint, (title, asked, ending, _) in zip(effort.stints, told, strict=True):
            opening = " → ".join(text.cut(one, _TITLE) for one in (title, asked) if one)
            yield from item(0, plain(opening) + (f" ({text.one_line(stint.session.id)})" if with_ids else ""))
            yield from item(1, plain(ending), style.DIM) if ending else ()
        for label, things, limit in _outcomes(effort, [commit for one in told for commit in one.commits]):
            shown = [one if paint or "://" in one else as_code(one) for one in map(text.one_line, things[:limit])]
            more = f" +{len(things) - limit}" if len(things) > limit else ""
            yield from item(0, f"{t(f'recap.{label}')} {', '.join(shown)}{more}", style.CYAN) if things else ()


def days(recap: Recap) -> str:
    start, end = max(recap.period[0], 0), min(recap.period[1] - 1, time.time())
    first, last = (units.local_time(moment)[:10] for moment in (start, max(start, end)))
    return first if first == last else f"{first if start else '…'} – {last}"


class _Told(NamedTuple):
    """A stint's own words, masked and on one line each."""

    title: str
    asked: str
    ending: str
    commits: list[Commit]


def _told(catalog: Catalog, stint: Stint) -> _Told:
    session, asked, ending = stint.session, titles.from_prompt(stint.asked or ""), _ending(stint)
    asked = "" if asked[:_TITLE] in session.title else asked
    shown = (asked[: 2 * _TITLE], ending[: 2 * _ENDING], *(commit.subject for commit in stint.commits))
    mask = masker_for(catalog, replace(session, title=session.title[: 2 * _TITLE]), shown)
    commits = [replace(commit, subject=mask(commit.subject)) for commit in stint.commits]
    return _Told(_gist(session.title, _TITLE, mask), _gist(asked, _TITLE, mask), _gist(ending, _ENDING, mask), commits)


def _gist(content: str, cells: int, mask: Masker) -> str:
    """The start of any text, masked, on one line and without Markdown. A word that does not fit is left out whole."""
    start = content if len(content) < 2 * cells else content[: 2 * cells].rstrip(_IN_A_WORD) + "…"
    return text.cut(text.one_line(without_markdown(mask(start))), cells)


def _ending(stint: Stint) -> str:
    """The first few statements of the last reply, which is where agents say how it went."""
    prose = re.sub(r"(?s)```.*?(?:```|\Z)|(?m:^[#|][^\n]*|^ *(?:\d+\.|[-*]) )", "", stint.ending[:_OPENING])
    said: list[str] = []
    for sentence in map(str.strip, re.split(r"\n|(?<=[.!?]) |(?<=[。！？])", prose)):
        if sentence and not sentence.rstrip("*").endswith((":", "：")) and sum(map(len, said)) < _ENOUGH:
            said.append(sentence)
    return "\n".join(said) or prose


def _outcomes(effort: Effort, made: list[Commit]) -> Iterator[tuple[str, list[str], int]]:
    files = {name: None for stint in effort.stints for name in _files(stint)}
    yield "files", list({os.path.basename(name): None for name in files} if len(files) > 2 else files), _FILES
    # An amended commit is made twice.
    commits = {one.subject: one.hash for one in made}
    yield "commits", [f"{hash[:8]} {subject}".strip() for subject, hash in commits.items()], _COMMITS
    yield "pull_requests", list({one.url: None for stint in effort.stints for one in stint.pull_requests}), _COMMITS


def _files(stint: Stint) -> list[str]:
    """Those of the project, and not the agent's plans and scratch files."""
    tops = list(filter(None, (stint.session.cwd, stint.session.repository)))
    inside = ((path, next((top for top in tops if paths.is_within(path, top)), None)) for path in stint.files)
    return [os.path.relpath(path, top) if top else path for path, top in inside if top or not os.path.isabs(path)]


def _money(total: Total) -> str:
    return units.money(total.priced_cost, total.unpriced_tokens)


def as_json(catalog: Catalog, recap: Recap) -> dict[str, Any]:
    start, end = recap.period
    return {
        "since": timestamp(start) if start > 0 else None,
        "until": timestamp(end) if end < float("inf") else None,
        "cost_usd": dollars(recap.spent.cost_usd),
        "groups": [
            {
                "repository": effort.project or None,
                "branch": effort.branch,
                "cost_usd": dollars(effort.spent.cost_usd),
                "sessions": [_stint_json(stint, _told(catalog, stint)) for stint in effort.stints],
            }
            for effort in recap.efforts
        ],
    }


def _stint_json(stint: Stint, told: _Told) -> dict[str, Any]:
    session = stint.session
    return {
        "id": session.id,
        "agent": session.agent,
        "account": session.account,
        "title": told.title,
        "prompts": stint.prompts,
        "ending": told.ending or None,
        "files": _files(stint),
        "commits": list(map(commit_json, told.commits)),
        "pull_requests": [one.url for one in stint.pull_requests],
        "cost_usd": dollars(stint.spent.cost_usd if session.has_usage else None),
    }
