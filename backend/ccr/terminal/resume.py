"""From a chosen session to a running agent, asking whatever has to be asked on the way."""

import os
import sys
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ccr import launch
from ccr.catalog.catalog import Catalog
from ccr.errors import CcrError
from ccr.launch import Plan
from ccr.model import Session
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.sources.base import Launch, Source
from ccr.terminal import handoff, output, questions
from ccr.terminal.caller import Caller


class Intent(Struct):
    """What the user wants done with a session."""

    action: Literal["resume", "new", "cd"] = "resume"
    launch: Launch = Launch()
    only_print: bool = False
    copy: bool = False
    folder: str | None = None
    """In place of the session's own."""
    agent_arguments: list[str] = []


def agent_command(source: Source, session: Session, intent: Intent) -> list[str]:
    """Raises CcrError for what this session or its agent cannot do."""
    if intent.action == "cd":
        return []
    if intent.action == "new":
        return source.new_command(intent.launch) + intent.agent_arguments
    return source.resume_command(session, intent.launch) + intent.agent_arguments


def open_session(catalog: Catalog, session: Session, intent: Intent, caller: Caller) -> None:
    """Returns without doing anything if the user cancels."""
    source = catalog.source(session)
    agent_command(source, session, intent)
    folder = _folder(catalog, session, intent)
    if folder is None:
        return
    is_plain_resume = intent.action == "resume" and not intent.launch.fork
    if is_plain_resume and not intent.only_print and session.id in source.running():
        wants_fork = _offer_fork(session)
        if wants_fork is None:
            return
        intent = replace(intent, launch=replace(intent.launch, fork=wants_fork))
    is_sticky = intent.action != "cd" and intent.launch.skip_permissions and source.remembers_skipped_permissions
    if is_sticky and not _accepts_sticky_permissions(source, intent):
        return

    plan = Plan(folder, agent_command(source, replace(session, cwd=folder), intent))
    if intent.only_print:
        _print(plan, intent, caller)
        return
    if plan.command:
        _print_processes(catalog, folder)
    catalog.close()
    handoff.hand_over(plan, caller)


def _folder(catalog: Catalog, session: Session, intent: Intent) -> str | None:
    if intent.folder:
        return intent.folder
    if os.path.isabs(session.cwd) and os.path.isdir(session.cwd):
        return session.cwd
    gone = units.folder(session.cwd)
    if not questions.can_ask():
        raise CcrError("resume.gone_no_terminal", folder=gone)

    others = launch.other_folders(session, catalog.sessions)
    choices = {folder: "repository" if folder == session.repository else "namesake" for folder in others}
    with suppress(FileNotFoundError):
        choices.setdefault(os.getcwd(), "here")
    output.say(t("resume.gone", folder=gone))
    for number, (folder, kind) in enumerate(choices.items(), 1):
        output.say(f"  {number}  {units.folder(folder)}  ({t(f'resume.choice_{kind}')})")
    numbered = {str(number): folder for number, folder in enumerate(choices, 1)}
    while answer := questions.ask(t("resume.which_folder")):
        folder = numbered.get(answer) or os.path.abspath(os.path.expanduser(answer))
        if os.path.isdir(folder):
            return folder
        output.say(t("resume.not_a_folder", folder=text.one_line(answer)))
    return None


def _offer_fork(session: Session) -> bool | None:
    """True to fork, False to resume all the same, None to cancel."""
    title = text.cut(text.one_line(session.title), 60)
    if not questions.can_ask():
        raise CcrError("resume.running_no_terminal", title=title)
    output.say(t("resume.running", title=title))
    answer = questions.ask(t("resume.fork_instead"))
    if answer is None:
        return None
    return True if answer.lower() in ("", "f") or questions.is_yes(answer) else False if answer.lower() == "r" else None


def _accepts_sticky_permissions(source: Source, intent: Intent) -> bool:
    if not (questions.can_ask() or intent.only_print):
        raise CcrError("resume.sticky_no_terminal", agent=source.label)
    output.say(t("resume.sticky", agent=source.label))
    return not questions.can_ask() or questions.confirm(t("resume.skip_anyway"))


def _print(plan: Plan, intent: Intent, caller: Caller) -> None:
    line = launch.command_line(plan, caller.shell or os.path.basename(os.environ.get("SHELL", "")))
    output.print_lines([line])
    sys.stdout.flush()
    if intent.copy:
        from ccr.terminal import clipboard

        output.say(t("resume.copied" if clipboard.copy(line) else "resume.not_copied"))


def _print_processes(catalog: Catalog, folder: str) -> None:
    from ccr.processes.scan import ProcessSampler

    if processes := ProcessSampler({session.cwd for session in catalog.sessions}, only=folder).finish():
        from ccr.render.processes import lines

        for line in lines(processes, output.columns(), style.Palette.for_stream(sys.stderr)):
            output.say(line)
