"""Deciding how a session is resumed. Whatever the picker would ask about, the page asks too."""

import os
from typing import Any

from msgspec import Struct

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
    fork = is_fork(session, answers)
    command = source.resume_command(session, Launch(fork=fork))
    folder = _folder(catalog, session, answers.folder)
    if not fork and not answers.anyway and session.id in source.running():
        choices = [{"label": t(f"web.choose_{name}"), "answer": {name: True}} for name in ("fork", "anyway")]
        raise UndecidedError(t("web.running_title"), t("web.running_text"), choices)
    return launch.Plan(folder, command)


def is_fork(session: Session, answers: Answers) -> bool:
    return answers.fork or session.origin == "desktop"


def _folder(catalog: Catalog, session: Session, chosen: str) -> str:
    if os.path.isdir(session.cwd) and chosen in ("", session.cwd):
        return os.path.abspath(session.cwd)
    offered = dict.fromkeys((*launch.other_folders(session, catalog.sessions), *_here(), paths.home()))
    if not chosen:
        choices = [{"label": units.folder(folder), "answer": {"folder": folder}} for folder in offered]
        raise UndecidedError(t("web.gone_title"), t("web.gone_text", folder=units.folder(session.cwd)), choices)
    if os.path.isdir(session.cwd) or chosen not in offered:
        raise MisuseError("web.folder_not_offered")
    return os.path.abspath(chosen)


def _here() -> list[str]:
    """Where the dashboard was started, unless that is gone too, or is the root, as it is for a service."""
    try:
        return [folder for folder in [os.getcwd()] if folder != "/"]
    except FileNotFoundError:
        return []
