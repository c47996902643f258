"""From a chosen session to a running agent, asking whatever has to be asked on the way."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ccr import launch, paths
from ccr.catalog import handing_over, resuming
from ccr.catalog.catalog import Catalog
from ccr.catalog.resuming import Handover, Intent, IsRunning, WhichFolder
from ccr.errors import CcrError
from ccr.launch import Plan
from ccr.model import Session
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.terminal import handoff, output, questions
from ccr.terminal.caller import Caller

if TYPE_CHECKING:
    from ccr.windows.tmux import Pane


def open_session(catalog: Catalog, session: Session, intent: Intent, caller: Caller) -> None:
    """Returns without doing anything if the user cancels."""
    if not (settled := settle(catalog, session, intent)):
        return
    plan = prepare(catalog, session, settled)
    if intent.only_print:
        _print(plan, intent, caller)
        return
    if plan.command and plan.command[0] != "tmux":
        _print_processes(catalog, plan.folder)
    catalog.close()
    handoff.hand_over(plan, caller)


def settle(
    catalog: Catalog, session: Session, intent: Intent, before_asking: Callable[[], None] = lambda: None
) -> Plan | Handover | None:
    """None if the user cancels, or nothing is left to do."""
    while not isinstance(plan := resuming.plan(catalog, session, intent), Plan | Handover):
        if questions.can_ask():
            before_asking()
        answered: Intent | Plan | None
        if isinstance(plan, WhichFolder):
            answered = _ask_for_folder(catalog, session, plan, intent)
        elif isinstance(plan, IsRunning):
            answered = _offer_pane_or_fork(session, intent, pane_of(catalog, session))
        else:
            answered = _warn_of_remembering(plan.agent, intent)
        if not isinstance(answered, Intent):
            return answered
        intent = answered
    if not intent.folder and session.folders and plan.folder != session.folders[0]:
        output.say(t("resume.later_folder", gone=units.folder(session.folders[0]), folder=units.folder(plan.folder)))
    if session.origin == "archived" and intent.action == "resume":
        output.say(t("keep.brought_back"))
    return plan


def prepare(catalog: Catalog, session: Session, settled: Plan | Handover) -> Plan:
    """Writes the new session, if there is to be one."""
    if isinstance(settled, Plan):
        return settled

    from ccr.render.handover import report

    id, told = handing_over.write(catalog, session, settled.store, settled.folder)
    for line in report(told, settled.store.agent.label, id):
        output.say(line)
    return settled.plan(id)


def pane_of(catalog: Catalog, session: Session) -> Pane | None:
    from ccr.processes.agents import pid_of
    from ccr.windows import tmux

    pid = pid_of(catalog.store_of(session), session.id)
    return tmux.pane_of(pid) if pid else None


def _ask_for_folder(catalog: Catalog, session: Session, question: WhichFolder, intent: Intent) -> Intent | None:
    gone = units.folder(session.cwd)
    if not questions.can_ask():
        raise CcrError("resume.gone_no_terminal", folder=gone)
    output.say(t("resume.gone", folder=gone))
    for number, (folder, reason) in enumerate(question.choices.items(), 1):
        output.say(f"  {number}  {units.folder(folder)}  ({t(f'resume.choice_{reason}')})")
    numbered = {str(number): folder for number, folder in enumerate(question.choices, 1)}
    while answer := questions.ask(t("resume.which_folder")):
        folder = numbered.get(answer) or os.path.abspath(os.path.expanduser(answer))
        if os.path.isdir(folder):
            # A worktree that was removed has not become its repository, nor has any project become the home folder.
            is_renamed = os.path.isabs(session.cwd) and folder not in (session.repository, paths.home())
            return replace(intent, folder=folder) if not is_renamed or _offer_move(catalog, session, folder) else None
        output.say(t("resume.not_a_folder", folder=text.one_line(answer)))
    return None


def _offer_move(catalog: Catalog, session: Session, folder: str) -> bool:
    """False if the user cancels the resume too."""
    from ccr.catalog import relocating

    for store in catalog.include_every_store():
        catalog.list_too(store)
    catalog.refresh(expired=True)
    relocation = relocating.Relocation(catalog, *relocating.project_of(session.cwd, folder))
    names = {"old": units.folder(relocation.old), "new": units.folder(relocation.new)}
    question = t("carrying.ask_move", count=len(relocation.moves()), **names)
    if questions.is_yes(answer := questions.ask(f"{question} [y/N]")):
        try:
            catalog.refresh()
            for note in relocation.run(moves := relocation.moves()):
                output.say(output.explain(note))
            output.say(t("carrying.moved", count=len(moves), **names))
        except CcrError as error:
            output.say(output.explain(error))
    return answer is not None


def _offer_pane_or_fork(session: Session, intent: Intent, pane: Pane | None) -> Intent | Plan | None:
    from ccr.windows import tmux

    title = text.cut(text.one_line(session.title), 60)
    if not questions.can_ask():
        raise CcrError("resume.running_no_terminal", title=title)
    output.say(
        t("resume.running_in", title=title, pane=text.clean(pane.name)) if pane else t("resume.running", title=title)
    )
    answer = questions.ask(t("resume.go_there" if pane else "resume.fork_instead"))
    is_accepted = answer == "" or questions.is_yes(answer)
    if is_accepted and pane:
        return tmux.go_to(pane)
    if is_accepted or answer in ("f", "F"):
        return replace(intent, launch=replace(intent.launch, fork=True))
    return replace(intent, even_if_running=True) if answer in ("r", "R") else None


def _warn_of_remembering(agent: str, intent: Intent) -> Intent | None:
    if not (questions.can_ask() or intent.only_print):
        raise CcrError("resume.sticky_no_terminal", agent=agent)
    output.say(t("resume.sticky", agent=agent))
    is_accepted = not questions.can_ask() or questions.confirm(t("resume.skip_anyway"))
    return replace(intent, even_if_remembered=True) if is_accepted else None


def _print(plan: Plan, intent: Intent, caller: Caller) -> None:
    line = launch.command_line(plan, caller.shell or os.path.basename(os.environ.get("SHELL", "")))
    output.print_lines([line])
    sys.stdout.flush()
    if intent.copy:
        from ccr.terminal import clipboard

        output.say(t("resume.copied" if clipboard.copy(line) else "resume.not_copied"))


def _print_processes(catalog: Catalog, folder: str) -> None:
    from ccr.processes.scan import ProcessSampler

    if processes := ProcessSampler(catalog.folders(), only=folder).finish():
        from ccr.render.processes import lines

        for line in lines(processes, output.columns(), style.Palette.for_stream(sys.stderr)):
            output.say(line)
