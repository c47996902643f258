"""From a chosen session to a plan, or to the question that must be answered first."""

import os
from contextlib import suppress
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ccr import config
from ccr.catalog import handing_over
from ccr.catalog.catalog import Catalog
from ccr.launch import Plan
from ccr.model import Session
from ccr.sources.agent import Launch
from ccr.sources.store import Receiving, Store

Action = Literal["resume", "new", "cd", "hand_over"]
Reason = Literal["repository", "namesake", "here"]


class Intent(Struct):
    """What the user wants done with a session, and what they have answered so far."""

    action: Action = "resume"
    launch: Launch = Launch()
    only_print: bool = False
    copy: bool = False
    agent_arguments: list[str] = []
    folder: str | None = None
    """In place of the session's own."""
    even_if_running: bool = False
    even_if_remembered: bool = False
    receiver: str = ""
    """For `hand_over`: what `--with` names."""


class WhichFolder(NamedTuple):
    """The session's own is gone."""

    choices: dict[str, Reason]


class IsRunning:
    """Fork it, or resume it all the same?"""


class WouldRemember(NamedTuple):
    """The agent would skip permissions from now on, and not just this once."""

    agent: str


class Handover(NamedTuple):
    """Nothing is left to ask, but the new session has yet to be written."""

    store: Receiving
    folder: str
    intent: Intent

    def plan(self, id: str) -> Plan:
        command = self.store.agent.resume_command(id, self.intent.launch) + self.intent.agent_arguments
        return _under(self.store, self.folder, command)


def check(catalog: Catalog, session: Session, intent: Intent) -> None:
    """Raises CcrError for what this session or its agent cannot do, whatever the answers."""
    _command(catalog, session, intent)
    if intent.action in ("resume", "hand_over"):
        catalog.locate(session)


def plan(
    catalog: Catalog, session: Session, intent: Intent
) -> Plan | WhichFolder | IsRunning | WouldRemember | Handover:
    check(catalog, session, intent)
    store = catalog.store_of(session)
    usable = (one for one in session.folders or [session.cwd] if os.path.isabs(one) and os.path.isdir(one))
    if not (folder := intent.folder or next(usable, None)):
        return WhichFolder(other_folders(catalog, session))
    is_plain_resume = intent.action == "resume" and not (intent.launch.fork or intent.only_print)
    if is_plain_resume and not intent.even_if_running and session.id in store.running_in_any_account():
        return IsRunning()
    if intent.action == "cd":
        return Plan(folder, [])
    receiver = handing_over.receiver(intent.receiver) if intent.action == "hand_over" else None
    agent = (receiver or store).agent
    if intent.launch.skip_permissions and agent.remembers_skipped_permissions and not intent.even_if_remembered:
        return WouldRemember(agent.label)
    if receiver:
        return Handover(receiver, folder, intent)
    if intent.action == "resume" and session.origin == "archived":
        from ccr.catalog.packing import bring_back

        session = bring_back(catalog, session)
    return _under(store, folder, _command(catalog, replace(session, cwd=folder), intent))


def _under(store: Store, folder: str, command: list[str]) -> Plan:
    has_choice = store.account.variable or config.load().folders_of(store.agent.name)
    return Plan(folder, command, store.account.settings() if has_choice else {})


def other_folders(catalog: Catalog, session: Session) -> dict[str, Reason]:
    """Where a session whose folder is gone may belong."""
    name = os.path.basename(session.cwd)
    choices: dict[str, Reason] = {session.repository: "repository"} if session.repository else {}
    for other in catalog.ready().sessions:
        if name and os.path.basename(other.cwd) == name:
            choices.setdefault(other.cwd, "namesake")
    with suppress(FileNotFoundError):
        choices.setdefault(os.getcwd(), "here")
    return {folder: reason for folder, reason in choices.items() if os.path.isabs(folder) and os.path.isdir(folder)}


def _command(catalog: Catalog, session: Session, intent: Intent) -> list[str]:
    store = catalog.store_of(session)
    if intent.action == "cd":
        return []
    if intent.action == "hand_over":
        return handing_over.receiver(intent.receiver).agent.resume_command("ID", intent.launch)
    if intent.action == "new":
        return store.agent.new_command(intent.launch) + intent.agent_arguments
    return store.resume_command(session, intent.launch) + intent.agent_arguments
