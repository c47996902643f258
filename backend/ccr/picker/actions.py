"""What each key does. A handler changes the picker's state and returns what follows from it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ccr.catalog import handing_over, resuming
from ccr.errors import CcrError
from ccr.picker import fzf
from ccr.picker.decision import Decision
from ccr.picker.dialogs import Confirmation, Menu, Outcome, Pager
from ccr.picker.keys import keys
from ccr.picker.scheduler import Scheduler
from ccr.picker.targets import Target
from ccr.picker.view import View
from ccr.render import style
from ccr.render.messages import t
from ccr.terminal import output

if TYPE_CHECKING:
    from ccr.picker.changes import Changes

_FIGURE_SORTS = ("size", "cost", "messages", "tokens")
_NAMED_IN_MENU = 5
_OPENED_UNASKED = 8


class Actions:
    def __init__(self, view: View, scheduler: Scheduler) -> None:
        self.decision: Decision | None = None
        self._view = view
        self._state = view.state
        self._scheduler = scheduler
        self._folder = view.state.scope.folder

    @cached_property
    def _changes(self) -> Changes:
        from ccr.picker.changes import Changes

        return Changes(self._view, self._scheduler)

    def run(self, action: str, target: Target) -> Outcome:
        return self.attempt(partial(getattr(self, f"on_{action}"), target))

    def attempt(self, work: Callable[[], Outcome]) -> Outcome:
        """A failure becomes a notice, and the picker stays open."""
        try:
            return work()
        except CcrError as error:
            self._view.notice = output.explain(error), style.RED
        except OSError as error:
            self._view.notice = t("help.system_error", reason=error), style.RED
        return None

    def close(self) -> list[str]:
        return self._changes.close() if "_changes" in vars(self) else []

    def _plan(self, target: Target, action: resuming.Action = "resume", **launch: bool) -> Decision:
        session = target.one()
        intent = replace(self._state.intent, action=action, launch=replace(self._state.intent.launch, **launch))
        resuming.check(self._view.catalog, session, intent)
        return Decision([session], intent)

    def _decide(self, decision: Decision) -> str:
        self.decision = decision
        return "abort"

    def on_resume(self, target: Target) -> Outcome:
        sessions, intent = target.sessions(), self._state.intent
        if len(sessions) < 2 or intent.action == "cd" or intent.only_print:
            return self._decide(self._plan(Target(target.query, lambda: sessions), intent.action))
        for session in sessions:
            resuming.check(self._view.catalog, session, intent)
        decide = partial(self._decide, Decision(sessions, intent))
        if len(sessions) <= _OPENED_UNASKED and not self._view.marked_earlier:
            return decide()
        return Confirmation(self._view.named(sessions), t("windows.open_marked", count=len(sessions)), decide)

    def on_fork(self, target: Target) -> str:
        return self._decide(self._plan(target, fork=True))

    def on_remote(self, target: Target) -> Outcome:
        """Asks, because fingers press Ctrl-R for the shell's history."""
        decision = self._plan(target, remote=True)
        heading = [self._view.described(decision.sessions[0])]
        return Confirmation(heading, t("picker.remote_question"), lambda: self._decide(decision))

    def on_cd(self, target: Target) -> str:
        return self._decide(self._plan(target, "cd"))

    def on_new(self, target: Target) -> str:
        return self._decide(self._plan(target, "new"))

    def on_hand_over(self, target: Target) -> Outcome:
        session, receivers = target.one(), handing_over.receivers()
        names = sorted(receivers, key=lambda name: receivers[name].agent.name == session.agent)

        def choose(number: int) -> str:
            launch = replace(self._state.intent.launch, fork=False)
            intent = replace(self._state.intent, action="hand_over", receiver=names[number], launch=launch)
            resuming.check(self._view.catalog, session, intent)
            return self._decide(Decision([session], intent))

        labels = [f"{t('handover.continue_in', agent=receivers[name].agent.label)}  (--with {name})" for name in names]
        return Menu([self._view.described(session)], labels, choose)

    def on_print(self, target: Target) -> str:
        decision = self._plan(target)
        decision.intent.only_print = decision.intent.copy = True
        return self._decide(decision)

    def on_copy_id(self, target: Target) -> None:
        from ccr.terminal import clipboard

        session_id = target.one().id
        key = "picker.copied" if clipboard.copy(session_id) else "picker.not_copied"
        self._view.notice = t(key, id=session_id), style.GREEN

    def on_skip_permissions(self, target: Target) -> None:
        intent = self._state.intent
        intent.launch = replace(intent.launch, skip_permissions=not intent.launch.skip_permissions)

    def on_read(self, target: Target) -> Outcome:
        from ccr.terminal import reader

        session, results = target.one(), self._view.listing(target.query).results

        def show() -> None:
            with _without_suspending():
                reader.show(self._view.catalog, session, results)

        return Pager(show)

    def on_rename(self, target: Target) -> Outcome:
        return self._changes.rename(target.one())

    def on_pin(self, target: Target) -> Outcome:
        sessions = target.sessions() or [target.one()]
        pin = partial(self._changes.pin, sessions)
        if len(sessions) < 2 or not self._view.marked_earlier:
            return pin()
        key = "picker.unpin_question" if all(session.pinned for session in sessions) else "picker.pin_question"
        return Confirmation(self._view.named(sessions), t(key, count=len(sessions)), pin)

    def on_unmark(self, target: Target) -> str:
        self._view.marked_earlier = {}
        return fzf.UNMARK

    def on_trash(self, target: Target) -> Outcome:
        return self._changes.trash(target.sessions() or [target.one()])

    def on_undo(self, target: Target) -> Outcome:
        return self._changes.undo()

    def on_processes(self, target: Target) -> Outcome:
        return self._changes.stop_process()

    def on_contents(self, target: Target) -> str:
        return fzf.TOGGLE_CONTENTS

    def _relisted(self) -> str:
        self._view.relist()
        return "first"

    def on_here(self, target: Target) -> str:
        scope = self._state.scope
        try:
            scope.folder = None if scope.folder else self._folder or os.getcwd()
        except FileNotFoundError as error:
            raise CcrError("sessions.here_is_gone") from error
        return self._relisted()

    def on_hidden(self, target: Target) -> str:
        self._state.scope.hidden ^= True
        return self._relisted()

    def on_expired(self, target: Target) -> str:
        self._scheduler.finish_refresh()
        self._state.scope.expired ^= True
        if not self._view.catalog.has_expired:
            self._scheduler.refresh_again()
        return self._relisted()

    def on_agent(self, target: Target) -> str:
        scope, agents = self._state.scope, [None, *self._view.agents, None]
        scope.agent = agents[agents.index(scope.agent) + 1] if scope.agent in agents else None
        return self._relisted()

    def _sorted(self, sort: str, target: Target) -> str:
        self._state.sort, self._view.sorted_query = sort, target.query
        return self._relisted()

    def on_sort_time(self, target: Target) -> str:
        return self._sorted("time", target)

    def on_sort_title(self, target: Target) -> str:
        return self._sorted("title", target)

    def on_sort_dir(self, target: Target) -> str:
        return self._sorted("dir", target)

    def on_sort_figures(self, target: Target) -> str:
        position = _FIGURE_SORTS.index(self._state.sort) + 1 if self._state.sort in _FIGURE_SORTS else 0
        return self._sorted(_FIGURE_SORTS[position % len(_FIGURE_SORTS)], target)

    def on_menu(self, target: Target) -> Outcome:
        sessions, paint = target.sessions(), self._view.paint
        settled = Target(target.query, lambda: sessions)
        table = keys(self._view.has_several_agents)
        labels = [f"{paint(key.label.ljust(7), style.BOLD)} {t(f'picker.key_{key.action}')}" for key in table]
        heading = [self._view.described(session) for session in sessions[:_NAMED_IN_MENU]]
        return Menu(heading, labels, lambda number: self.run(table[number].action, settled))


@contextmanager
def _without_suspending() -> Iterator[None]:
    """A pager stops itself on Ctrl-Z even if the signal is ignored, and nothing could then wake it."""
    import termios

    with open("/dev/tty", "rb", buffering=0) as terminal:
        before = termios.tcgetattr(terminal)
        during = termios.tcgetattr(terminal)
        during[6][termios.VSUSP] = bytes([os.fpathconf(terminal.fileno(), "PC_VDISABLE")])
        termios.tcsetattr(terminal, termios.TCSANOW, during)
        try:
            yield
        finally:
            termios.tcsetattr(terminal, termios.TCSANOW, before)
