"""Dialogs: questions and menus borrow the prompt, the header and the query of the picker's own fzf.

fzf takes one key at a time and waits for each answer. So a key that follows the one that opens a dialog belongs to that
dialog, however soon it comes, and the list stays as it is, with its cursor and its marks. All text must be clean.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from ccr.picker import fzf
from ccr.picker.channel import Request
from ccr.render.messages import t
from ccr.terminal.questions import is_yes

_NAMED_IN_QUESTION = 12

type Outcome = Question | Pager | str | None
"""What a key or an answer leads to: a dialog, actions for fzf, or nothing more."""


def first_few(lines: list[str]) -> list[str]:
    more = len(lines) - _NAMED_IN_QUESTION
    return [*lines[:_NAMED_IN_QUESTION], t("sessions.more", count=more)] if more > 0 else lines


class Question:
    """Asks for a line of text."""

    def __init__(self, heading: list[str], prompt: str, then: Callable[[str], Outcome], text: str = "") -> None:
        self.heading = heading
        self.prompt = prompt
        self.text = text
        self._then = then

    def header(self, height: int) -> list[str]:
        return self.heading[-height:]

    def edit(self, text: str) -> None:
        self.text = text

    def move(self, step: int) -> None:
        """Only a menu has a cursor."""

    def answer(self) -> Outcome:
        return self._then(self.text)


class Confirmation(Question):
    def __init__(self, heading: list[str], question: str, on_yes: Callable[[], Outcome]) -> None:
        super().__init__(heading, f"{question} [y/n]", lambda text: on_yes() if is_yes(text) else None)

    def answer(self) -> Outcome:
        # If a stray Enter meant no, the `y` and Enter after it would reach the list, and resume a session.
        return super().answer() if self.text.strip() else self


class Menu(Question):
    """Asks for one of its items. Typing narrows them."""

    def __init__(self, heading: list[str], labels: list[str], then: Callable[[int], Outcome]) -> None:
        super().__init__(heading, t("picker.menu_prompt"), lambda text: then(self._shown[self._cursor]))
        self._labels = labels
        self._shown = list(range(len(labels)))
        self._cursor = 0

    def header(self, height: int) -> list[str]:
        keys = t("picker.menu_keys", place=min(self._cursor + 1, len(self._shown)), count=len(self._shown))
        room = max(min(height - len(self.heading) - 1, len(self._labels)), 1)
        lines = [f"{'❯' if n == self._cursor else ' '} {self._labels[item]}" for n, item in enumerate(self._shown)]
        window = lines[max(self._cursor + 1 - room, 0) :][:room]
        # Blank lines keep the prompt in its place.
        return [*self.heading, *window, *[" "] * (room - len(window)), keys][-height:]

    def edit(self, text: str) -> None:
        if text != self.text:
            words = text.casefold().split()
            self._shown = [
                item for item, label in enumerate(self._labels) if all(word in _plain(label) for word in words)
            ]
            self.text, self._cursor = text, 0

    def move(self, step: int) -> None:
        self._cursor = (self._cursor + step) % max(len(self._shown), 1)

    def answer(self) -> Outcome:
        return super().answer() if self._shown else self


def _plain(label: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", label).casefold()


class Pager(NamedTuple):
    """fzf gives up the terminal until `show` returns."""

    show: Callable[[], None]


class _Closing(NamedTuple):
    """The list's query is being put back. fzf reports that as a change, which must not be taken for typing."""

    outcome: Pager | str | None


class Dialogs:
    """Which dialog is open. Each method returns the actions that take fzf to the next state."""

    def __init__(self, attempt: Callable[[Callable[[], Outcome]], Outcome]) -> None:
        self.state: Question | Pager | _Closing | None = None
        self.opener: Request | None = None
        """While a dialog has the query: the key that opened it, which tells how the list was."""
        self._attempt = attempt

    def follow(self, outcome: Outcome, request: Request) -> list[str]:
        opener = self.opener
        if isinstance(outcome, Question):
            self.state, self.opener = outcome, opener or request
            return [fzf.OPEN_DIALOG, fzf.set_query(outcome.text)]
        if opener and request.query != opener.query and isinstance(self.state, Question):
            self.state = _Closing(outcome)
            return [fzf.set_query(opener.query)]
        self.state, self.opener = outcome if isinstance(outcome, Pager) else None, None
        closing = fzf.CLOSE_DIALOG if opener else ""
        return [closing, fzf.PAGER if isinstance(outcome, Pager) else outcome or ""]

    def handle(self, request: Request) -> list[str]:
        """A key, a change or a resize, while a dialog has the query."""
        state = self.state
        if isinstance(state, _Closing):
            return self.follow(state.outcome, request)
        assert isinstance(state, Question)
        state.edit(request.query)
        match request.argument:
            case "enter" | "ctrl-j":
                outcome = self._attempt(state.answer)
                return [] if outcome is state else self.follow(outcome, request)
            case "esc":
                return self.follow(None, request)
            case key if key in fzf.MOVES:
                state.move(1 if fzf.MOVES[key] == "down" else -1)
        return [fzf.LINE_EDITING.get(request.argument, "")]

    def page(self) -> None:
        state, self.state = self.state, None
        if isinstance(state, Pager):
            self._attempt(state.show)
