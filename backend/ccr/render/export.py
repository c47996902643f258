"""A conversation as a document: JSON or Markdown. The HTML page is in `page`."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ccr.masking import Masker
from ccr.model import Details, Session, Step, Turn
from ccr.render import diff, steps, text, units
from ccr.render.messages import t
from ccr.render.secrets import masked_json
from ccr.render.session_json import commit_json, timestamp
from ccr.render.steps import Detail
from ccr.turns import Excerpt

_is_prose = re.compile(r"(?!\d+[.)])[^\W_][^\n<>`*_\[\]\\&~|$]*").fullmatch
_FENCE = re.compile(r"^( {0,3})(`{3,}(?=[^`\n]*$)|~{3,})(.*)$", re.MULTILINE)


def as_json(
    session: Session, details: Details, excerpt: Excerpt, detail: Detail, mask: Masker | None
) -> dict[str, Any]:
    turns = [_turn_json(number, turn, detail) for number, turn in excerpt.numbered()]
    document: dict[str, Any] = {"session": masked_json(session, details, mask), "turns": turns}
    if any((before_prompts := _typed_within(excerpt.preamble)).values()):
        document["before_first_turn"] = before_prompts
    if detail.summaries:
        before = [(excerpt.first - 1, excerpt.preamble)]
        document["compactions"] = [
            {"turn": number, "summary": step.text}
            for number, happened in before + [(number, turn.steps) for number, turn in excerpt.numbered()]
            for step in happened
            if step.kind == "compaction"
        ]
    return document


def _turn_json(number: int, turn: Turn, detail: Detail) -> dict[str, Any]:
    tools = [
        {"name": step.name, "target": step.text, "failed": step.failed}
        | ({"input": step.arguments, "output": step.output} if detail.tools else {})
        | ({"diff": "\n".join(map(str, diff.lines(step, "")))} if detail.tools and step.edits else {})
        for step in turn.steps
        if step.kind == "tool"
    ]
    return {
        "n": number,
        "timestamp": timestamp(turn.timestamp),
        "prompt": turn.prompt,
        "reply": turn.reply,
        "images": turn.images,
        "tools": tools,
        "commits": [commit_json(commit) for step in turn.steps for commit in step.commits],
        **_typed_within(turn.steps),
    }


def _typed_within(happened: list[Step]) -> dict[str, Any]:
    return {
        "answers": [{"question": step.name or None, "text": step.text} for step in happened if step.kind == "answer"],
        "commands": [step.text for step in happened if step.kind == "command"],
    }


def as_markdown(session: Session, excerpt: Excerpt, detail: Detail) -> str:
    heading = [
        "# " + escaped(steps.glimpse(session.title, 300)),
        " · ".join(map(as_code, (*steps.facts(session), session.id))),
        *(f"*{remark}*" for remark in steps.remarks(session, excerpt)),
        *_steps(session, excerpt.preamble, detail),
    ]
    return "\n\n".join(filter(None, (*heading, turns_as_markdown(session, excerpt, detail)))) + "\n"


def turns_as_markdown(session: Session, excerpt: Excerpt, detail: Detail) -> str:
    you = t("reader.you")
    blocks = []
    for number, turn in excerpt.numbered():
        when = f" · {units.local_time(turn.timestamp)}" if detail.timestamps and turn.timestamp else ""
        blocks += [f"## {number}. {you}{when}", _typed(turn.prompt), steps.images(turn)]
        blocks += _steps(session, turn.steps, detail)
    return "\n\n".join(filter(None, blocks))


def _typed(words: str) -> str:
    """The user's words are not Markdown, so any that could be taken for it are fenced."""
    words = text.clean(words).strip("\n")
    return words if _is_prose(words) else _fenced(words)


def _steps(session: Session, happened: list[Step], detail: Detail) -> Iterator[str]:
    """Under a heading for each change of speaker."""
    for is_user, run in groupby(happened, lambda step: step.kind == "answer"):
        if is_user:
            yield f"### {t('reader.you')}"
            for step in run:
                yield from filter(None, (step.name and f"> {as_code(text.one_line(step.name))}", _typed(step.text)))
        elif blocks := list(_agents_steps(session, list(run), detail)):
            yield from (f"### {session.agent.capitalize()}", *blocks)


def _agents_steps(session: Session, happened: list[Step], detail: Detail) -> Iterator[str]:
    calls: list[str] = []
    for step in happened:
        blocks = []
        if step.kind == "tool":
            call = as_code(
                f"{steps.glimpse(step.name, 60)} {steps.glimpse(steps.tool_target(step, session), 200)}".strip()
            )
            calls.append(f"- {call}" + (f" ({t('reader.failed')})" if step.failed else ""))
            calls += (f"- {as_code(steps.commit_line(commit))}" for commit in step.commits)
            if detail.tools:
                blocks = [_fenced("\n".join(map(str, diff.lines(step, session.cwd))), "diff")] if step.edits else []
                blocks += map(_fenced, filter(None, (steps.tool_input(step), step.output)))
            elif call.rstrip("` ").endswith("…"):
                blocks = [_fenced(step.text)]
        elif step.kind == "command":
            calls.append(f"- ❯ {as_code(text.one_line(step.text))}")
        elif step.kind == "reply":
            blocks = [_with_fences_closed(text.clean(step.text).strip("\n"))]
        elif step.kind == "compaction":
            blocks = [
                f"*⋯ {t('reader.compacted')} ⋯*",
                *([_fenced(step.text)] if detail.summaries and step.text else ()),
            ]
        if blocks and calls:
            yield "\n".join(calls)
            calls = []
        yield from blocks
    if calls:
        yield "\n".join(calls)


def escaped(line: str) -> str:
    return re.sub(r"[\\`*>~]|\](?=[(\[:])|<(?![$ \d])|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|#(?!\w)", r"\\\g<0>", line)


def _backticks(content: str, least: int) -> str:
    return "`" * max(least, max(map(len, re.findall("`+", content)), default=0) + 1)


def as_code(content: str) -> str:
    ticks = _backticks(content, 1)
    return f"{ticks} {content} {ticks}" if "`" in content else f"`{content}`"


def _fenced(content: str, language: str = "text") -> str:
    content = text.clean(content).strip("\n")
    ticks = _backticks(content, 3)
    return f"{ticks}{language}\n{content}\n{ticks}"


def _with_fences_closed(reply: str) -> str:
    """A reply that was cut off inside code would turn the rest of the document into code."""
    indent = opened = ""
    for spaces, fence, info in _FENCE.findall(reply):
        if not opened:
            indent, opened = spaces, fence
        elif fence.startswith(opened) and not info.strip():
            opened = ""
    return f"{reply}\n{indent}{opened}" if opened else reply
