"""What was asked and said in one session's turns, from the index alone."""

import re
from collections.abc import Iterable

from ccr import turns
from ccr.catalog.catalog import Catalog
from ccr.model import Passage, Session
from ccr.sources import titles
from ccr.sources.work import Work

_WORDS_IN_A_REQUEST = 4
_A_PARAGRAPH = 60


class Story:
    def __init__(self, catalog: Catalog, session: Session, work: Work) -> None:
        self._nodes = work.nodes
        self._passages, self._outline = catalog.texts(session)

    def place(self, node: int) -> tuple[int | None, int | None]:
        """The turn's number, and its branch's unless that is the active one."""
        return turns.place_of(self._outline, Passage("user", "", node))

    def prompt(self, node: int) -> str:
        return self._text_at(self._nodes[node].prompt)

    def request(self, node: int) -> str | None:
        """For a prompt such as "yes, do it": the one before it that says what."""
        earlier = node
        while earlier > 0 and not titles.says_something(self.prompt(earlier)[: titles.LIMIT], _WORDS_IN_A_REQUEST):
            earlier = self._nodes[earlier].parent
        return self.prompt(earlier) if 0 < earlier != node else None

    def all_of(self, node: int) -> list[str]:
        """Whatever the other methods may return for that turn."""
        return [self.prompt(node), self.request(node) or "", self.last_reply(node), *self._replies(node)]

    def _replies(self, node: int) -> list[str]:
        return [one.text for one in self._passages if one.node == node and one.role == "assistant"]

    def last_reply(self, node: int) -> str:
        return self._text_at(self._nodes[node].last_reply)

    def said_about(self, node: int, code: Iterable[str]) -> str:
        """The paragraph of that turn's replies that names most of the code's identifiers; or else its last reply."""
        wanted = _identifiers("\n".join(code))
        replies = self._replies(node)
        paragraphs = [
            part for reply in replies for part in _paragraphs(reply) if not wanted.isdisjoint(_identifiers(part))
        ]

        def merit(paragraph: str) -> tuple[bool, int]:
            # "Now I'll update `save`:" leads up to an edit, and explains nothing.
            return len(paragraph) >= _A_PARAGRAPH and not paragraph.endswith(":"), len(wanted & _identifiers(paragraph))

        best = max(reversed(paragraphs), key=merit, default="")
        return best if merit(best)[0] else self.last_reply(node) or best

    def _text_at(self, position: int) -> str:
        return self._passages[position].text if 0 <= position < len(self._passages) else ""


def _paragraphs(reply: str) -> list[str]:
    return [part.strip() for part in re.sub(r"(?s)```.*?(?:```|\Z)", "", reply).split("\n\n")]


def _identifiers(text: str) -> set[str]:
    """Words that prose would not have by chance."""
    return {word for word in re.findall(r"\w{4,}", text) if "_" in word or not word[1:].islower()}
