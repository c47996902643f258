"""Questions asked while the picker is open. Each is a second fzf, for line editing and a way out with Esc."""

import os
import subprocess
import termios
from collections.abc import Iterator
from contextlib import contextmanager

from ccr import tools
from ccr.picker import fzf
from ccr.render.messages import t
from ccr.terminal.questions import is_yes


@contextmanager
def without_suspending() -> Iterator[None]:
    """A pager stops itself on Ctrl-Z even if the signal is ignored, and nothing could then wake it."""
    with open("/dev/tty", "rb", buffering=0) as terminal:
        before = termios.tcgetattr(terminal)
        during = termios.tcgetattr(terminal)
        during[6][termios.VSUSP] = bytes([os.fpathconf(terminal.fileno(), "PC_VDISABLE")])
        termios.tcsetattr(terminal, termios.TCSANOW, during)
        try:
            yield
        finally:
            termios.tcsetattr(terminal, termios.TCSANOW, before)


class Dialogs:
    """All text must be clean already."""

    def __init__(self, fzf_program: fzf.Fzf) -> None:
        self._fzf = fzf_program

    def _run(self, items: list[str], *options: str) -> list[str] | None:
        result = subprocess.run(
            [self._fzf.path, *options],
            input="".join(f"{item}\n" for item in items),
            stdout=subprocess.PIPE,
            env=tools.without_fzf_settings(),
            encoding="utf-8",
            errors="replace",
        )
        # fzf gives 1 for Enter with no match, which is how a line of text is entered.
        return result.stdout.split("\n") if result.returncode in (0, 1) else None

    def _ask(self, header: list[str], prompt: str, items: list[str], *options: str) -> list[str] | None:
        """The query, then the chosen item if there is one."""
        looks = ("--info=hidden", "--no-hscroll", f"--prompt={prompt} ", "--header=" + "\n".join([*header, " "]))
        behaviour = ("--sync", "--print-query", "--bind=ctrl-z:ignore,ctrl-j:accept,change:first")
        return self._run(items, *fzf.appearance(self._fzf), *looks, *behaviour, *options)

    def edit(self, header: list[str], prompt: str, text: str = "") -> str | None:
        answer = self._ask(header, prompt, [], "--disabled", f"--query={text}")
        return answer[0] if answer else None

    def confirm(self, header: list[str], question: str) -> bool:
        return is_yes(self.edit(header, f"{question} [y/N]"))

    def choose(self, header: list[str], items: list[str]) -> int | None:
        numbered = [f"{number}\t{item}" for number, item in enumerate(items)]
        matching = ("--ansi", "--delimiter=\t", "--with-nth=2..", "--tiebreak=index", "--exact")
        answer = self._ask([*header, t("picker.dialog_keys")], "❯", numbered, *matching)
        if not answer:
            return None
        query, chosen = answer[:2]
        # A quick Enter can come before fzf has filtered.
        matches = self._run(numbered, *matching, f"--filter={query}") or [""]
        numbers = [line.partition("\t")[0] for line in matches if line]
        number = chosen.partition("\t")[0]
        return int(number if number in numbers else numbers[0]) if numbers else None
