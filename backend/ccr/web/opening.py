"""The questions that come up on the way to resuming a session, and the news of it, as the page has them."""

from typing import Any

from msgspec import Struct

from ccr import paths
from ccr.catalog import resuming
from ccr.catalog.catalog import Catalog
from ccr.errors import MisuseError
from ccr.launch import Plan
from ccr.model import Session
from ccr.render import units
from ccr.render.messages import t
from ccr.sources.agent import Launch
from ccr.windows import tmux
from ccr.windows.terminals import Terminal


class Answers(Struct):
    fork: bool = False
    anyway: bool = False
    """Resume even though the session is running."""
    folder: str = ""
    """One of the folders that were offered in place of one that is gone."""
    terminal: str = ""


class UndecidedError(Exception):
    """Each choice has a label, and the answers that the request needs in order to go ahead."""

    def __init__(self, title: str, text: str, choices: list[dict[str, Any]]) -> None:
        self.question = {"title": title, "text": text, "choices": choices}


def plan(catalog: Catalog, session: Session, answers: Answers) -> Plan:
    intent = resuming.Intent(launch=Launch(fork=is_fork(session, answers)), even_if_running=answers.anyway)
    planned = resuming.plan(catalog, session, intent)
    if isinstance(planned, resuming.WhichFolder):
        intent.folder = _chosen_folder(session, planned, answers.folder)
        planned = resuming.plan(catalog, session, intent)
    if not isinstance(planned, Plan):
        choices = [{"label": t(f"web.choose_{name}"), "answer": {name: True}} for name in ("fork", "anyway")]
        raise UndecidedError(t("web.running_title"), t("web.running_text"), choices)
    if answers.folder not in ("", planned.folder):
        raise MisuseError("web.folder_not_offered")
    return planned


def is_fork(session: Session, answers: Answers) -> bool:
    return answers.fork or session.origin == "desktop"


def label(terminal: Terminal) -> str:
    return t("windows.detached", terminal=terminal.label) if terminal.is_detached else terminal.label


def news(terminal: Terminal, plan: Plan, is_fork: bool) -> dict[str, str]:
    """What to say now; what to say once the agent has started; and how to get to a window that nobody sees."""
    pane = terminal.beside
    hint = t("windows.attach", command=tmux.attach_line(pane)) if pane and terminal.is_detached else ""
    started = t("web.forked" if is_fork else "web.resumed", terminal=terminal.label, folder=units.folder(plan.folder))
    return {"message": t("web.opening", terminal=terminal.label), "started": started, "hint": hint}


def _chosen_folder(session: Session, question: resuming.WhichFolder, chosen: str) -> str:
    hints = {
        folder: "web.choice_here" if reason == "here" else f"resume.choice_{reason}"
        for folder, reason in question.choices.items()
        # A service starts in the root or the home folder, neither of which is anybody's "here".
        if reason != "here" or folder not in ("/", paths.home())
    }
    hints.setdefault(paths.home(), "web.choice_home")
    if chosen in hints:
        return chosen
    if chosen:
        raise MisuseError("web.folder_not_offered")
    choices = [{"label": units.folder(one), "hint": t(hints[one]), "answer": {"folder": one}} for one in hints]
    text = t("web.gone_text", folder=units.folder(session.cwd)) if session.cwd else t("web.no_folder_text")
    raise UndecidedError(t("web.gone_title"), text, choices)
