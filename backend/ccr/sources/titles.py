"""A title for a session that has no name, from what the user asked."""

import re
from collections.abc import Iterable
from itertools import islice

LIMIT = 500
_OPENING_LENGTH = 60  # about as much as a row shows
_PLAN_OPENING = "Implement the following plan:"
USUAL_BRANCHES = ("main", "master", "trunk", "develop")
_TAG = re.compile(r"\s*<([A-Za-z][\w:.-]*)(?:\s[^<>]*)?>")
_BARE_COMMAND = re.compile(r"/[\w:.-]+")
_ATTACHMENT = re.compile(r"\[Image[^\]]{0,12}\]")
_WORD = r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|\w+"  # slow to compile, and reading a session does not need it
_SMALL_TALK = """
    hi hello hey hiya yo hola good morning afternoon evening there again claude codex test ping warmup
    yes yeah yep yup y no nope n ok okay sure please thanks thank you great cool nice perfect sounds lgtm
    continue proceed resume go carry keep going on ahead do it this that and so now let lets s are
    你好 您好 哈囉 嗨 好 好的 是 是的 繼續 继续 謝謝 谢谢 測試 测试
"""
_EMPTY_WORDS = frozenset(_SMALL_TALK.split())
_WORDS_IN_A_LATER_PROMPT = 4


def abridged(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def without_cut_word(title: str) -> str:
    """For masking: a title that was abridged may end in half a secret, which no rule would recognise."""
    return re.sub(r"(?<![!-~])[!-~]{4,}…$", "…", title)


def from_prompt(prompt: str) -> str:
    text = _after_tag_blocks(prompt).lstrip()
    if text.startswith(_PLAN_OPENING):
        plan = text.removeprefix(_PLAN_OPENING)
        heading = re.search(r"^#{1,6}[ \t]+(?:Plan:[ \t]*)?(\S.*)", plan, re.MULTILINE)
        text = heading[1] if heading else plan.strip() or text
    return abridged(" ".join(text[: LIMIT * 4].split()), LIMIT)


def _after_tag_blocks(text: str) -> str:
    start = 0
    while (tag := _TAG.match(text, start)) and (end := text.find(f"</{tag[1]}>", tag.end())) >= 0:
        end += len(tag[1]) + 3
        if not says_something(text[end : end + LIMIT].strip()):
            break
        start = end
    return text[start:]


def says_something(title: str, least: int = 1) -> bool:
    """In that many words, small talk aside."""
    words = () if _BARE_COMMAND.fullmatch(title) else re.finditer(_WORD, _ATTACHMENT.sub("", title).lower())
    return any(islice((word for word in words if word[0] not in _EMPTY_WORDS), least - 1, None))


def opening_of(title: str) -> str:
    """Titles with the same opening look alike in a list."""
    return title[:_OPENING_LENGTH].casefold()


def from_prompts(prompts: Iterable[str], branch: str | None) -> tuple[str, str]:
    """The title, and one to use in its place should many sessions turn out to open the same way."""
    titles = map(from_prompt, prompts)
    first = title = next(titles, "")
    if not says_something(first):
        title = _next_telling(titles, first, branch, least=2)
        if _BARE_COMMAND.fullmatch(first) and first not in title:
            title = abridged(f"{first}: {title}", LIMIT)
    return title, _next_telling(titles, title, branch, _WORDS_IN_A_LATER_PROMPT)


def _next_telling(titles: Iterable[str], title: str, branch: str | None, least: int) -> str:
    opening = opening_of(title)
    if later := next((one for one in titles if says_something(one, least) and opening_of(one) != opening), None):
        return later
    is_telling = title and branch and branch not in USUAL_BRANCHES and not title.startswith(branch)
    return abridged(f"{branch}: {title}", LIMIT) if is_telling else title
