"""A session's row, from what the builder was told."""

import os
from bisect import bisect
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from ccr.model import Commit, Details, Problem, Request, Session
from ccr.sources import titles
from ccr.sources.builder import Builder, keep_largest
from ccr.sources.discovery import Location, digest
from ccr.sources.store import Store
from ccr.sources.work import IN_A_SUBAGENT, Change, PullRequest, Work
from ccr.sources.worktrees import repository_of

# One huge prompt beside a row would be a burden on listing every other session.
_DETAIL_LIMIT = 1_000_000
_LAST_TURNS = 20


class Summary(NamedTuple):
    session: Session
    details: Details
    other_title: str | None
    """For when many sessions open as this one does. None if the title is a name."""
    requests: dict[int, Request]
    """By a key that is equal wherever the same response was copied."""
    problems: list[Problem]
    work: Work


def summarise(store: Store, location: Location, out: Builder) -> Summary:
    facts, tallies = out.facts, [out.tally, *out.subagent_tallies]
    nodes = [out.draft.nodes[number] for number in out.active()]
    prompts, replies = len(nodes) - 1, sum(node.replies for node in nodes)
    last_active = max(facts.last_active or 0, facts.started_at or 0) or location.modified
    requests = _requests(out, last_active)
    work = _work(out, last_active)
    problems = [problem for tally in tallies for problem in tally.problems]
    if not (facts.is_understood or prompts or replies or problems):
        problems.append(Problem("bad_file", location.path, detail="unknown format"))
    cwd = facts.cwd if "\0" not in facts.cwd else ""
    branch = None if facts.branch == "HEAD" else facts.branch

    title, other_title = next((name for name in (facts.name, facts.title) if name and not name.isspace()), ""), None
    if not title:
        title, other_title = titles.from_prompts(out.prompts(), branch)
    session = Session(
        id=location.id,
        agent=store.agent.name,
        origin=store.origin,
        title=title or titles.from_prompt(facts.first_command or "") or os.path.basename(cwd) or location.id,
        cwd=cwd,
        path="",
        started_at=facts.started_at or last_active,
        last_active=last_active,
        branch=branch,
        prompts=prompts,
        messages=prompts + replies,
        size=location.size if facts.size is None else facts.size,
        # The conversation's own models in order, then those that were only paid for, such as a subagent's.
        models=tuple(dict.fromkeys((*facts.models, *sorted({one.model for one in requests.values()} - {""})))),
        forked_from=facts.forked_from,
        hidden=facts.hidden if prompts + replies or facts.hidden in ("archived", "subagent") else "empty",
        folders=tuple(folder for folder in facts.folders if "\0" not in folder),
        repository=facts.repository or repository_of(cwd),
        pull_requests=tuple(facts.pull_requests | {one.number: None for one in work.pull_requests}),
        expires_from=facts.expires_from,
        skipped_lines=sum(problem.kind != "bad_file" for problem in out.tally.problems),
        is_understood=facts.is_understood and not problems,
        has_usage=_has_usage(out, requests),
    )

    def text_at(position: int) -> str | None:
        return titles.abridged(out.passages[position].text, _DETAIL_LIMIT) if position >= 0 else None

    edited = tuple(sorted({change.path for change in work.changes}))
    first, last = nodes[min(prompts, 1)], nodes[-1]
    texts = text_at(first.prompt), text_at(last.prompt), text_at(last.last_reply)
    details = Details(*texts, edited, tuple(work.commits), tuple(out.digests(_LAST_TURNS)) if out.earlier else ())
    return Summary(session, details, other_title or None, requests, problems, work)


def _work(out: Builder, undated: float) -> Work:
    """An edit without a result may await permission, so it has no lines, unless the agent records no results."""
    work = Work(nodes=out.draft.nodes)
    for tally in (out.tally, *out.subagent_tallies):
        work.add(tally.work)
        waiting = (change for call in tally.pending.values() for change in call.changes)
        work.changes += (Change(one.node, one.time, one.path) if tally.has_results else one for one in waiting)

    # Of each node or any later one, since a clock may have been set back.
    starts = list(accumulate((node.time or 0 for node in reversed(work.nodes)), min))[::-1]

    def placed[Deed: (Change, Commit, PullRequest)](deed: Deed) -> Deed:
        if deed.time and deed.node != IN_A_SUBAGENT:
            return deed
        time = deed.time or undated
        return replace(deed, time=time, node=bisect(starts, time) - 1 if deed.node == IN_A_SUBAGENT else deed.node)

    work.changes, work.commits = list(map(placed, work.changes)), list(map(placed, work.commits))
    work.pull_requests = list(map(placed, work.pull_requests))
    return work


def _has_usage(out: Builder, requests: dict[int, Request]) -> bool:
    """A session that no model answered cost nothing, and so may a fork, whose replies can all be copies."""
    facts = out.facts
    if any(one.input or one.output or one.cache_read or one.cache_write for one in requests.values()):
        return True
    return bool(facts.forked_from or facts.generation) or not (facts.models or any(n.replies for n in out.draft.nodes))


def _requests(out: Builder, undated: float) -> dict[int, Request]:
    named = dict(out.tally.requests)
    for tally in out.subagent_tallies:
        for name, request in tally.requests.items():
            keep_largest(named, name, request)
    return {
        digest((name, one.input, one.cache_read, one.cache_write)): one if one.time else one.dated(undated)
        for name, one in named.items()
    }
