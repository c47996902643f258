"""Several sessions at once, each in a window of its own."""

import shutil
from functools import partial

from ccr.catalog.catalog import Catalog
from ccr.catalog.resuming import Intent
from ccr.errors import CcrError
from ccr.model import Session
from ccr.render import text
from ccr.render.messages import t
from ccr.render.rows import brief
from ccr.terminal import handoff, output, questions, resume
from ccr.terminal.caller import Caller
from ccr.windows import terminals, tmux
from ccr.windows.terminals import Terminal
from ccr.windows.window import Window


def choose(sessions: list[Session]) -> list[Session]:
    """Those that the user wants: all, none, or some by number."""
    numbered = {str(number): session for number, session in enumerate(sessions, 1)}
    for number, session in numbered.items():
        output.say(f"{number:>3}  {brief(session)}")
    if not questions.can_ask():
        raise CcrError("windows.needs_yes")
    while (answer := questions.ask(t("windows.which", count=len(sessions)))) not in (None, "n", "N", "no", "否"):
        numbers = (answer or "").replace(",", " ").split()
        if not numbers or questions.is_yes(answer):
            return sessions
        if numbered.keys() >= set(numbers):
            return [numbered[number] for number in dict.fromkeys(numbers)]
    return []


def reopen(catalog: Catalog, sessions: list[Session], intent: Intent, caller: Caller, terminal_id: str = "") -> None:
    """Every question comes before the first window. One session that fails does not stop the others."""
    failed = []

    def report(session: Session, message: str) -> None:
        output.say(f"{text.cut(text.one_line(session.title), 50)}: {message}")

    def fail(session: Session, error: CcrError) -> None:
        failed.append(session)
        report(session, output.explain(error))

    plans = []
    for listed in sessions:
        # It may have ended since it was listed, or been moved by the answer about another.
        session = next(iter(catalog.with_id(listed.id, [catalog.store_of(listed)])), listed)
        try:
            if session.live and intent.action == "resume" and not intent.launch.fork:
                pane = resume.pane_of(catalog, session)
                report(session, t("windows.running_in", pane=text.clean(pane.name)) if pane else t("windows.running"))
            elif plan := resume.settle(catalog, session, intent, before_asking=partial(output.say, brief(session))):
                plans.append((session, plan))
            elif (plans or listed is not sessions[-1]) and not questions.confirm(t("windows.open_others")):
                return
        except CcrError as error:
            fail(session, error)
    terminal = _terminal(terminal_id) if plans else None
    windows = []
    for session, plan in plans:
        assert terminal
        try:
            windows.append((session, Window(terminal, resume.prepare(catalog, session, plan), session.title)))
        except CcrError as error:
            fail(session, error)
    catalog.close()
    for session, window in windows:
        try:
            window.outcome.result()
            report(session, t("windows.opened", terminal=text.clean(window.terminal.label)))
        except CcrError as error:
            fail(session, error)
    if terminal and (beside := terminal.beside) and terminal.is_detached and windows:
        if questions.can_ask() and not tmux.is_inside(beside) and not failed:
            handoff.hand_over(tmux.attach(beside.socket, beside.session_id), caller)
        else:
            output.say(t("windows.attach", command=text.clean(tmux.attach_line(beside))))
    if failed:
        raise CcrError("windows.some_failed", count=len(failed))


def _terminal(terminal_id: str) -> Terminal:
    found = [terminal.id for terminal in terminals.available()]
    if (terminal_id == "tmux" or not (terminal_id or found)) and "tmux" not in found and shutil.which("tmux"):
        tmux.start_server()
    elif terminal_id and terminal_id not in found:
        raise CcrError("windows.unknown_terminal", name=terminal_id, found=", ".join(found) or "-")
    return terminals.named(terminal_id)
