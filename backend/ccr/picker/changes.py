"""The keys that change something: rename, trash, undo, and stopping a process."""

from collections.abc import Callable

from ccr.errors import CcrError
from ccr.manage import rename, restore, trash
from ccr.model import Session
from ccr.picker.dialogs import Dialogs
from ccr.picker.view import View
from ccr.render import style, text, units
from ccr.render.messages import t
from ccr.render.rows import place
from ccr.terminal import output

_NAMED_IN_QUESTION = 12
_NAMED_IN_NOTICE = 3


class Changes:
    """Each method checks what it can at once, and returns the part that needs the terminal."""

    def __init__(self, view: View, dialogs: Dialogs, refresh: Callable[[], None]) -> None:
        self._view = view
        self._index = view.catalog.index
        self._dialogs = dialogs
        self._refresh = refresh
        self._held: list[trash.Deletion] = []
        """Kept out of the system Trash until the picker closes, because macOS may not let them be taken back."""

    def rename(self, session: Session) -> Callable[[], None]:
        rename.check(session)

        def dialog() -> None:
            old = text.one_line(session.title)
            new = self._dialogs.edit([t("picker.rename_heading")], t("picker.rename_prompt"), old)
            if new and new.strip() not in ("", old):
                stored = rename.rename(self._index, session, new)
                self._refresh()
                self._view.notice = t("picker.renamed", title=stored), style.GREEN

        return dialog

    def trash(self, sessions: list[Session]) -> Callable[[], None]:
        warnings = trash.check(self._index, sessions, self._view.catalog.sessions)
        width = self._view.columns - 4

        def dialog() -> None:
            paint = self._view.paint
            header = [self._described(session, width) for session in sessions[:_NAMED_IN_QUESTION]]
            if len(sessions) > _NAMED_IN_QUESTION:
                header.append(t("sessions.more", count=len(sessions) - _NAMED_IN_QUESTION))
            for warning in warnings[:_NAMED_IN_NOTICE]:
                header += [paint(line, style.YELLOW) for line in text.wrap(output.explain(warning), width, 3)]
            if self._dialogs.confirm(header, t("picker.trash_question", count=len(sessions))):
                try:
                    # A fork may have been made, or a transcript moved, while the picker was open.
                    self._refresh()
                    trash.check(self._index, sessions, self._view.catalog.sessions)
                    self._held.append(trash.hold(self._index, sessions))
                finally:
                    self._refresh()
                self._view.notice = t("picker.trashed", titles=_quoted(self._held[-1].titles)), style.GREEN

        return dialog

    def _described(self, session: Session, width: int) -> str:
        facts = text.cut(f"{place(session)}, {units.age(session.last_active)}", width // 2, keep_end=True)
        title = text.cut(text.one_line(session.title), width - text.width(facts) - 2)
        return f"{self._view.paint(title, style.BOLD)}  {self._view.paint(facts, style.DIM)}"

    def undo(self) -> None:
        deletion = self._held[-1] if self._held else restore.latest(restore.restorable(self._index))
        try:
            titles = restore.restore(self._index, deletion)
        except CcrError as error:
            # Trying again would not help, and would keep Ctrl-Z from the deletion before this one.
            if self._held and error.key in ("changes.in_the_way", "changes.nothing_left"):
                trash.release(self._held.pop())
            raise
        finally:
            self._refresh()
        del self._held[-1:]
        self._view.notice = t("picker.restored", titles=_quoted(titles)), style.GREEN

    def stop_process(self) -> Callable[[], None]:
        from ccr.processes.stop import stop
        from ccr.render.processes import lines

        view = self._view
        view.find_processes()
        if not (processes := view.processes):
            raise CcrError("picker.no_processes")

        def dialog() -> None:
            described = lines(processes, view.columns - 4, view.paint)
            number = self._dialogs.choose([t("picker.stop_heading")], described)
            if number is not None and self._dialogs.confirm([described[number]], t("picker.stop_question")):
                process = processes[number]
                stop(process)
                view.processes = [other for other in processes if other is not process]
                view.notice = t("picker.stopped", command=process.command, pid=process.pid), style.GREEN

        return dialog

    def close(self) -> list[str]:
        """Send the held deletions to the Trash. Returns the folders of those that had to stay with ccr."""
        held, self._held = self._held, []
        return [folder for deletion in held if (folder := trash.release(deletion))]


def _quoted(titles: list[str]) -> str:
    if len(titles) > _NAMED_IN_NOTICE:
        return t("sessions.count", count=len(titles))
    return ", ".join(t("picker.quoted", title=text.cut(text.one_line(title), 40)) for title in titles)
