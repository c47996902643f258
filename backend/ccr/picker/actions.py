"""What each key does. A handler changes the picker's state and returns any actions for fzf."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from ccr.errors import CcrError
from ccr.picker import fzf
from ccr.picker.choice import Choice
from ccr.picker.keys import keys
from ccr.picker.targets import Host, Target
from ccr.picker.view import View
from ccr.render import style, text
from ccr.render.messages import t
from ccr.terminal import output
from ccr.terminal.resume import agent_command

if TYPE_CHECKING:
    from ccr.picker.changes import Changes
    from ccr.picker.dialogs import Dialogs

_FIGURE_SORTS = ("size", "cost", "messages", "tokens")
# Any action tells the server that the user caused this change.
_STAY = "ignore"


class Actions:
    def __init__(self, view: View, host: Host) -> None:
        self.choice: Choice | None = None
        self._view = view
        self._state = view.state
        self._host = host
        self._folder = view.state.scope.folder
        self._dialog: Callable[[], str | None] | None = None
        self._follow_up = ""

    @cached_property
    def _dialogs(self) -> "Dialogs":
        from ccr.picker.dialogs import Dialogs

        return Dialogs(self._host.fzf_program)

    @cached_property
    def _changes(self) -> "Changes":
        from ccr.picker.changes import Changes

        return Changes(self._view, self._dialogs, self._host.refresh_again)

    def run(self, action: str, target: Target) -> str:
        return self._reporting(lambda: getattr(self, f"on_{action}")(target))

    def run_dialog(self) -> None:
        """fzf has given up the terminal until this returns."""
        from ccr.picker.dialogs import without_suspending

        dialog, self._dialog = self._dialog, None
        if dialog:
            with without_suspending():
                self._follow_up = self._reporting(dialog)

    def take_follow_up(self) -> str:
        follow_up, self._follow_up = self._follow_up, ""
        return follow_up

    def close(self) -> list[str]:
        return self._changes.close() if "_changes" in vars(self) else []

    def _reporting(self, work: Callable[[], str | None]) -> str:
        try:
            return work() or _STAY
        except CcrError as error:
            self._view.notice = output.explain(error), style.RED
        except OSError as error:
            self._view.notice = t("help.system_error", reason=error), style.RED
        return _STAY

    def _in_dialog(self, dialog: Callable[[], str | None]) -> str:
        self._dialog = dialog
        return fzf.DIALOG

    def _choose(self, target: Target, action: Literal["resume", "new", "cd"] = "resume", **launch: bool) -> str:
        session = target.one()
        intent = replace(self._state.intent, action=action, launch=replace(self._state.intent.launch, **launch))
        agent_command(self._view.catalog.source(session), session, intent)
        self.choice = Choice(session, intent)
        return "abort"

    def on_resume(self, target: Target) -> str:
        return self._choose(target, self._state.intent.action)

    on_resume_typed_ahead = on_resume

    def on_fork(self, target: Target) -> str:
        return self._choose(target, fork=True)

    def on_remote(self, target: Target) -> str:
        return self._choose(target, remote=True)

    def on_cd(self, target: Target) -> str:
        return self._choose(target, "cd")

    def on_new(self, target: Target) -> str:
        return self._choose(target, "new")

    def on_print(self, target: Target) -> str:
        actions = self._choose(target)
        if self.choice:
            self.choice.intent.only_print = self.choice.intent.copy = True
        return actions

    def on_copy_id(self, target: Target) -> None:
        from ccr.terminal import clipboard

        session_id = target.one().id
        key = "picker.copied" if clipboard.copy(session_id) else "picker.not_copied"
        self._view.notice = t(key, id=session_id), style.GREEN

    def on_skip_permissions(self, target: Target) -> None:
        intent = self._state.intent
        intent.launch = replace(intent.launch, skip_permissions=not intent.launch.skip_permissions)

    def on_read(self, target: Target) -> str:
        from ccr.terminal import reader

        session, results = target.one(), self._view.search(target.query)
        finders = (results.spans, results.phrase_spans) if results else ()
        return self._in_dialog(lambda: reader.show(self._view.catalog, session, *finders))

    def on_rename(self, target: Target) -> str:
        return self._in_dialog(self._changes.rename(target.one()))

    def on_trash(self, target: Target) -> str:
        return self._in_dialog(self._changes.trash(target.sessions() or [target.one()]))

    def on_undo(self, target: Target) -> None:
        self._host.finish_refresh()
        self._changes.undo()

    def on_processes(self, target: Target) -> str:
        stop_one = self._changes.stop_process()

        def dialog() -> None:
            try:
                stop_one()
            finally:
                self._host.changed()

        return self._in_dialog(dialog)

    def on_contents(self, target: Target) -> str:
        return fzf.TOGGLE_CONTENTS

    def _relisted(self) -> str:
        self._host.changed()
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
        self._host.finish_refresh()
        self._state.scope.expired ^= True
        if not self._view.catalog.has_expired:
            self._host.refresh_again()
        return self._relisted()

    def on_agent(self, target: Target) -> str:
        agents = [None, *dict.fromkeys(source.agent for source in self._view.catalog.sources), None]
        self._state.scope.agent = agents[agents.index(self._state.scope.agent) + 1]
        return self._relisted()

    def _sorted(self, sort: str) -> str:
        self._state.sort = sort
        return self._relisted()

    def on_sort_time(self, target: Target) -> str:
        return self._sorted("time")

    def on_sort_title(self, target: Target) -> str:
        return self._sorted("title")

    def on_sort_dir(self, target: Target) -> str:
        return self._sorted("dir")

    def on_sort_figures(self, target: Target) -> str:
        position = _FIGURE_SORTS.index(self._state.sort) + 1 if self._state.sort in _FIGURE_SORTS else 0
        return self._sorted(_FIGURE_SORTS[position % len(_FIGURE_SORTS)])

    def on_menu(self, target: Target) -> str:
        paint, table, sessions = self._view.paint, keys(self._view.every_agent), target.sessions()
        items = [f"{paint(key.label.ljust(7), style.BOLD)} {t(f'picker.key_{key.action}')}" for key in table]
        header = [paint(text.cut(text.one_line(s.title), self._view.columns - 4), style.BOLD) for s in sessions[:5]]

        def menu() -> str | None:
            number = self._dialogs.choose(header, items)
            return None if number is None else self.run(table[number].action, Target("", lambda: sessions))

        return self._in_dialog(menu)
