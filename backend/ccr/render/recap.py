"""A recap as Markdown, for a terminal, and as JSON. It is made to be pasted, so its secrets are always masked."""

import os
import re
import time
from collections.abc import Iterator
from typing import Any

from ccr import paths
from ccr.catalog.projects import labels
from ccr.catalog.recap import Effort, Recap, Stint
from ccr.masking import mask
from ccr.model import Total
from ccr.render import style, text, units
from ccr.render.export import as_code, escaped
from ccr.render.messages import t
from ccr.render.secrets import gist
from ccr.render.session_json import commit_json, dollars, timestamp
from ccr.render.style import Palette
from ccr.sources import titles

_TITLE, _ENDING = 90, 160
_FILES, _COMMITS = 5, 5
_OPENING, _ENOUGH = 5000, 60


def lines(recap: Recap, paint: Palette | None = None, columns: int = 0, with_ids: bool = False) -> Iterator[str]:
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
        for stint in effort.stints:
            opening = " → ".join(gist(one, _TITLE) for one in _subjects(stint))
            yield from item(0, plain(opening) + (f" ({text.one_line(stint.session.id)})" if with_ids else ""))
            if ending := _ending(stint):
                yield from item(1, plain(ending), style.DIM)
        for label, things, limit in _outcomes(effort):
            shown = [one if paint or "://" in one else as_code(one) for one in map(text.one_line, things[:limit])]
            more = f" +{len(things) - limit}" if len(things) > limit else ""
            yield from item(0, f"{t(f'recap.{label}')} {', '.join(shown)}{more}", style.CYAN) if things else ()


def days(recap: Recap) -> str:
    start, end = max(recap.period[0], 0), min(recap.period[1] - 1, time.time())
    first, last = (units.local_time(moment)[:10] for moment in (start, max(start, end)))
    return first if first == last else f"{first if start else '…'} – {last}"


def _subjects(stint: Stint) -> list[str]:
    title, asked = stint.session.title, titles.from_prompt(stint.asked or "")
    return [title, asked] if asked and asked[:_TITLE] not in title else [title]


def _ending(stint: Stint) -> str:
    """The first few statements of the last reply, which is where agents say how it went."""
    prose = re.sub(r"(?s)```.*?(?:```|\Z)|(?m:^[#|][^\n]*|^ *(?:\d+\.|[-*]) )", "", stint.ending[:_OPENING])
    said: list[str] = []
    for sentence in map(str.strip, re.split(r"\n|(?<=[.!?]) |(?<=[。！？])", prose)):
        if sentence and not sentence.rstrip("*").endswith((":", "：")) and sum(map(len, said)) < _ENOUGH:
            said.append(sentence)
    return gist("\n".join(said) or prose, _ENDING)


def _outcomes(effort: Effort) -> Iterator[tuple[str, list[str], int]]:
    files = {name: None for stint in effort.stints for name in _files(stint)}
    yield "files", list({os.path.basename(name): None for name in files} if len(files) > 2 else files), _FILES
    # An amended commit is made twice.
    commits = {one.subject: one.hash for stint in effort.stints for one in stint.commits}
    yield "commits", [f"{hash[:8]} {gist(subject, _TITLE)}".strip() for subject, hash in commits.items()], _COMMITS
    yield "pull_requests", list({one.url: None for stint in effort.stints for one in stint.pull_requests}), _COMMITS


def _files(stint: Stint) -> list[str]:
    """Those of the project, and not the agent's plans and scratch files."""
    tops = list(filter(None, (stint.session.cwd, stint.session.repository)))
    inside = ((path, next((top for top in tops if paths.is_within(path, top)), None)) for path in stint.files)
    return [os.path.relpath(path, top) if top else path for path, top in inside if top or not os.path.isabs(path)]


def _money(total: Total) -> str:
    return units.money(total.priced_cost, total.unpriced_tokens)


def as_json(recap: Recap) -> dict[str, Any]:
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
                "sessions": list(map(_stint_json, effort.stints)),
            }
            for effort in recap.efforts
        ],
    }


def _stint_json(stint: Stint) -> dict[str, Any]:
    session = stint.session
    return {
        "id": session.id,
        "agent": session.agent,
        "account": session.account,
        "title": gist(session.title, titles.LIMIT),
        "prompts": stint.prompts,
        "ending": _ending(stint) or None,
        "files": _files(stint),
        "commits": [commit_json(commit) | {"subject": mask(commit.subject)} for commit in stint.commits],
        "pull_requests": [one.url for one in stint.pull_requests],
        "cost_usd": dollars(stint.spent.cost_usd if session.has_usage else None),
    }
