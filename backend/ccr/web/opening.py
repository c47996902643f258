"""Deciding how a session is resumed. Whatever the picker would ask about, the page asks too."""

import os
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ccr import launch, paths
from ccr.catalog.catalog import Catalog
from ccr.errors import MisuseError
from ccr.model import Session
from ccr.render import units
from ccr.render.messages import t
from ccr.sources.base import Launch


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


def plan(catalog: Catalog, session: Session, answers: Answers) -> launch.Plan:
    source = catalog.source(session)
    how = Launch(fork=answers.fork)
    # What cannot be resumed at all is refused before any question.
    source.resume_command(session, how)
    folder = _folder(catalog, session, answers.folder)
    if not is_fork(session, answers) and not answers.anyway and session.id in source.running():
        choices = [{"label": t(f"web.choose_{name}"), "answer": {name: True}} for name in ("fork", "anyway")]
        raise UndecidedError(t("web.running_title"), t("web.running_text"), choices)
    return launch.Plan(folder, source.resume_command(replace(session, cwd=folder), how))


def is_fork(session: Session, answers: Answers) -> bool:
    return answers.fork or session.origin == "desktop"


def _folder(catalog: Catalog, session: Session, chosen: str) -> str:
    if os.path.isabs(session.cwd) and os.path.isdir(session.cwd):
        offered = {session.cwd: ""}
        chosen = chosen or session.cwd
    else:
        offered = _other_folders(catalog, session)
    if not chosen:
        choices = [
            {"label": units.folder(folder), "hint": t(reason), "answer": {"folder": folder}}
            for folder, reason in offered.items()
        ]
        text = t("web.gone_text", folder=units.folder(session.cwd)) if session.cwd else t("web.no_folder_text")
        raise UndecidedError(t("web.gone_title"), text, choices)
    if chosen not in offered:
        raise MisuseError("web.folder_not_offered")
    return chosen


def _other_folders(catalog: Catalog, session: Session) -> dict[str, str]:
    """Each with the key of the reason for offering it."""
    offered = {
        os.path.abspath(folder): "resume.choice_repository"
        if folder == session.repository
        else "resume.choice_namesake"
        for folder in launch.other_folders(session, catalog.sessions)
    }
    with suppress(FileNotFoundError):
        # A service starts in the root or the home folder, neither of which is anybody's "here".
        if os.getcwd() not in ("/", paths.home()):
            offered.setdefault(os.getcwd(), "web.choice_here")
    offered.setdefault(paths.home(), "web.choice_home")
    return offered
